#include <fmt/format.h>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/erasure.hpp"
#include "mime/message/address.hpp"

namespace postern::cli {

int forget(const Path& config, const std::string& given, bool dry_run) {
  const auto parsed = mime::parse_address(given);
  if (!parsed) throw std::runtime_error(fmt::format("\"{}\" is not a mail address", given));
  const std::string address = mime::to_lower(*parsed);
  const Installation site = without_policy(config);
  if (site.config.agent_at(address) != nullptr)
    throw std::runtime_error(address + " is an agent's address, and all its mail would go");
  if (dry_run) {
    const auto ids = site.store->look([&](store::Transaction& transaction) {
      return store::messages_concerning(transaction, address);
    });
    for (const std::string& id : ids) fmt::print("{}\n", id);
    fmt::print("Messages that would be erased: {}\n", ids.size());
    return 0;
  }
  const std::size_t count = store::forget_person(*site.store, site.gateway.key, address, now());
  site.store->transact([&](store::Transaction& transaction) {
    record_act(site.gateway, transaction, "forgot",
               {{"by", system_user()}, {"messages", std::to_string(count)}});
  });
  fmt::print("Messages erased: {}\n", count);
  return 0;
}

}  // namespace postern::cli
