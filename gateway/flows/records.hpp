// What the flows write down about a message.
#pragma once

#include <boost/json/fwd.hpp>

#include "gateway/flows/gateway.hpp"
#include "gateway/store/audit.hpp"
#include "gateway/store/letters.hpp"

namespace postern {

class Recorder {
 public:
  Recorder(const Gateway& gateway, const store::Mail& mail, const policy::Policy& policy)
      : gateway_(gateway), mail_(mail), policy_(policy) {}

  // Stores the original with the verdict, and holds it if that is its fate. If the review queue
  // has no room, it is deferred instead.
  void judged(store::Transaction& transaction, Outcome& outcome) const;

  // Stores what the next hop is given.
  void handed_on(store::Transaction& transaction, const Outcome& outcome) const;

  // Stores what the next hop said, and holds the message if that is its fate.
  void relayed(store::Transaction& transaction, const Outcome& outcome,
               const smtp::Delivery& delivery) const;

  // The same for a message that it took, without waiting for the store.
  void post_relayed(const smtp::Delivery& delivery) const;

  void filed(store::Transaction& transaction, const store::Letter& letter) const;

  void event(store::Transaction& transaction, std::string_view name,
             const std::vector<mime::Field>& details) const;

  void hold(store::Transaction& transaction, const Outcome& outcome) const;

  // In the log and the metrics.
  void log(const Outcome& outcome, std::string_view if_passed = "delivered") const;

 private:
  store::AuditRecord record_of(std::string_view name, std::string detail) const;
  std::function<void(store::Transaction&)> note_of(const smtp::Delivery& delivery, Fate fate) const;
  void index(store::Transaction& transaction, const Outcome& outcome) const;
  bool has_room(store::Transaction& transaction) const;

  const Gateway& gateway_;
  const store::Mail& mail_;
  const policy::Policy& policy_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// An audit record of something that was done to the gateway, and not to a message.
void record_act(const Gateway& gateway, store::Transaction& transaction, std::string_view event,
                const std::vector<mime::Field>& details);

// The detail of a `judged` record.
boost::json::object to_json(const store::Mail& mail, const Outcome& outcome);

}  // namespace postern
