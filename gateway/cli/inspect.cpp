#include <fmt/format.h>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/installation.hpp"
#include "gateway/cli/report.hpp"
#include "gateway/flows/flows.hpp"
#include "gateway/system/files.hpp"
#include "mime/text/strings.hpp"

namespace postern::cli {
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

std::string read_message(const std::string& file, const Leg& leg) {
  std::string raw = read_file(file == "-" ? "/dev/stdin" : file, leg.server.limits.message_size);
  const std::string name = file == "-" ? "standard input" : file;
  if (mime::trim(raw).empty()) throw std::runtime_error(name + " is empty");
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF"))
    throw std::runtime_error(name + " is saved as UTF-16; save it as UTF-8");
  if (raw.starts_with("\xD0\xCF\x11\xE0"))
    throw std::runtime_error(name + " is an Outlook .msg file; save it as .eml");
  return raw;
}

// A file has no envelope, so its headers stand in.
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
  if (envelope.recipients.empty()) throw std::runtime_error("the reply has no To, Cc or Bcc");
  return envelope;
}

store::Mail mail_in(const Gateway& gateway, Direction direction, const Agent& agent,
                    const std::string& file) {
  std::string raw = read_message(
      file, direction == Direction::inbound ? gateway.config.inbound : gateway.config.outbound);
  smtp::Envelope envelope = envelope_of(gateway, direction, agent, raw);
  return gateway.new_mail(direction, agent, std::move(envelope), std::move(raw));
}

}  // namespace

int inspect(const Path& config_file, const InspectOptions& options) {
  const Config config = config_or_sample(config_file);
  const bool has_ledger = !config_file.empty() && options.answers.empty() &&
                          std::filesystem::exists(config.store_file());
  Installation site(config, has_ledger ? Storage::existing : Storage::scratch);
  const Agent& agent = chosen_agent(site.config, options.agent);
  Nowhere nowhere;
  site.gateway.relay = [&](Direction, const Agent&) -> smtp::Relay& { return nowhere; };
  if (!options.answers.empty())
    run_inbound(site.gateway, mail_in(site.gateway, Direction::inbound, agent, options.answers),
                Mode::live);

  const store::Mail mail =
      mail_in(site.gateway, options.outbound ? Direction::outbound : Direction::inbound, agent,
              options.file);
  const Outcome outcome = run_flow(site.gateway, mail, Mode::preview);
  print_report(mail, outcome, options.json);
  return outcome.fate == Fate::delivered ? 0 : kFoundFaults;
}

}  // namespace postern::cli
