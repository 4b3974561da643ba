// Removes what is too old, or what a person has asked to have removed, from every table.
#pragma once

#include <set>

#include "gateway/store/store.hpp"

namespace postern::store {

// Messages, threads and fingerprints. Held mail stays. Returns how many messages went.
std::size_t expire_mail(Store& store, std::int64_t before, const std::function<bool()>& go_on);

// Audit records, the lines for searching, tallies and alerts.
void expire_records(Store& store, std::int64_t before, std::int64_t now,
                    const std::function<bool()>& go_on);

struct Person {
  std::set<std::string> addresses;  // with each +detail that they have used
  std::set<std::string> messages;   // from or to them, and all else in the threads that they began
  std::set<std::string> mentions;   // other messages whose bytes hold the address
};

Person person_at(Transaction& transaction, const std::string& address);

// Their messages with the details of those audit records, and their threads, calls and
// fingerprints.
void forget_person(Store& store, std::string_view key, const Person& person, std::int64_t now);

}  // namespace postern::store
