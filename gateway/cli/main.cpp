#include <CLI/CLI.hpp>
#include <iostream>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/terminal.hpp"

namespace postern::cli {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Postern: a mail gateway that stands between the mail system and an AI agent.",
               "postern");
  app.require_subcommand(1);
  app.set_version_flag("--version", "postern " POSTERN_VERSION);

  int status = 0;
  std::string config = "postern.yaml";
  bool config_given = false;
  bool json = false;
  std::string id;
  const auto take_config = [&](CLI::App& owner) {
    owner.add_option("-c,--config", config, "The configuration file")
        ->capture_default_str()
        ->each([&](const std::string&) { config_given = true; });
  };
  const auto command = [&](CLI::App& parent, const char* name, const char* help,
                           const std::function<int()>& action) {
    CLI::App* added =
        parent.add_subcommand(name, help)->callback([&status, action] { status = action(); });
    take_config(*added);
    return added;
  };
  take_config(app);

  std::string address = "support@shop.example";
  std::string provider;
  CLI::App* starting =
      command(app, "init", "Write a configuration, a policy, a password and certificates",
              [&] { return init(config, address, provider); });
  starting->add_option("--address", address, "The agent's mail address")->capture_default_str();
  starting->add_option("--provider", provider, "Where its mailbox is, if it reads one over IMAP")
      ->transform(CLI::IsMember({"gmail", "microsoft", "generic"}, CLI::ignore_case));

  bool connect = false;
  command(app, "check", "Check the configuration and the policy", [&] {
    return check(config, connect);
  })->add_flag("--connect", connect, "Also try each next hop and mailbox");

  bool verbose = false;
  command(app, "serve", "Run the gateway in the foreground", [&] {
    return serve(config, verbose);
  })->add_flag("-v,--verbose", verbose, "Also log connections that fail");

  InspectOptions options;
  CLI::App* inspecting =
      command(app, "inspect", "Show what the gateway would make of a message", [&] {
        return inspect(config_given || std::filesystem::exists(config) ? config : "", options);
      });
  inspecting->add_option("file", options.file, "An .eml file; standard input if left out");
  CLI::Option* outbound =
      inspecting->add_flag("--outbound", options.outbound, "Judge it as the agent's reply");
  inspecting
      ->add_option("--answers", options.answers, "The .eml file of the mail that the reply answers")
      ->needs(outbound);
  inspecting->add_option("--agent", options.agent, "The agent, if there are several");
  inspecting->add_flag("--json", options.json, "Write JSON");

  ScopeOptions scoped;
  CLI::App* scoping = command(app, "scope", "Make a short-lived login for one correspondent's mail",
                              [&] { return scope(config, scoped); });
  scoping->add_option("correspondent", scoped.correspondent, "Their mail address")->required();
  scoping->add_option("--agent", scoped.agent, "The agent, if there are several");
  scoping
      ->add_option("--for", scoped.seconds, "How long it works, such as 90s or 2h; 15m if left out")
      ->transform(CLI::AsNumberWithUnit(
          std::map<std::string, std::int64_t>{{"s", 1}, {"m", 60}, {"h", 3600}}))
      ->check(CLI::Range(1, 86'400));
  scoping->add_flag("--json", scoped.json, "Write JSON");

  CLI::App& held =
      *app.add_subcommand("held", "Work on mail that waits for a decision")->require_subcommand(1);
  take_config(held);
  command(held, "list", "List held mail, oldest first", [&] {
    return held_list(config, json);
  })->add_flag("--json", json, "Write JSON lines");
  bool original = false;
  CLI::App* showing = command(held, "show", "Show why it is held and what would be delivered",
                              [&] { return held_show(config, id, original, json); });
  showing->add_flag("--json", json, "Write JSON")
      ->excludes(showing->add_flag("--original", original, "Write the message as it arrived"));
  for (CLI::App* one :
       {showing, command(held, "release", "Deliver it", [&] { return held_release(config, id); }),
        command(held, "drop", "Never deliver it", [&] { return held_drop(config, id); })}) {
    one->add_option("id", id, "From `postern held list`")->required();
  }

  std::int64_t count = 20;
  CLI::App* auditing = command(app, "audit", "Show the latest decisions",
                               [&] { return audit(config, id, count, json); });
  auditing->add_option("--id", id, "Only those on this message");
  auditing->add_option("--last", count, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  auditing->add_flag("--json", json, "Write JSON lines, with every detail");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::cerr << app.help();
    return app.exit(error) == 0 ? 0 : 2;
  }
  return status;
}

}  // namespace
}  // namespace postern::cli

int main(int argc, char** argv) {
  try {
    return postern::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "postern: " << postern::cli::printable(error.what()) << '\n';
    return 1;
  }
}
