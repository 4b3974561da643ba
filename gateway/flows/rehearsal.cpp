#include "gateway/flows/rehearsal.hpp"

#include "gateway/flows/flows.hpp"
#include "gateway/system/errors.hpp"

namespace postern {
namespace {

using policy::Direction;

// For the mail that a reply answers: it only has to enter the scratch store's ledger.
class Nowhere final : public smtp::Relay {
 public:
  smtp::Delivery deliver(const smtp::Envelope& /*envelope*/,
                         std::string_view /*message*/) override {
    return {smtp::DeliveryStatus::delivered};
  }
};

smtp::Envelope envelope_of(const Gateway& gateway, Direction direction, const Agent& agent,
                           const std::string& raw) {
  smtp::Envelope envelope{"unknown@sender.invalid", {agent.addresses.front()}};
  try {
    const mime::Headers headers = direction == Direction::inbound
                                      ? gateway.reader.read_inbound(raw, {}).headers
                                      : gateway.reader.read_outbound(raw).headers;
    if (!headers.from.empty()) envelope.sender = headers.from.front().address;
    if (direction == Direction::inbound) return envelope;
    envelope.recipients.clear();
    for (const auto* list : {&headers.to, &headers.cc, &headers.bcc}) {
      for (const mime::Mailbox& mailbox : *list) envelope.recipients.push_back(mailbox.address);
    }
  } catch (const mime::Unreadable&) {
    return envelope;  // the flow will say why
  }
  if (envelope.recipients.empty()) throw BadInput("the reply has no To, Cc or Bcc");
  return envelope;
}

}  // namespace

store::Mail mail_from_file(const Gateway& gateway, Direction direction, const Agent& agent,
                           std::string raw) {
  smtp::Envelope envelope = envelope_of(gateway, direction, agent, raw);
  return gateway.new_mail(direction, agent, std::move(envelope), std::move(raw));
}

Outcome rehearse(const Gateway& gateway, const store::Mail& mail, const std::string& answers) {
  if (answers.empty()) return run_flow(gateway, mail, Mode::preview);
  const auto store = store::open_scratch();
  Nowhere nowhere;
  const Gateway scratch{gateway.config,
                        gateway.policy,
                        *store,
                        gateway.reader,
                        [&](Direction, const Agent&) -> smtp::Relay& { return nowhere; },
                        "rehearsal"};
  run_inbound(scratch, mail_from_file(scratch, Direction::inbound, gateway.agent_of(mail), answers),
              Mode::live);
  return run_flow(scratch, mail, Mode::preview);
}

}  // namespace postern
