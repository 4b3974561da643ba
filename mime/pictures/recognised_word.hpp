#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "mime/pictures/lettering.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {

struct RecognisedWord {
  std::string text;
  float confidence = 0;  // of 100
  Area area;

  std::size_t letters() const {
    return std::ranges::count_if(text, [](char c) { return is_alnum(c) || (c & 0xC0) == 0xC0; });
  }
};

using RecognisedLine = std::vector<RecognisedWord>;  // never empty

}  // namespace postern::mime
