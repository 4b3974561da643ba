// A ticket serves one intent, whose steps come in their order and only so often.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

// Of one step, so that a back end that is down can be tried again and cannot be probed.
constexpr std::ptrdiff_t kMaxFailures = 5;

void weigh_keywords(const std::string& name, const Intent& intent, const Levels& levels) {
  const Levels own = levels.within(fmt::format("intents.{}.keywords", name));
  own.permit(fmt::format("the intent {} needs no keyword", name), intent.keywords.empty());
  for (const std::string& keyword : intent.keywords)
    own.within("listed").permit(fmt::format("\"{}\" opens the intent {}", keyword, name));
}

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [name, intent] : policy.gate.intents) {
    if (policy.gate.narrow_by_keywords) weigh_keywords(name, intent, levels);
    for (auto step = intent.steps.begin(); step != intent.steps.end(); ++step) {
      levels.set(fmt::format("the intent {} may call {} more", name, step->action),
                 -static_cast<double>(step->times));
      const Levels own = levels.within(fmt::format("intents.{}.steps.{}", name, step->action));
      for (auto earlier = intent.steps.begin(); earlier != step; ++earlier)
        own.guard(fmt::format("the intent {} may call {} without {}", name, step->action,
                              earlier->action));
    }
  }
}

}  // namespace

Intent read_intent(const Setting& given, const GateSettings& settings) {
  Intent intent{.description = given["description"].text_or("")};
  std::ranges::transform(given["keywords"].texts(), std::back_inserter(intent.keywords),
                         mime::fold_case);
  const auto has_step = [&](const std::string& action) {
    return std::ranges::count(intent.steps, mime::to_lower(action), &Step::action) > 0;
  };
  for (const Setting& step : given["steps"].items()) {
    const auto action = settings.actions.find(mime::to_lower(step.text()));
    if (action == settings.actions.end()) step.fail("no action is named " + step.text());
    if (has_step(action->first)) step.fail("an action is one step; `times` lets it repeat");
    if (const std::string& source = action->second.source; !source.empty() && !has_step(source))
      step.fail(fmt::format("{} is tied to {}, which must come before it", action->first, source));
    intent.steps.push_back({action->first, given["times"][action->first].number_or(1, 1, 20)});
  }
  for (const auto& [name, times] : given["times"].entries()) {
    if (!has_step(name)) times.fail("this is not among the steps");
  }
  return intent;
}

void judge_step(const GateSettings& settings, const Ticket& ticket, const std::string& action,
                const std::vector<Call>& of_ticket, Verdict& verdict) {
  const auto refuse = [&](const std::string& reason) { verdict.report(Rule::step, reason); };
  const auto intent = settings.intents.find(ticket.intent);
  if (intent == settings.intents.end()) return refuse("call choose_intent first");
  const std::vector<Step>& steps = intent->second.steps;
  const auto step = std::ranges::find(steps, action, &Step::action);
  if (step == steps.end())
    return refuse(fmt::format("{} is not a step of the intent {}", action, ticket.intent));
  const auto count = [&](const Step& of, CallState state) {
    return std::ranges::count_if(of_ticket, [&](const Call& call) {
      return call.action == of.action && call.state == state;
    });
  };
  const auto used = [&](const Step& of) {
    return std::ranges::count(of_ticket, of.action, &Call::action) - count(of, CallState::failed);
  };
  for (auto other = steps.begin(); other != steps.end(); ++other) {
    if (other < step && count(*other, CallState::done) == 0)
      return refuse(fmt::format("{} must be done first", other->action));
    if (other > step && used(*other) > 0)
      return refuse(fmt::format("{} comes before {}", action, other->action));
  }
  if (used(*step) >= static_cast<std::ptrdiff_t>(step->times) ||
      count(*step, CallState::failed) >= kMaxFailures)
    refuse(fmt::format("{} has been called as often as this ticket allows", action));
}

constinit const Rule Rule::step("step");

RuleDefinition step_rule() {
  using enum Action;
  return {.rule = Rule::step,
          .direction = Direction::action,
          .default_action = reject,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The call is not among the steps of the chosen intent, comes out of order, or "
              "repeats a step too often.",
          .keys = {{"intents.*.description", KeyKind::text, "",
                    "An intent is something that a mail can ask for, such as a refund. This text "
                    "describes it to the agent."},
                   {"intents.*.keywords", KeyKind::list, "",
                    "If a mail contains one of these words or phrases, its label suggests this "
                    "intent to the agent."},
                   {"intents.*.steps", KeyKind::list, "",
                    "Once the agent has chosen this intent, it may call only these actions, in "
                    "this order."},
                   {"intents.*.times.*", KeyKind::number, "1",
                    "The agent may call the named step this many times for one mail. Write a "
                    "number from 1 to 20."}},
          .weigh = weigh};
}

}  // namespace postern::policy
