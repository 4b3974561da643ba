#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Fills in a text's words with their widths, which are estimated from those of common fonts.
void find_words(Box& text);

double width_of(std::string_view text, const css::Style& style);

}  // namespace postern::mime
