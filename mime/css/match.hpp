#pragma once

#include "mime/css/answer.hpp"
#include "mime/css/element.hpp"
#include "mime/css/selector.hpp"

namespace postern::css {

// As in a message that nobody has pointed at or clicked in. Ignores the selector's pseudo-element.
Answer matches(const Selector& selector, const Element& element, Budget& budget);

}  // namespace postern::css
