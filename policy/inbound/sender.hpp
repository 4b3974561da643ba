#pragma once

#include <string>

#include "mime/model.hpp"
#include "policy/facts.hpp"
#include "policy/inbound/authentication.hpp"

namespace postern::policy {

struct Sender {
  Authentication authentication;
  std::string address;           // the From address; empty unless there is exactly one
  std::string correspondent;     // who owns the thread: that address, or an honoured Reply-To
  std::string why_unanswerable;  // empty if the agent may reply
};

// Applies the rules dmarc_fail and unverified_sender.
Sender judge_sender(const mime::InboundMessage& message, const Facts& facts,
                    const SenderSettings& settings, Verdict& verdict);

}  // namespace postern::policy
