// Style sheets as one flat list of rules, with conditions, layers and nesting worked out.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mime/css/answer.hpp"
#include "mime/css/numbers.hpp"
#include "mime/css/selector.hpp"

namespace postern::css {

struct Property;

struct Declaration {
  std::string_view name;               // in lower case, unless it is a custom property
  const Property* property = nullptr;  // null unless it can hide text
  Tokens value;  // without spaces at the top level, unless it is a custom property
  bool important = false;
  bool has_variables = false;
};

using Declarations = std::vector<Declaration>;

// A cascade layer's place: its position among its siblings, at each level from the top.
using LayerPath = std::vector<std::size_t>;

// Whether rules apply.
struct Applies {
  Answer answer = Answer::yes;
  // For `perhaps`: the same for rules that stand or fall together, and 0 for one on its own.
  std::size_t question = 0;
};

struct Rule {
  SharedSelectors selectors;
  Declarations declarations;
  Applies applies;
  LayerPath layer;
};

struct Keyframe {
  double position = 0;  // in percent
  Declarations declarations;
};

struct Sheet {
  bool quirks = false;
  Pane pane;
  bool depends_on_pane = false;  // another of kPanes would give other styles
  // What its rules do to pseudo-elements that are not worked out, such as the parts of a control.
  struct {
    bool may_move = false;
    bool have_content = false;
  } inner_parts;
  bool has_counter_styles = false;
  bool has_wide_filters = false;  // an SVG filter that may paint far from its element
  TokenStore tokens;
  std::vector<Rule> rules;
  std::map<std::string, std::vector<Keyframe>, std::less<>> keyframes;
  std::set<std::string> embedded_fonts;  // families that may draw any letter as any other
  std::set<std::string, std::less<>> registered_variables;  // by @property
  std::vector<std::string> remote;  // the URLs of @import, which are never fetched
  std::map<std::pair<LayerPath, std::string>, std::size_t> layers;
};

Applies media_applies(Sheet& sheet, Tokens queries);

// Adds the rules of `text`, with the error recovery of CSS Syntax 3, section 5.
void add_rules(Sheet& sheet, std::string_view text, Applies applies = {});

// The same for a linked sheet. Only a data: URL has any rules.
void add_linked_rules(Sheet& sheet, std::string_view url, Applies applies);

// The content of a style attribute.
Declarations parse_declarations(std::string_view text, TokenStore& store);

// Once it has all its rules.
void note_inner_parts(Sheet& sheet);

}  // namespace postern::css
