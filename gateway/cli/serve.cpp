#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

#include "gateway/admin/site.hpp"
#include "gateway/chores/chores.hpp"
#include "gateway/chores/membership.hpp"
#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/flows/policy_change.hpp"
#include "gateway/flows/services.hpp"
#include "gateway/gate/site.hpp"
#include "gateway/mailbox/filing.hpp"
#include "gateway/system/files.hpp"
#include "gateway/system/log.hpp"

namespace postern::cli {
namespace {

// Before any thread starts, so that all inherit the mask and only sigwait() sees these.
sigset_t take_over_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

void allow_many_connections() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

std::string describe(const policy::Policy& policy) {
  return fmt::format("policy {} ({})", policy.version, policy.hash.substr(0, 12));
}

// Each by itself: a bad policy must not keep a renewed certificate out.
void reload(Installation& site) {
  try {
    if (site.config.certificate) site.network.use_certificate(*site.config.certificate);
  } catch (const std::exception& error) {
    log_error(fmt::format("the old certificate stays: {}", error.what()));
  }
  try {
    // No policy comes into force without its record.
    const LivePolicy next(load_policy(site.config.policy_file));
    note_policy(site.gateway.under(next));
    site.policy.replace(*next.current());
    log_info("reloaded " + describe(*site.policy.current()));
  } catch (const std::exception& error) {
    log_error(fmt::format("the old policy stays: {}", error.what()));
  }
}

}  // namespace

int serve(const Path& config, bool verbose) {
  const sigset_t signals = take_over_signals();
  allow_many_connections();
  start_log(verbose);
  Installation site(load_config(config), Storage::create);
  const Descriptor lock = site.config.shares_store()
                              ? Descriptor()
                              : try_lock_file(site.config.state_dir / "serve.lock");
  if (!lock && !site.config.shares_store())
    throw std::runtime_error("another gateway is using " + site.config.state_dir.string());
  site.sandbox.check();
  if (site.config.certificate) site.network.use_certificate(*site.config.certificate);
  note_policy(site.gateway);
  site.store->transact([&](store::Transaction& transaction) {
    for (const Agent& agent : site.config.agents)
      mailbox::prepare_folders(transaction, agent.name, now());
  });

  const chores::Membership membership(site.gateway, site.tokens);
  chores::recover_abandoned(site.gateway);

  InboundService inbound(site.gateway);
  OutboundService outbound(site.gateway);
  // The services must outlive the clients, also when the second listener cannot start.
  const auto stop = [](Network* network) { network->stop(); };
  const std::unique_ptr<Network, decltype(stop)> stop_at_exit(&site.network);
  site.network.serve_smtp(site.config.outbound.server, outbound);
  site.network.serve_smtp(site.config.inbound.server, inbound);
  site.network.serve_imap(site.gateway);
  site.network.serve_http("admin", site.config.admin, [&](const http::Request& request) {
    return admin::serve(site.gateway, request);
  });
  site.network.serve_http("gate", site.config.gate, [&](const http::Request& request) {
    return gate::serve(site.gateway, request);
  });
  const chores::Chores chores(site.gateway);
  log_info("ready with " + describe(*site.policy.current()));

  for (int signal = 0; ::sigwait(&signals, &signal) == 0 && signal == SIGHUP;) reload(site);
  log_info("stopping");
  return 0;
}

}  // namespace postern::cli
