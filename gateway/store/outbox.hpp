// What the gateway itself has to say: alerts and notices. Each stays until it is taken.
#pragma once

#include <optional>

#include "gateway/store/store.hpp"

namespace postern::store {

enum class Channel { webhook, world, agent };

struct Parcel {
  Channel channel = Channel::world;
  std::string agent;      // who gets it, or whose address it is sent from
  std::string recipient;  // an address, or a webhook's name
  std::string about;      // the ID of a message, if it concerns one
  std::string content;
  std::int64_t time = 0;
  std::int64_t tries = 0;
  std::int64_t position = 0;
};

void post_parcel(Transaction& transaction, const Parcel& parcel);

// The oldest that is due.
std::optional<Parcel> due_parcel(Transaction& transaction, Channel channel, std::int64_t now);

// Counts a try, and says when the next is due. False if another process was faster.
bool claim_parcel(Transaction& transaction, const Parcel& parcel, std::int64_t due);

void remove_parcel(Transaction& transaction, const Parcel& parcel);

std::int64_t count_parcels(Transaction& transaction);

}  // namespace postern::store
