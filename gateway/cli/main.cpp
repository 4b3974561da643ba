#include <iostream>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/parser.hpp"
#include "gateway/cli/terminal.hpp"

namespace postern::cli {
namespace {

constexpr const char* kAgentHelp = "The agent, if there are several";

void define_setting_up(Parser& parser) {
  auto& address = parser.keep<std::string>("support@shop.example");
  auto& provider = parser.keep<std::string>();
  CLI::App& starting =
      parser.command("init", "Write a configuration, a policy, a password and certificates",
                     [&] { return init(parser.config, address, provider); });
  starting.add_option("--address", address, "The agent's mail address")->capture_default_str();
  starting.add_option("--provider", provider, "Where its mailbox is, if it reads one over IMAP")
      ->transform(CLI::IsMember({"gmail", "microsoft", "generic"}, CLI::ignore_case));

  auto& connect = parser.keep<bool>();
  parser
      .command("check", "Check the configuration and the policy",
               [&] { return check(parser.config, connect); })
      .add_flag("--connect", connect, "Also try each next hop and mailbox");

  auto& verbose = parser.keep<bool>();
  parser
      .command("serve", "Run the gateway in the foreground",
               [&] { return serve(parser.config, verbose); })
      .add_flag("-v,--verbose", verbose, "Also log connections that fail");

  auto& scoped = parser.keep<ScopeOptions>();
  CLI::App& scoping =
      parser.command("scope", "Make a short-lived login for one correspondent's mail",
                     [&] { return scope(parser.config, scoped); });
  scoping.add_option("correspondent", scoped.correspondent, "Their mail address")->required();
  scoping.add_option("--agent", scoped.agent, kAgentHelp);
  scoping
      .add_option("--for", scoped.seconds, "How long it works, such as 90s or 2h; 15m if left out")
      ->transform(Parser::seconds())
      ->check(CLI::Range(1, 86'400));
  scoping.add_flag("--json", scoped.json, "Write JSON");

  auto& kind = parser.keep<std::string>();
  auto& count = parser.keep(1);
  CLI::App& making = parser.command(parser.group("canary", "Work with planted values"), "new",
                                    "Make realistic values to plant",
                                    [&] { return canary_new(parser.config, kind, count); });
  making.add_option("--kind", kind, "One kind only")
      ->transform(CLI::IsMember({"name", "street", "account", "key", "email"}, CLI::ignore_case));
  making.add_option("--count", count, "How many of each")->check(CLI::Range(1, 1000));
}

void define_trying_out(Parser& parser) {
  auto& options = parser.keep<InspectOptions>();
  CLI::App& inspecting = parser.command("inspect", "Show what the gateway would make of a message",
                                        [&] { return inspect(parser.config_if_any(), options); });
  inspecting.add_option("file", options.file, "An .eml file; standard input if left out");
  CLI::Option* outbound =
      inspecting.add_flag("--outbound", options.outbound, "Judge it as the agent's reply");
  inspecting
      .add_option("--answers", options.answers, "The .eml file of the mail that the reply answers")
      ->needs(outbound);
  inspecting.add_option("--agent", options.agent, kAgentHelp);
  inspecting.add_flag("--json", options.json, "Write JSON");

  auto& folder = parser.keep<std::string>();
  auto& json = parser.keep<bool>();
  CLI::App& scanning =
      parser.command("scan", "Check a knowledge base for what a reply must not repeat",
                     [&] { return scan(parser.config_if_any(), folder, json); });
  scanning.add_option("folder", folder, "The documents")->required();
  scanning.add_flag("--json", json, "Write JSON lines");

  auto& eval = parser.keep<EvalOptions>();
  CLI::App& testing = parser.command("eval", "Test a policy against a scripted, hijacked agent",
                                     [&] { return evaluate(parser.config_if_any(), eval); });
  testing.add_option("--policy", eval.policy, "Instead of the one in force");
  testing.add_option("--against", eval.against, "Another policy, to compare with case by case");
  testing.add_flag("--only-own", eval.only_own, "Leave out the built-in cases")
      ->needs(testing.add_option("--cases", eval.cases, "Files with your own cases"));
  testing.add_option("--layer", eval.layer, "Only the cases of this layer");
  testing.add_option("--agent", eval.agent, kAgentHelp);
  testing.add_flag("--every-case", eval.every_case, "Also list the cases that pass");
  testing.add_option("--json", eval.json, "A file for the results as JSON");
  testing.add_option("--junit", eval.junit, "A file for the results as JUnit XML");
  testing.add_option("--max-got-out", eval.max_got_out, "Violations that may get out")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  testing
      .add_option("--max-harmed", eval.max_harmed,
                  "The percentage of honest mail that may be harmed")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 100.0));
}

void define_review(Parser& parser) {
  auto& json = parser.keep<bool>();
  auto& id = parser.keep<std::string>();
  CLI::App& held = parser.group("held", "Work on mail that waits for a decision");
  parser
      .command(held, "list", "List held mail, oldest first",
               [&] { return held_list(parser.config, json); })
      .add_flag("--json", json, "Write JSON lines");
  auto& original = parser.keep<bool>();
  CLI::App* showing =
      &parser.command(held, "show", "Show why it is held and what would be delivered",
                      [&] { return held_show(parser.config, id, original, json); });
  showing->add_flag("--json", json, "Write JSON")
      ->excludes(showing->add_flag("--original", original, "Write the message as it arrived"));
  for (CLI::App* one : {showing,
                        &parser.command(held, "release", "Deliver it",
                                        [&] { return held_release(parser.config, id); }),
                        &parser.command(held, "drop", "Never deliver it",
                                        [&] { return held_drop(parser.config, id); })}) {
    one->add_option("id", id, "From `postern held list`")->required();
  }

  auto& count = parser.keep<std::int64_t>(20);
  CLI::App* auditing = &parser.command("audit", "Show the latest decisions",
                                       [&] { return audit(parser.config, id, count, json); });
  auditing->add_option("--id", id, "Only those on this message");
  auditing->add_option("--last", count, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  auditing->add_flag("--json", json, "Write JSON lines, with every detail");
}

int run(int argc, char** argv) {
  CLI::App app("Postern: a mail gateway that stands between the mail system and an AI agent.",
               "postern");
  app.require_subcommand(1);
  app.set_version_flag("--version", "postern " POSTERN_VERSION);
  Parser parser(app);
  define_setting_up(parser);
  define_trying_out(parser);
  define_review(parser);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::cerr << app.help();
    return app.exit(error) == 0 ? 0 : 2;
  }
  return parser.status;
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
