#pragma once

#include "mime/css/answer.hpp"
#include "mime/html/box.hpp"

namespace postern::mime {

// Marks each word of a laid-out page that a person does not see.
void judge_words(Box& root, css::Budget& budget);

}  // namespace postern::mime
