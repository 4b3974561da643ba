// Mail that the gateway itself writes.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/held.hpp"
#include "gateway/store/outbox.hpp"

namespace postern {

struct Notice {
  std::string subject;
  std::string text;
  std::string answers;  // a Message-ID
};

// `parcel` says who gets it; its content is filled in here.
void post_mail(const Gateway& gateway, store::Transaction& transaction, store::Parcel parcel,
               const Notice& notice);

// Tells the agent, if the configuration asks for that, and with `to_customer` the customer too.
void announce_end(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
                  const store::Held& held, std::string_view fate, bool to_customer);

bool can_note(const Config& config, const store::Held& held);

}  // namespace postern
