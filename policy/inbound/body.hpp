// The one text that the agent reads: labelled as untrusted, and within the budgets.
#pragma once

#include <string>

#include "policy/inbound/judge.hpp"

namespace postern::policy {

// The keyed part of this message's labels.
std::string label_tag(const Facts& facts);

// Makes anything in `text` that starts like one of our labels start otherwise.
std::string defuse_labels(std::string text);

std::string write_body(const Reading& reading, const InboundJudgement& judgement,
                       const Facts& facts, const InboundSettings& settings);

}  // namespace postern::policy
