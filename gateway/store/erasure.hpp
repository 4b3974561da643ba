// Removes what is too old, or what a person has asked to have removed, from every table.
#pragma once

#include "gateway/store/store.hpp"

namespace postern::store {

// Messages, threads and fingerprints. Held mail stays. Returns how many messages went.
std::size_t expire_mail(Store& store, std::int64_t before, const std::function<bool()>& go_on);

// Audit records, the lines for searching, tallies and alerts.
void expire_records(Store& store, std::int64_t before, std::int64_t now,
                    const std::function<bool()>& go_on);

// The IDs of all mail from or to `address`, and of all else in the threads that are theirs.
std::vector<std::string> messages_concerning(Transaction& transaction, const std::string& address);

// Those messages with the details of their audit records, and the person's threads and
// fingerprints. Returns how many messages went.
std::size_t forget_person(Store& store, std::string_view key, const std::string& address,
                          std::int64_t now);

}  // namespace postern::store
