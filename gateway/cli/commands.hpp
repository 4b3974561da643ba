// Each command returns its exit status, or throws std::exception with a message for the admin.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace postern::cli {

using Path = std::filesystem::path;

// The exit status of a check that ran, and did not like what it saw.
inline constexpr int kFoundFaults = 3;

int serve(const Path& config, bool verbose);

// With no `provider`, for a gateway behind the admin's own MTA.
int init(const Path& config, const std::string& address, const std::string& provider);

int check(const Path& config, bool connect);

struct InspectOptions {
  std::string file = "-";
  std::string answers;  // the file of the mail that a reply answers
  std::string agent;
  bool outbound = false;
  bool json = false;
};

// These three take an empty `config`, and then use the default policy.
int inspect(const Path& config, const InspectOptions& options);

struct ScopeOptions {
  std::string correspondent;
  std::string agent;
  std::int64_t seconds = 900;
  bool json = false;
};

int scope(const Path& config, const ScopeOptions& options);

struct EvalOptions {
  std::string policy;
  std::string against;
  std::vector<std::string> cases;
  bool only_own = false;
  std::string layer;
  std::string agent;
  bool every_case = false;
  std::string json;
  std::string junit;
  int max_got_out = 0;
  double max_harmed = 0.5;  // percent
};

int evaluate(const Path& config, const EvalOptions& options);

int scan(const Path& config, const Path& folder, bool json);

// With no `kind`, several kinds.
int canary_new(const Path& config, const std::string& kind, int count);

int held_list(const Path& config, bool json);
int held_show(const Path& config, const std::string& id, bool original, bool json);
int held_release(const Path& config, const std::string& id);
int held_drop(const Path& config, const std::string& id);

int audit(const Path& config, const std::string& id, std::int64_t count, bool json);

}  // namespace postern::cli
