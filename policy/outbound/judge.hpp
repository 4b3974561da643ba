#pragma once

#include <string>
#include <vector>

#include "mime/message/write.hpp"
#include "policy/outbound/files.hpp"
#include "policy/outbound/recipients.hpp"

namespace postern::policy {

// What the gateway has found out about a reply.
struct ReplyContext {
  std::optional<ThreadEntry> answered;
  bool id_is_taken = false;       // the ledger knows the message's own ID
  std::vector<OpenedFile> files;  // one for each attachment
  const Memory& memory;
};

struct OutboundJudgement {
  Verdict verdict;
  std::string envelope_sender;
  std::vector<std::string> envelope_recipients;
  std::vector<std::string> outsiders;  // those of them who are not allowlisted
  std::string thread;
  mime::Draft draft;
  // What the store gains once it is delivered.
  std::vector<ThreadEntry> entries;
  Traces traces;
};

// Applies every outbound rule but the rate limits.
OutboundJudgement judge_outbound(mime::OutboundMessage message, const Facts& facts,
                                 const ReplyContext& context, const Policy& policy);

}  // namespace postern::policy
