#pragma once

#include "mime/css/sheet.hpp"
#include "mime/css/style.hpp"

namespace postern::css {

// Nothing unless an animation may leave an element hidden for longer than a moment. `settings` are
// the values of its animation properties. A fade-in or a gentle pulse does not, unless it adds to
// the pulse of a box around it. So a pulse is noted in `own`.
std::optional<Reach> reach_of_animation(const std::vector<Token>& settings, Style& own,
                                        const Sheet& sheet, Budget& budget);

}  // namespace postern::css
