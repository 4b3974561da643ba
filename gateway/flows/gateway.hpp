// What the flows work with.
#pragma once

#include <functional>

#include "gateway/config/config.hpp"
#include "gateway/config/live_policy.hpp"
#include "gateway/flows/outcome.hpp"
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

}  // namespace postern
