#include "gateway/gate/look_up_again.hpp"

#include "gateway/gate/exchange.hpp"
#include "gateway/gate/proposal.hpp"
#include "gateway/store/calls.hpp"
#include "policy/gate/arguments.hpp"

namespace postern::gate {

using policy::CallState;

void FreshLookUp::replace_in(policy::History& history) const {
  for (policy::Call& call : history.of_ticket) {
    if (results.contains(call.id)) call.result = results.at(call.id);
  }
  for (policy::Call& call : history.on_record) {
    if (counted.contains(call.id)) call.finished = 0;
  }
}

FreshLookUp look_up_again(const Gateway& gateway, const policy::Policy& policy,
                          const policy::NamedAction& action, const policy::Call& call) {
  if (action.source.empty()) return {};
  const policy::NamedAction& source = policy.gate.actions.at(action.source);
  FreshLookUp fresh;
  std::vector<store::Mail> reads;
  gateway.store.read([&](store::Transaction& transaction) {
    // One of unknown outcome may itself be in the record by now.
    const auto itself = store::find_call(transaction, call.id);
    if (source.writes() || !itself || itself->state != CallState::parked) return;
    const policy::History history = store::history_of(transaction, call);
    for (const policy::Call& other : history.on_record) {
      if (other.state == CallState::done) fresh.counted.insert(other.id);
    }
    for (const policy::Call& other : history.of_ticket) {
      if (other.action != source.name || other.state != CallState::done) continue;
      auto read = store::load_original(transaction, other.id);
      if (!read) throw std::runtime_error("the look-up has been erased");
      reads.push_back(std::move(*read));
    }
  });
  for (const store::Mail& read : reads) {
    policy::Verdict verdict = policy.new_verdict();
    policy::Values arguments =
        policy::judge_arguments(source.parameters, from_mail(read).arguments, verdict);
    arguments[std::string(policy::kCustomer)] = call.customer;
    net::HttpCall request = request_for(source, arguments);
    const Credential& credential = gateway.agent_of(read).credentials.at(source.name);
    sign(request, credential);
    const net::HttpAnswer answer = gateway.back_end(request);
    const auto records = records_in(answer.body, source.result, credential.token, verdict);
    if (answer.status / 100 != 2 || !records)
      throw std::runtime_error(
          fmt::format("{} gave status {} and no records", source.name, answer.status));
    fresh.results[read.id] = *records;
  }
  return fresh;
}

}  // namespace postern::gate
