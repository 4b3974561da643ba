// Mail that waits for an admin's decision.
#pragma once

#include <optional>

#include "gateway/store/store.hpp"

namespace postern::store {

struct Held {
  std::string id;
  std::int64_t time = 0;
  std::string reason;
  std::string author;
  std::string subject;
  // Read from the original; hold() does not need them.
  std::string direction;
  std::string agent;
};

// If it is already held, only the reason changes.
void hold(Transaction& transaction, const Held& held);

// Oldest first.
std::vector<Held> list_held(Transaction& transaction);

std::optional<Held> find_held(Transaction& transaction, std::string_view id);

// Reserves it for one release or drop. False if it is not held, or someone else has it reserved.
bool claim_held(Transaction& transaction, std::string_view id, std::int64_t now);

void unclaim_held(Transaction& transaction, std::string_view id);

void remove_held(Transaction& transaction, std::string_view id);

}  // namespace postern::store
