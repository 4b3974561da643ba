#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern::replay {

// Judges past mail under one policy, with what the store knows today. Nothing is sent or stored.
class Trial {
 public:
  Trial(const Gateway& gateway, policy::Policy policy);

  // On any thread. The outcome holds no text but the subject.
  Outcome judge(const store::Mail& mail) const;

  // Adds the verdict of the rate limits, which count afresh. In the order in which the mail came.
  void count(const store::Mail& mail, Outcome& outcome);

 private:
  policy::Policy policy_;
  LivePolicy unlimited_;
  Gateway gateway_;
  std::unique_ptr<store::Store> usage_ = store::open_scratch();
};

}  // namespace postern::replay
