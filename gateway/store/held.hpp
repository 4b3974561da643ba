// Mail that waits for an admin's decision, or for its delivery after one.
#pragma once

#include <optional>

#include "gateway/store/store.hpp"

namespace postern::store {

enum class HeldState {
  waiting,
  paused,     // goes on by itself when the pause ends
  releasing,  // claimed by one process
  retrying,   // approved, and tried again at `due`
};

std::string_view name_of(HeldState state);

struct Held {
  std::string id;
  std::int64_t time = 0;
  std::string direction;
  std::int64_t size = 0;
  std::string reason;
  HeldState state = HeldState::waiting;
  std::string note_to;      // who may be told that there will be no answer
  std::string note_thread;  // the Message-ID of their mail

  std::string approver;
  std::string digest;    // of what was approved
  std::string claimant;  // the node that is releasing it
  std::int64_t due = 0;
  std::int64_t tries = 0;
};

// Of one that is already held, only the reason changes.
void hold(Transaction& transaction, const Held& held);

void save_held(Transaction& transaction, const Held& held);

// Oldest first. With no `direction`, of all.
std::vector<Held> list_held(Transaction& transaction, std::string_view direction,
                            std::int64_t offset, std::int64_t count);

// Those in `state` that are due at `now` and were held before `held_before`, oldest first.
std::vector<Held> due_held(Transaction& transaction, HeldState state, std::int64_t now,
                           std::int64_t held_before);

// Makes due all mail that a pause has stopped.
void wake_paused(Transaction& transaction);

std::optional<Held> find_held(Transaction& transaction, std::string_view id);

struct HeldTotals {
  std::int64_t count = 0;
  std::int64_t size = 0;
  std::int64_t oldest = 0;
};

HeldTotals held_totals(Transaction& transaction, std::string_view direction);

void remove_held(Transaction& transaction, std::string_view id);

}  // namespace postern::store
