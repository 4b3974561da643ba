#include <fmt/format.h>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/cli/terminal.hpp"

namespace postern::cli {

int check(const Path& config, bool connect) {
  Installation site(load_config(config), Storage::scratch);
  if (site.config.certificate) site.network.use_certificate(*site.config.certificate);
  site.sandbox.check();
  const auto policy = site.policy.current();
  fmt::print("{}: ok\n{}: ok, version {}, SHA-256 {}\nsandbox: ok\n", config.string(),
             site.config.policy_file.string(), printable(policy->version), policy->hash);
  if (policy->senders.trust_results_from.empty() && !policy->senders.trust_microsoft_results) {
    fmt::print(
        "note: senders.trust_results_from is empty, so no sender is verified and none fails "
        "DMARC\n");
  }
  if (!connect) return 0;
  int status = 0;
  for (const auto& [key, next_hop] : site.next_hops) {
    const auto trouble = next_hop->probe();
    fmt::print("{}: {}\n", key, trouble ? "FAILED: " + printable_line(*trouble, 500) : "ok");
    if (trouble) status = 1;
  }
  return status;
}

}  // namespace postern::cli
