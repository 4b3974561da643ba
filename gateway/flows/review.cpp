#include "gateway/flows/review.hpp"

#include <fmt/format.h>

#include "gateway/flows/flows.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/held.hpp"

namespace postern {
namespace {

void claim(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
           std::string_view decision, const std::string& admin) {
  if (!store::claim_held(transaction, mail.id, now()))
    throw std::runtime_error(fmt::format("someone else is releasing {}", mail.id));
  Recorder(mail, *gateway.policy.current()).event(transaction, decision, {{"by", admin}});
}

}  // namespace

store::Mail held_mail(const Gateway& gateway, const std::string& id) {
  auto mail = gateway.store.ask([&](store::Transaction& transaction) {
    return store::find_held(transaction, id) ? store::load_original(transaction, id) : std::nullopt;
  });
  if (!mail) throw std::runtime_error(fmt::format("no held message has the ID {}", id));
  return std::move(*mail);
}

void release(const Gateway& gateway, const std::string& id, const std::string& admin) {
  const store::Mail mail = held_mail(gateway, id);
  gateway.store.transact([&](store::Transaction& transaction) {
    claim(gateway, transaction, mail, "released", admin);
  });
  try {
    const Outcome outcome = run_flow(gateway, mail, Mode::released);
    if (outcome.fate != Fate::delivered)
      throw std::runtime_error(fmt::format("{} is still held: {}", id, outcome.causes()));
  } catch (const std::exception&) {
    gateway.store.transact(
        [&](store::Transaction& transaction) { store::unclaim_held(transaction, id); });
    throw;
  }
}

void drop(const Gateway& gateway, const std::string& id, const std::string& admin) {
  const store::Mail mail = held_mail(gateway, id);
  gateway.store.transact([&](store::Transaction& transaction) {
    claim(gateway, transaction, mail, "dropped", admin);
    store::remove_held(transaction, id);
  });
}

}  // namespace postern
