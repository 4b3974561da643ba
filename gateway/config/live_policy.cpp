#include "gateway/config/live_policy.hpp"

#include "gateway/config/config.hpp"
#include "gateway/config/documents.hpp"
#include "gateway/sandbox/sandbox.hpp"
#include "gateway/system/files.hpp"

namespace postern {

policy::Policy load_policy(const std::filesystem::path& file) {
  policy::Policy policy =
      policy::parse_policy(read_file(file, kMaxSettingsFileSize), file.string());
  if (!policy.outbound.document_folders.empty()) {
    sandbox::Sandbox sandbox;
    policy.library = read_library(policy, file.parent_path(), sandbox);
  }
  return policy;
}

std::shared_ptr<const policy::Policy> LivePolicy::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

void LivePolicy::replace(policy::Policy next) {
  auto shared = std::make_shared<const policy::Policy>(std::move(next));
  const std::lock_guard lock(mutex_);
  current_.swap(shared);
}

}  // namespace postern
