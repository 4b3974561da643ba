#pragma once

#include <algorithm>
#include <cstddef>

#include "mime/model.hpp"

namespace postern::css {

// Whether a selector or a condition holds, when that cannot always be worked out.
enum class Answer { no, perhaps, yes };

constexpr Answer answer(bool holds) {
  return holds ? Answer::yes : Answer::no;
}
constexpr Answer both(Answer a, Answer b) {
  return std::min(a, b);
}
constexpr Answer either(Answer a, Answer b) {
  return std::max(a, b);
}
constexpr Answer opposite(Answer a) {
  return a == Answer::perhaps ? a : answer(a == Answer::no);
}

// Steps of matching, cascading and painting for one document. It grows with the document's size, so
// that work which would grow faster ends early.
class Budget {
 public:
  explicit Budget(std::size_t document_size) : left_(2'000'000 + 30 * document_size) {}

  void spend(std::size_t steps) {
    if (steps > left_) throw mime::Unreadable("its styles take too many steps to work out");
    left_ -= steps;
  }

 private:
  std::size_t left_;
};

}  // namespace postern::css
