#include "gateway/flows/rate_limit.hpp"

#include <fmt/format.h>

namespace postern {

RateLimit::RateLimit(const Gateway& gateway, const store::Mail& mail, const policy::Policy& policy,
                     const policy::Traffic& traffic)
    : is_inbound_(mail.direction == policy::Direction::inbound),
      usage_(
          gateway.key, name_of(mail.direction),
          policy::meters_for(is_inbound_ ? policy.inbound_limits : policy.outbound_limits, traffic),
          mail.time) {}

void RateLimit::judge(store::Transaction& transaction, Mode mode, policy::Verdict& verdict) const {
  if (mode == Mode::released) return;
  for (const policy::Meter& meter : usage_.exceeded(transaction)) {
    verdict.report(is_inbound_ ? policy::Rule::inbound_rate : policy::Rule::outbound_rate,
                   fmt::format("the {} limit of {} is reached", meter.kind, meter.rate.text()));
  }
}

}  // namespace postern
