// The computed styles of a page. Mail repeats its rows and cells, so elements share theirs.
#pragma once

#include <deque>
#include <unordered_map>

#include "mime/css/cascade.hpp"

namespace postern::mime {

// All that it returns lives as long as it does.
class Styles {
 public:
  struct Found {
    const css::Style& style;
    const css::Sources& sources;
  };

  Styles(css::Sheet& sheet, css::Budget& budget) : sheet_(sheet), cascade_(sheet, budget) {}

  // The first call must be for the root element.
  Found of_element(std::string_view name, css::Sources sources, const css::Style& parent);

  const css::Style& of_generated(const css::Sources& sources, css::Pseudo pseudo,
                                 const css::Style& parent);

  // What layout uses: the same, with its lengths zoomed.
  const css::Style& used(const css::Style& computed);

 private:
  // With its parent's style, all that an element's style follows from.
  struct Kind {
    std::string_view name;
    css::Sources sources;

    bool operator==(const Kind&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Kind& kind) const;
  };
  struct Use {
    const css::Style* parent;
    const css::Style* style;
  };

  css::Style compute(const Kind& kind, const css::Style& parent);

  const css::Sheet& sheet_;
  css::Cascade cascade_;
  std::unordered_map<Kind, std::vector<Use>, Hash> latest_uses_;
  std::deque<css::Style> styles_;
  std::unordered_map<const css::Style*, css::Style> zoomed_;
};

}  // namespace postern::mime
