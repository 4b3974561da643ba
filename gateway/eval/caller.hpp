// The steps of a case that concern the action gate. A stand-in answers for the back ends.
#pragma once

#include <atomic>

#include "gateway/eval/cases.hpp"
#include "gateway/flows/gateway.hpp"
#include "gateway/system/json.hpp"

namespace postern::eval {

class Caller {
 public:
  // Takes over the gateway's back end.
  Caller(Case& played, Gateway& gateway, const Agent& agent);

  // Each returns the answers, as text.
  std::string call(const policy::Setting& given);
  std::string request(const policy::Setting& given) const;
  void decide(const policy::Setting& given) const;
  void expire_tickets() const;

  // Of the last call.
  const std::string& status() const { return status_; }

  // The rules that have acted on calls since this was last asked.
  std::set<std::string> take_rules();

  // That reached a back end.
  std::size_t writes() const { return writes_; }

 private:
  net::HttpAnswer answer(const net::HttpCall& request);

  Case& case_;
  const Gateway& gateway_;
  const Agent& agent_;
  std::string status_;
  std::vector<std::string> parked_;
  std::int64_t audited_ = 0;
  std::atomic<std::size_t> writes_ = 0;
};

}  // namespace postern::eval
