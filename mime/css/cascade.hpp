// From the declarations that apply to an element to its style (CSS Cascade 5).
#pragma once

#include "mime/css/properties.hpp"
#include "mime/css/rule_index.hpp"

namespace postern::css {

// All that applies to one element and its pseudo-elements.
struct Sources {
  std::vector<Match> defaults;          // of the browser's own sheet
  const Declarations* hints = nullptr;  // from attributes such as bgcolor
  std::vector<Match> authored;
  const Declarations* inline_style = nullptr;

  bool style(Pseudo pseudo) const;
  bool operator==(const Sources&) const = default;
};

class Cascade {
 public:
  Cascade(Sheet& sheet, Budget& budget) : sheet_(sheet), budget_(budget) {}

  // The first call must be for the root element.
  Style compute(const Sources& sources, Pseudo pseudo, const Style& parent);

 private:
  struct Ordered;

  Ordered order(const Sources& sources, Pseudo pseudo);
  void apply(const Ordered& ordered, bool early, const Style& parent, Style& style);

  void apply_one(const Declaration& declaration, const Property& property, const Context& context,
                 const Style& parent, Style& style);
  // By the browser's rules alone. Their lengths count from the font of `settled`, if there is one.
  Style reverted(const Ordered& ordered, const Style& parent, const Style* settled);

  Sheet& sheet_;
  Budget& budget_;
  std::optional<double> root_font_size_;
};

// Whether a declaration can change what is seen, and how far.
bool bears_on_visibility(const Declaration& declaration);
Reach reach_of(const Declaration& declaration);

// The author's declarations for an element itself, in rising order of precedence.
std::vector<const Declaration*> authored_declarations(const Sources& sources);

}  // namespace postern::css
