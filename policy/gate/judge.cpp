#include "policy/gate/judge.hpp"

#include <fmt/format.h>

#include <ranges>

#include <algorithm>
#include <array>

#include "mime/text/strings.hpp"
#include "policy/addresses.hpp"

namespace postern::policy {
namespace {

// Of one step, so that a back end that is down can be tried again and cannot be probed.
constexpr std::ptrdiff_t kMaxFailures = 5;

template <typename Condition>
std::int64_t value_of(const std::vector<Call>& calls, const Condition& holds) {
  std::int64_t sum = 0;
  for (const Call& call : calls) sum += call.counts() && holds(call) ? call.value : 0;
  return sum;
}

std::optional<std::int64_t> amount_in(const Values& record, const std::string& field) {
  const auto found = record.find(field);
  return found == record.end() ? std::nullopt : parse_amount(found->second);
}

void judge_total(const Parameter& amount, const Call& call, const Values& record,
                 const Call& look_up, const History& history, Verdict& verdict) {
  const auto total = amount_in(record, amount.at_most);
  const auto known_used = !record.contains(amount.less) ? 0 : amount_in(record, amount.less);
  if (!total || !known_used) {
    verdict.report(Rule::parameter, fmt::format("the record's {} is not an amount",
                                                total ? amount.less : amount.at_most));
    return;
  }
  // The record cannot count what was done after it was read.
  const auto is_news = [&](const Call& other) {
    return other.state != CallState::done || other.finished >= look_up.position;
  };
  const std::int64_t used = std::max(value_of(history.on_record, [](const Call&) { return true; }),
                                     *known_used + value_of(history.on_record, is_news));
  if (used + call.value > *total) {
    verdict.report(
        Rule::parameter,
        fmt::format("{} is more than the {} that is left of {}", amount.name,
                    amount_text(std::max<std::int64_t>(0, *total - used)), amount.at_most));
  }
}

void judge_ties(const NamedAction& action, const Call& call, const Values& arguments,
                const History& history, Verdict& verdict) {
  const auto tied = tied_record(action, arguments, history);
  if (!tied) {
    verdict.report(Rule::parameter,
                   fmt::format("{} has not returned such a record for this ticket", action.source));
  } else if (const Parameter* amount = action.amount();
             amount != nullptr && !amount->at_most.empty()) {
    judge_total(*amount, call, tied->record, tied->look_up, history, verdict);
  }
}

// What ran without a person adds up, so a large amount cannot be had in small ones.
void judge_ceiling(const Gate& gate, const Call& call, const History& history, Verdict& verdict) {
  const auto ran_alone = [](const Call& other) {
    return !other.approved && other.state != CallState::parked;
  };
  const std::int64_t lately = value_of(history.of_customer, [&](const Call& other) {
    return ran_alone(other) && other.time > call.time - gate.ceiling_period;
  });
  const std::int64_t earlier = std::max(lately, value_of(history.on_record, ran_alone));
  if (!gate.ceiling || call.value + earlier <= *gate.ceiling) return;
  verdict.report(Rule::gate,
                 fmt::format("{}{} is above the ceiling of {}", amount_text(call.value),
                             earlier == 0 ? "" : " with the earlier " + amount_text(earlier),
                             amount_text(*gate.ceiling)));
}

}  // namespace

std::string_view name_of(CallState state) {
  constexpr std::array kNames{"running", "done",   "failed", "parked",
                              "unknown", "denied", "expired"};
  return kNames.at(static_cast<std::size_t>(state));
}

bool Call::counts() const {
  using enum CallState;
  return state != failed && state != denied && state != expired;
}

std::string record_of(const NamedAction& action, const Values& arguments) {
  std::string record = action.source;
  for (const Parameter& parameter : action.parameters) {
    if (!parameter.equals.empty()) (record += '\n') += arguments.at(parameter.name);
  }
  return record;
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

std::optional<TiedRecord> tied_record(const NamedAction& action, const Values& arguments,
                                      const History& history) {
  const auto is_named = [&](const Values& record) {
    return std::ranges::all_of(action.parameters, [&](const Parameter& parameter) {
      const auto field = record.find(parameter.equals);
      // A field that went through a list holds each of its values.
      return parameter.equals.empty() ||
             (field != record.end() &&
              (field->second == arguments.at(parameter.name) ||
               (mime::contains(parameter.equals, '.') &&
                !mime::contains(arguments.at(parameter.name), ',') &&
                mime::contains(", " + field->second + ", ",
                               ", " + arguments.at(parameter.name) + ", "))));
    });
  };
  for (const Call& look_up : std::views::reverse(history.of_ticket)) {
    if (look_up.action != action.source) continue;
    const auto record = std::ranges::find_if(look_up.result, is_named);
    if (record != look_up.result.end()) return TiedRecord{*record, look_up};
  }
  return std::nullopt;
}

void judge_effect(const NamedAction& action, const Call& call, const Values& arguments,
                  const History& history, Verdict& verdict) {
  if (!action.source.empty()) judge_ties(action, call, arguments, history, verdict);
  const Gate& gate = action.gate;
  if (gate.decision == Decision::stop)
    verdict.report(Rule::hard_stop, action.name + " is never done on a request by mail");
  if (gate.decision == Decision::park) verdict.report(Rule::gate, action.name + " needs a person");
  judge_ceiling(gate, call, history, verdict);
  const auto needed_a_person = [&](const Call& other) {
    return other.state == CallState::denied || other.state == CallState::parked ||
           other.state == CallState::unknown;
  };
  if (action.writes() && std::ranges::any_of(history.on_record, needed_a_person))
    verdict.report(Rule::gate, "a call on the same record is parked, denied or of unknown outcome");
}

std::vector<Meter> meters_for(const NamedAction& action, const Call& call) {
  // A +detail costs nothing, and would make a new customer of each message.
  const std::string customer = action.name + ' ' + without_detail(call.customer);
  std::vector<Meter> meters;
  const auto add = [&](const char* kind, const Rates& rates, const std::string& key,
                       bool of_value) {
    for (const Rate& rate : rates) {
      meters.push_back({fmt::format("gates.{}.{}: {}", action.name, kind, rate.text()),
                        key,
                        {rate.most * (of_value ? 100 : 1), rate.seconds},
                        of_value ? call.value : 1});
    }
  };
  add("calls.customer", action.gate.customer_calls, customer, false);
  add("calls.all", action.gate.all_calls, action.name, false);
  add("value.customer", action.gate.customer_value, customer, true);
  add("value.all", action.gate.all_value, action.name, true);
  return meters;
}

}  // namespace postern::policy
