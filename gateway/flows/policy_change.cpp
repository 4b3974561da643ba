#include "gateway/flows/policy_change.hpp"

#include <fmt/format.h>

#include "gateway/flows/alerts.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/secrets.hpp"
#include "gateway/system/json.hpp"
#include "policy/strictness.hpp"

namespace postern {

bool is_noted(store::Transaction& transaction, const policy::Policy& policy) {
  return store::find_secret(transaction, "policy hash") == policy.hash;
}

void note_policy(const Gateway& gateway) {
  const auto policy = gateway.policy.current();
  const policy::Strictness strictness = policy::strictness_of(*policy);
  gateway.store.transact([&](store::Transaction& transaction) {
    if (is_noted(transaction, *policy)) return;
    std::vector<std::string> weaker;
    if (const auto before = store::find_secret(transaction, "policy strictness")) {
      weaker =
          policy::weakenings(json::value_to<policy::Strictness>(json::parse(*before)), strictness);
    }
    store::save_secret(transaction, "policy hash", policy->hash);
    store::save_secret(transaction, "policy strictness",
                       json::serialize(json::value_from(strictness)));
    const std::string changes = fmt::to_string(fmt::join(weaker, "; "));
    record_act(gateway, transaction, "policy", {{"weaker", changes}});
    if (weaker.empty()) return;
    raise_alert(gateway, transaction, "weakened_policy", policy->hash + utc_time(now()),
                fmt::format("The policy {} is weaker than the one before: {}.", policy->version,
                            mime::utf8_prefix(changes, 2000)));
  });
}

}  // namespace postern
