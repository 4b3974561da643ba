// A gateway put together from its configuration, for one command.
#pragma once

#include <map>

#include "gateway/flows/gateway.hpp"
#include "gateway/network.hpp"
#include "gateway/sandbox/sandbox.hpp"
#include "gateway/smtp/client.hpp"

namespace postern::cli {

enum class Storage {
  create,    // the state folder, if it is missing
  existing,  // throws if the gateway has never run
  scratch,
};

std::unique_ptr<store::Store> open_store(const Config& config, Storage storage);

// With no file, that of an agent at support@shop.example under the default policy.
Config config_or_sample(const std::filesystem::path& file);
policy::Policy policy_of(const Config& config);

class Installation {
 public:
  Installation(Config given, policy::Policy first_policy, Storage storage);
  Installation(const Config& given, Storage storage)
      : Installation(given, policy_of(given), storage) {}

  Config config;
  LivePolicy policy;
  sandbox::Sandbox sandbox;
  std::unique_ptr<store::Store> store;
  oauth::Tokens tokens;
  Network network;
  std::map<std::string, std::unique_ptr<smtp::NextHop>> next_hops;  // by their key in the file
  Gateway gateway;
};

// For commands that must work while the policy file has a mistake.
Installation without_policy(const std::filesystem::path& config,
                            Storage storage = Storage::existing);

// Who runs this command, for the audit record.
std::string system_user();

}  // namespace postern::cli
