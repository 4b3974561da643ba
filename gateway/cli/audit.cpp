#include "gateway/store/audit.hpp"

#include <fmt/format.h>

#include <boost/json.hpp>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/cli/terminal.hpp"

namespace postern::cli {
namespace {

using boost::json::object;
using boost::json::value;

void print_record(const store::AuditRecord& record, const object& detail) {
  const auto text = [](const value& owner, const char* key) {
    const value* found = owner.as_object().if_contains(key);
    return found == nullptr ? "" : printable_line(found->as_string(), 200);
  };
  std::string summary = text(detail, "by");
  if (record.event == "delivery")
    summary = fmt::format("{} ({})", text(detail, "status"), text(detail, "answer"));
  if (record.event == "judged") {
    summary = fmt::format("{} under policy {}: {} \"{}\"", text(detail, "decision"),
                          printable(record.policy_version), text(detail, "from"),
                          text(detail, "subject"));
    for (const value& finding : detail.at("findings").as_array()) {
      summary += fmt::format("\n    {:<6} {}: {}", text(finding, "action"), text(finding, "rule"),
                             text(finding, "reason"));
    }
  }
  fmt::print("{} {} {:<8} {:<8} {}\n", utc_time(record.time), record.id, record.direction,
             record.event, summary);
}

}  // namespace

int audit(const Path& config, const std::string& id, std::int64_t count, bool json) {
  // Not the policy in force: the record must be readable while that has a mistake.
  const Installation site(load_config(config), {}, Storage::existing);
  const auto records = site.store->ask(
      [&](store::Transaction& transaction) { return store::latest_audit(transaction, id, count); });
  if (records.empty() && !id.empty())
    throw std::runtime_error(fmt::format("no message has the ID {}", id));
  for (const store::AuditRecord& record : records) {
    const object detail = boost::json::parse(record.detail).as_object();
    if (!json) {
      print_record(record, detail);
      continue;
    }
    object line{{"time", utc_time(record.time)},
                {"id", record.id},
                {"direction", record.direction},
                {"agent", record.agent},
                {"event", record.event},
                {"policy_version", record.policy_version},
                {"policy_hash", record.policy_hash}};
    line.insert(detail.begin(), detail.end());
    fmt::print("{}\n", boost::json::serialize(line));
  }
  return 0;
}

}  // namespace postern::cli
