// What became of each reply, by a fingerprint of what it says to whom, so that none goes twice.
#pragma once

#include <optional>

#include "gateway/store/store.hpp"

namespace postern::store {

enum class AttemptState { sending, delivered, held };

struct Attempt {
  std::string fingerprint;
  std::string id;  // of the original
  AttemptState state = AttemptState::sending;
  std::int64_t time = 0;
  std::string node;  // that recorded it; the store fills it in
};

// A delivered reply counts for ten minutes, and a held one for as long as it is held.
std::optional<Attempt> find_attempt(Transaction& transaction, std::string_view fingerprint,
                                    std::int64_t now);

void record_attempt(Transaction& transaction, const Attempt& attempt);

void forget_attempt(Transaction& transaction, std::string_view fingerprint);

std::vector<Attempt> unfinished_attempts(Transaction& transaction);

}  // namespace postern::store
