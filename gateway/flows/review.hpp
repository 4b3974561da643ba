// Decisions on held mail, and their carrying out. Only an admin's own request leads to approve().
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/held.hpp"

namespace postern {

struct Pending {
  store::Held held;
  store::Mail mail;
  Outcome outcome;     // under the policy in force
  std::string digest;  // of the envelope, the original, and the text that would be delivered
};

// These throw NotFound unless it is held.
store::Mail held_mail(const Gateway& gateway, const std::string& id);
Pending pending(const Gateway& gateway, const std::string& id);

struct Decision {
  std::string id;
  std::string admin;
  std::string reason;
};

// Tries to deliver it at once, and returns it if it is still held. Throws Conflict if the digest is
// no longer its own, if it cannot be delivered, or if someone else is releasing it.
std::optional<store::Held> approve(const Gateway& gateway, const Decision& decision,
                                   const std::string& digest);

// The original stays in the store.
void deny(const Gateway& gateway, const Decision& decision, bool note_customer);

// Tries approved mail again, passes on what a pause had stopped, and ends what has expired.
void tend_held_mail(const Gateway& gateway, const std::function<bool()>& go_on);

// What a crash has cut off may have gone, so it needs a new decision.
void recover_releases(const Gateway& gateway);

}  // namespace postern
