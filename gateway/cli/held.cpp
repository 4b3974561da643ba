#include "gateway/store/held.hpp"

#include <fmt/format.h>
#include <pwd.h>

#include <boost/json.hpp>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/cli/report.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/flows/flows.hpp"
#include "gateway/flows/review.hpp"

namespace postern::cli {
namespace {

std::string admin_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? fmt::format("uid {}", ::getuid()) : found->pw_name;
}

}  // namespace

int held_list(const Path& config, bool json) {
  const Installation site(load_config(config), Storage::existing);
  const std::vector<store::Held> all = site.store->ask(store::list_held);
  if (all.empty() && !json) fmt::print("No mail is held.\n");
  for (const store::Held& held : all) {
    if (json) {
      const boost::json::object line{{"id", held.id},
                                     {"time", utc_time(held.time)},
                                     {"direction", held.direction},
                                     {"agent", held.agent},
                                     {"from", held.author},
                                     {"subject", held.subject},
                                     {"reason", printable(held.reason)}};
      fmt::print("{}\n", boost::json::serialize(line));
    } else {
      fmt::print("{}  {}  {:<8}  {}  \"{}\"\n    {}\n", held.id, utc_time(held.time),
                 held.direction, printable_line(held.author, 60), printable_line(held.subject, 60),
                 printable_line(held.reason, 200));
    }
  }
  return 0;
}

int held_show(const Path& config, const std::string& id, bool original, bool json) {
  const Installation site(load_config(config), Storage::existing);
  const store::Mail mail = held_mail(site.gateway, id);
  if (original) {
    fmt::print("{}", ::isatty(STDOUT_FILENO) != 0 ? printable(mail.content) : mail.content);
    return 0;
  }
  if (!json) {
    const auto held = site.store->ask(
        [&](store::Transaction& transaction) { return store::find_held(transaction, id); });
    fmt::print("Held since {}: {}\nEnvelope: <{}> to {}\n\nUnder the policy in force:\n",
               utc_time(held.value().time), printable(held->reason),
               printable(mail.envelope.sender),
               printable(fmt::to_string(fmt::join(mail.envelope.recipients, ", "))));
  }
  print_report(mail, run_flow(site.gateway, mail, Mode::preview), json);
  return 0;
}

int held_release(const Path& config, const std::string& id) {
  const Installation site(load_config(config), Storage::existing);
  release(site.gateway, id, admin_name());
  fmt::print("{} is delivered.\n", id);
  return 0;
}

int held_drop(const Path& config, const std::string& id) {
  const Installation site(load_config(config), Storage::existing);
  drop(site.gateway, id, admin_name());
  fmt::print("{} is dropped.\n", id);
  return 0;
}

}  // namespace postern::cli
