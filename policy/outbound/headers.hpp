#pragma once

#include "mime/model.hpp"
#include "policy/facts.hpp"
#include "policy/policy.hpp"

namespace postern::policy {

// Applies the rules foreign_from, foreign_reply_to and unknown_header. Leaves exactly one From.
void judge_headers(mime::Headers& headers, const Facts& facts, const OutboundSettings& settings,
                   Verdict& verdict);

}  // namespace postern::policy
