// What a flow makes of a message or a call.
#pragma once

#include <array>

#include "policy/policy.hpp"

namespace postern {

enum class Mode {
  live,
  released,  // an admin has approved it: what would hold it does not, and what rejects it still
             // does
  preview,   // nothing is stored or sent
};

enum class Fate { delivered, duplicate, held, rejected, deferred };

inline constexpr auto kFateNames =
    std::to_array<std::string_view>({"delivered", "duplicate", "held", "rejected", "deferred"});

inline std::string_view name_of(Fate fate) {
  return kFateNames.at(static_cast<std::size_t>(fate));
}

struct Outcome {
  Fate fate = Fate::deferred;
  policy::Verdict verdict;
  std::string trouble;  // the next hop's answer, if that decided the fate
  std::string author;
  std::string subject;
  mime::Remarks remarks;
  int score = 0;
  std::optional<std::string> rebuilt;  // nothing if the message could not be read

  bool as_it_came = false;  // under `mode: observe`, the original goes instead
  bool paused = false;
  std::string message_id;
  policy::Traffic traffic;
  std::vector<std::string> parties;  // all of its senders and recipients but the agent
  // Who waits for an answer and may be written to, and the Message-ID of their mail.
  std::string customer;
  std::string customer_mail;
  // Of a call.
  std::string intent;
  std::string action;
  std::string twin;  // the ID of the earlier one that it repeats

  // Why it was held, rejected or deferred: a line for each cause.
  std::string causes() const;
};

// What the verdict alone makes of a message.
Fate fate_of(const policy::Verdict& verdict, bool readable, Mode mode);

}  // namespace postern
