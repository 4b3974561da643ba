// Fonts that draw signs in the place of letters.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern::mime {

enum class Typeface { letters, symbol, wingdings, wingdings_2, webdings, other_signs };

Typeface typeface_named(std::string_view font);

// What such a font draws for `text`, where its signs are known. Nothing for whole words, which a
// person cannot read in it, and which a model could in Greek letters.
std::optional<std::string> signs_for(std::string_view text, Typeface typeface);

}  // namespace postern::mime
