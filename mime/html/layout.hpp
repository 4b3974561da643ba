// An estimate of where boxes and words lie: blocks, lines and rows, with no fonts, floats or column
// widths. It serves to tell whether text is clipped, covered or off the page, not to draw it.
#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Places all that is in the flow.
void lay_out_page(Box& root);

// Places a box that is out of the flow. Its frame, before and after, is in the same coordinates as
// `containing_block`.
void lay_out_positioned(Box& box, const Rect& containing_block);

}  // namespace postern::mime
