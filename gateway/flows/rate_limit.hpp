#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/usage.hpp"

namespace postern {

// One message's use of the rate limits. Only mail that passes is counted.
class RateLimit {
 public:
  RateLimit(const Gateway& gateway, const store::Mail& mail, const policy::Policy& policy,
            const policy::Traffic& traffic);

  // Applies the rule inbound_rate or outbound_rate. Mail that an admin has released is not stopped.
  void judge(store::Transaction& transaction, Mode mode, policy::Verdict& verdict) const;

  const store::Usage& usage() const { return usage_; }

 private:
  bool is_inbound_;
  store::Usage usage_;
};

}  // namespace postern
