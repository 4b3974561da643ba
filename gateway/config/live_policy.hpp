#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "policy/policy.hpp"

namespace postern {

// Throws std::runtime_error, naming file, line and cause.
policy::Policy load_policy(const std::filesystem::path& file);

// The policy in force. A message keeps the one it started with, even across a reload.
class LivePolicy {
 public:
  explicit LivePolicy(policy::Policy first) { replace(std::move(first)); }

  std::shared_ptr<const policy::Policy> current() const;
  void replace(policy::Policy next);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const policy::Policy> current_;
};

}  // namespace postern
