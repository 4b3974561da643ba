#pragma once

#include <optional>
#include <string_view>

#include "gateway/smtp/types.hpp"

namespace postern::smtp {

enum class DeliveryStatus {
  delivered,  // to every recipient
  deferred,   // to none; worth another try
  refused,    // to none, for good
  unknown,    // perhaps, or to some: no answer to the final dot, or LMTP answers that differ
};

struct Delivery {
  DeliveryStatus status = DeliveryStatus::deferred;
  Reply reply;  // the next hop's, or a 4xx that says what went wrong

  std::string answer() const { return std::to_string(reply.code) + ' ' + reply.text; }
  std::string trouble(bool in_doubt) const {
    return (in_doubt ? "the next hop may or may not have taken it: "
                     : "the next hop did not take it: ") +
           answer();
  }
};

// Where mail goes next.
class Relay {
 public:
  virtual ~Relay() = default;

  // Blocks until the outcome is known, so it is not for an I/O thread. If the next hop refuses one
  // recipient, the message goes to none.
  virtual Delivery deliver(const Envelope& envelope, std::string_view message) = 0;
};

// A relay with its pool of connections.
class NextHop : public Relay {
 public:
  // Connects, starts TLS and logs in, but sends no mail. Returns what went wrong, if anything.
  virtual std::optional<std::string> probe() = 0;
};

}  // namespace postern::smtp
