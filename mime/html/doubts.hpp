// Combinations of styles and elements whose layout is not worked out.
#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Gives the box what follows from its style and from its parent.
void settle(Box& box);

// Once its contents have their styles.
void add_doubts_about_contents(Box& box);

// Once the whole page has.
void add_doubts_about_skipped_cells(Box& root);

}  // namespace postern::mime
