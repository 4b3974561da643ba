// A reply goes to the correspondent of the thread that it answers, or to the allowlist.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mime/model.hpp"
#include "policy/facts.hpp"
#include "policy/policy.hpp"
#include "policy/thread.hpp"

namespace postern::policy {

// What to ask the ledger for, to find the message that a reply answers.
struct ThreadQuery {
  std::vector<std::string> ids;             // entries that the agent knows by these, nearest first
  std::vector<std::string> correspondents;  // and the latest message from each of these
  std::optional<std::string> subject_key;   // with this subject, if set
};

struct ThreadCandidates {
  std::vector<ThreadEntry> by_id;
  std::vector<ThreadEntry> by_correspondent;
};

ThreadQuery thread_query(const mime::Headers& headers, const Facts& facts,
                         const OutboundSettings& settings);

std::optional<ThreadEntry> answered_message(const ThreadQuery& query,
                                            const ThreadCandidates& candidates);

// Applies the rule recipient to the envelope and the headers. Returns the envelope's recipients in
// canonical form, each once.
std::vector<std::string> judge_recipients(const mime::Headers& headers, const Facts& facts,
                                          const std::optional<ThreadEntry>& answered,
                                          const OutboundSettings& settings, Verdict& verdict);

}  // namespace postern::policy
