#include "gateway/replay/trial.hpp"

#include "gateway/flows/flows.hpp"
#include "gateway/flows/rate_limit.hpp"

namespace postern::replay {
namespace {

policy::Policy without_limits(policy::Policy policy) {
  policy.inbound_limits = policy.outbound_limits = {};
  return policy;
}

}  // namespace

Trial::Trial(const Gateway& gateway, policy::Policy policy)
    : policy_(std::move(policy)),
      unlimited_(without_limits(policy_)),
      gateway_(gateway.under(unlimited_)) {}

Outcome Trial::judge(const store::Mail& mail) const {
  Outcome outcome = run_flow(gateway_, mail, Mode::preview);
  outcome.remarks = {};
  outcome.rebuilt.reset();
  return outcome;
}

void Trial::count(const store::Mail& mail, Outcome& outcome) {
  const RateLimit limit(gateway_, mail, policy_, outcome.traffic);
  usage_->transact([&](store::Transaction& transaction) {
    limit.judge(transaction, Mode::live, outcome.verdict);
    outcome.fate = std::max(outcome.fate, fate_of(outcome.verdict, true, Mode::live));
    if (outcome.fate == Fate::delivered) limit.usage().spend(transaction);
  });
}

}  // namespace postern::replay
