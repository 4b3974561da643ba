// Selectors 4: their syntax and specificity.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mime/css/tokens.hpp"

namespace postern::css {

struct Selector;
using SelectorList = std::vector<Selector>;
using SharedSelectors = std::shared_ptr<const SelectorList>;

enum class Test {
  name,
  id,
  class_name,
  attribute,
  any_of,  // :is(), :where() and &
  none_of,
  has,
  nth,
  only,
  root,
  empty,
  link,
  language,
  anchor,  // the element that a :has() is asked of
  always,
  never,    // needs a pointer, focus or a script
  unknown,  // valid, but not worked out here
};

struct Condition {
  Test test = Test::never;
  std::string name;
  std::string value;
  char comparison = 0;  // the character before the = of an attribute test, or = itself
  bool ignore_case = false;
  long step = 0;  // An+B
  long offset = 1;
  bool from_end = false;
  bool of_type = false;
  SharedSelectors selectors;
};

struct Compound {
  char combinator = ' ';  // to the compound on its left
  std::vector<Condition> conditions;
};

enum class Pseudo { none, before, after, first_line, first_letter, marker, details_content, other };

struct Selector {
  std::vector<Compound> compounds;
  Pseudo pseudo = Pseudo::none;
  std::uint32_t specificity = 0;
  bool may_be_invalid =
      false;  // what follows a pseudo-element, or is in its brackets, is not checked
};

struct SelectorContext {
  bool quirks = false;
  SharedSelectors parent;  // of the rule that this one is nested in
};

// Null if any of them is invalid: a browser then drops the whole rule.
SharedSelectors parse_selectors(Tokens tokens, const SelectorContext& context);

}  // namespace postern::css
