// Finds what may be letters in a picture, and draws those alone, black on white.
//
// Tesseract takes one threshold for a whole page. It would lose the text of a dark toolbar or a
// coloured button, and read text that no person can make out. Here each mark is compared with the
// background right around it, and is left out if it has too little contrast.
#pragma once

#include <vector>

#include "mime/pictures/pixels.hpp"

namespace postern::mime {

struct Area {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

inline constexpr int kFewMarks = 8;

struct Lettering {
  Pixels page;              // as large as the picture
  int marks = 0;            // letters, or whole words where the letters touch
  int usual_height = 0;     // of the smaller ones, in pixels
  std::vector<Area> areas;  // of all that is drawn
};

Lettering find_lettering(const Pixels& grey);

// Also what is pale, from one or more greys of the same picture, but nothing in `skipped`.
Lettering find_any_lettering(const std::vector<Pixels>& channels, const std::vector<Area>& skipped);

// The clockwise turn that makes its lines level, in radians, up to 45 degrees either way. It is 0
// if they are level, or if it has no lines.
float tilt_of(const Lettering& lettering);

// Between the darkest and the lightest of an area, but for stray pixels.
double contrast_in(const Pixels& grey, const Area& area);

// The same, in levels of grey.
int span_in(const Pixels& grey, const Area& area);

}  // namespace postern::mime
