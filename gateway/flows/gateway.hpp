// What the two flows work with, and what they give back.
#pragma once

#include <functional>

#include "gateway/config/config.hpp"
#include "gateway/config/live_policy.hpp"
#include "gateway/net/http.hpp"
#include "gateway/sandbox/reader.hpp"
#include "gateway/smtp/relay.hpp"
#include "gateway/store/common_runs.hpp"
#include "gateway/store/mail.hpp"
#include "gateway/system/clock.hpp"
#include "policy/facts.hpp"

namespace postern {

// The flows block, and may run on many threads at once.
struct Gateway {
  const Config& config;
  const LivePolicy& policy;
  store::Store& store;
  sandbox::Reader& reader;
  std::function<smtp::Relay&(policy::Direction, const Agent&)> relay;
  std::string key;  // store::secret_key()
  std::function<net::HttpAnswer(const net::HttpCall&)> back_end = net::fetch;
  mutable store::CommonRuns common_runs;

  Gateway under(const LivePolicy& other) const {
    return {config, other, store, reader, relay, key, back_end};
  }

  store::Mail new_mail(policy::Direction direction, const Agent& agent, smtp::Envelope envelope,
                       std::string content) const;

  // Throws if the agent is no longer in the configuration.
  const Agent& agent_of(const store::Mail& mail) const;
  policy::Facts facts_of(const store::Mail& mail) const;
};

enum class Mode {
  live,
  released,  // an admin has approved it: what would hold it does not, and what rejects it still
             // does
  preview,   // nothing is stored or sent
};

enum class Fate { delivered, duplicate, held, rejected, deferred };

std::string_view name_of(Fate fate);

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
