#pragma once

#include <string>
#include <vector>

#include "mime/message/write.hpp"
#include "policy/outbound/recipients.hpp"

namespace postern::policy {

struct OutboundJudgement {
  Verdict verdict;
  std::string envelope_sender;
  std::vector<std::string> envelope_recipients;
  mime::Draft draft;
  std::vector<ThreadEntry> entries;  // what the ledger gains once it is delivered
};

// Applies every outbound rule. `id_is_taken` says that the ledger knows the message's own ID.
OutboundJudgement judge_outbound(mime::OutboundMessage message, const Facts& facts,
                                 const std::optional<ThreadEntry>& answered, bool id_is_taken,
                                 const Policy& policy);

}  // namespace postern::policy
