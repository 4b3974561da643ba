// A parked call may wait for days, and meanwhile someone may refund the order by hand.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "policy/gate/judge.hpp"

namespace postern::gate {

struct FreshLookUp {
  std::map<std::string, std::vector<policy::Values>> results;  // by the ID of the earlier call
  std::set<std::string> counted;  // the calls on the record that were done before

  void replace_in(policy::History& history) const;
};

// Repeats the reads that `call` is tied to. Throws std::runtime_error if one fails.
FreshLookUp look_up_again(const Gateway& gateway, const policy::Policy& policy,
                          const policy::NamedAction& action, const policy::Call& call);

}  // namespace postern::gate
