#pragma once

#include "mime/message/write.hpp"
#include "policy/inbound/judge.hpp"
#include "policy/inbound/threading.hpp"

namespace postern::policy {

// The message that the agent gets: allowlisted fields, our verdict and the labelled text.
mime::Draft rebuild_inbound(const Reading& reading, const InboundJudgement& judgement,
                            const Placement& placement, const Facts& facts,
                            const InboundSettings& settings);

}  // namespace postern::policy
