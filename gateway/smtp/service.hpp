#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gateway/smtp/types.hpp"

namespace postern::smtp {

struct Submission {
  Envelope envelope;
  std::string login;   // empty on a listener without logins
  std::string client;  // IP address
  std::string data;    // without dot stuffing
};

// What stands behind a listener. Every call may come from any thread.
class Service {
 public:
  virtual ~Service() = default;

  // These three must not block.
  virtual bool requires_login() const = 0;
  virtual bool accepts_login(std::string_view user, std::string_view password) const = 0;
  virtual std::optional<Reply> refuse_recipient(std::string_view recipient) const = 0;

  // The answer to the final dot. Runs on a worker thread and may block; an exception gives 451.
  virtual Reply submit(Submission submission) = 0;
};

}  // namespace postern::smtp
