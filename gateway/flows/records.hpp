// What the flows write down about a message.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/letters.hpp"

namespace postern {

class Recorder {
 public:
  Recorder(const store::Mail& mail, const policy::Policy& policy) : mail_(mail), policy_(policy) {}

  // Stores the original with the verdict, and holds it if that is its fate.
  void judged(store::Transaction& transaction, const Outcome& outcome) const;

  // Stores what the next hop was given and what it said, and holds the message if that is its fate.
  void relayed(store::Transaction& transaction, const Outcome& outcome,
               const smtp::Delivery& delivery) const;

  void filed(store::Transaction& transaction, const store::Letter& letter) const;

  void event(store::Transaction& transaction, std::string_view name,
             const std::vector<mime::Field>& details) const;

  void hold(store::Transaction& transaction, const Outcome& outcome) const;

  void log(const Outcome& outcome, std::string_view if_passed = "delivered") const;

 private:
  void append(store::Transaction& transaction, std::string_view name, std::string detail) const;

  const store::Mail& mail_;
  const policy::Policy& policy_;
};

// The detail of a `judged` record. With `whole`, also the rebuilt message.
std::string to_json(const store::Mail& mail, const Outcome& outcome, bool whole);

}  // namespace postern
