// The rule claim, for those who read its findings.
#pragma once

#include <string_view>

namespace postern::policy {

// In a finding, this stands before the state of a call that was made and is not done.
inline constexpr std::string_view kThatCallIs = "that call is ";

}  // namespace postern::policy
