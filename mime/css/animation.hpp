#pragma once

#include "mime/css/sheet.hpp"

namespace postern::css {

// Whether an animation may leave an element hidden for longer than a moment. `settings` are the
// values of its animation properties. A fade-in or a gentle pulse does not.
bool animation_may_hide(const std::vector<Token>& settings, const Sheet& sheet, Budget& budget);

}  // namespace postern::css
