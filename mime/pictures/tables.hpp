// Tables in a picture. Tesseract takes their columns for those of a newspaper, which parts each
// figure from its row, and drops a column of single digits as noise.
#pragma once

#include <functional>

#include "mime/pictures/recognised_word.hpp"

namespace postern::mime {

using ReadAsRows = std::function<std::vector<RecognisedLine>(const Area&)>;

// Where figures stand one below the other, beside other text, puts that part in rows, if need be by
// reading it again. The word "|" then stands between cells. `width` is the picture's.
void mend_tables(std::vector<RecognisedLine>& lines, int width, const ReadAsRows& read_as_rows);

// Numbers in groups of four that go on below within their cell, each on a line of its own.
std::string wrapped_numbers(const std::vector<RecognisedLine>& lines);

}  // namespace postern::mime
