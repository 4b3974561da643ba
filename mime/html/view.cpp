#include "mime/html/view.hpp"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <map>
#include <utility>

#include "mime/css/properties.hpp"
#include "mime/html/defaults.hpp"
#include "mime/html/doubts.hpp"
#include "mime/html/elements.hpp"
#include "mime/html/words.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

using css::Pseudo;
using Kind = markup::Node::Kind;

std::vector<std::string_view> classes_in(std::string_view list) {
  std::vector<std::string_view> classes;
  while (!(list = trim(list)).empty()) {
    classes.emplace_back(list.begin(), std::ranges::find_if(list, is_space));
    list.remove_prefix(classes.back().size());
  }
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  return classes;
}

void count_by_type(const std::vector<Box*>& siblings) {
  // Most are rows or cells, all of one name.
  const Box* first = siblings.front();
  if (!first->is_text() &&
      std::ranges::all_of(siblings, [&](const Box* box) { return box->name == first->name; })) {
    for (Box* box : siblings) {
      box->index_of_type = box->index;
      box->count_of_type = siblings.size();
    }
    return;
  }
  std::map<std::string_view, std::size_t> counts;
  for (Box* box : siblings) {
    if (!box->is_text()) box->index_of_type = counts[box->name]++;
  }
  for (Box* box : siblings) {
    if (!box->is_text()) box->count_of_type = counts[box->name];
  }
}

bool is_grid(std::string_view name) {
  return is_one_of(name, "table thead tbody tfoot tr");
}

bool is_white_space(const markup::Node& node) {
  return node.kind == Kind::text && trim(node.text).empty();
}

// HTML 4.2.6 and SVG 2, 6.2: only its own text, and not that of elements in it.
std::string sheet_in(const Box& style) {
  std::string sheet;
  for (const Box* child : style.contents) sheet += child->text;
  return sheet;
}

bool is_plain_table_part(const Box& box) {
  return box.layout() >= css::Layout::table && box.layout() < css::Layout::cell &&
         std::ranges::all_of(
             box.contents,
             [&](const Box* child) { return child->hidden || child->layout() > box.layout(); });
}

void style_text(Box& text, const Box& element) {
  text.style = element.style;
  text.doubt = {element.doubt.reason, element.is_inline() ? element.doubt.reach : css::kOwnText};
}

// HTML 3.2.6.4: the first letter decides.
std::optional<bool> starts_right_to_left(const Box& box) {
  for (std::size_t at = 0; at < box.text.size();) {
    const std::size_t start = at;
    const char32_t c = next_code_point(box.text, at);
    if (has_right_to_left(box.text.substr(start, at - start))) return true;
    if (u_isalpha(static_cast<UChar32>(c)) != 0) return false;
  }
  for (const Box* child : box.contents) {
    if (child->attribute("dir") || is_one_of(child->name, "bdi script style textarea")) continue;
    if (const auto found = starts_right_to_left(*child)) return found;
  }
  return std::nullopt;
}

// The nearest size container, if a rule asks for it.
const markup::Node* container_for(const Box& box, const std::vector<css::Match>& matches) {
  if (std::ranges::none_of(matches, [](const css::Match& match) {
        return match.rule->applies.question == css::Guesses::kAskedOfContainer;
      }))
    return nullptr;
  const Box* outer = box.outer();
  while (outer != nullptr && !outer->style->is_size_container && !outer->style->is_width_container)
    outer = outer->outer();
  return outer == nullptr ? nullptr : outer->node;
}

// An element of SVG or MathML, without what would hide one of HTML. `kept` gets its attributes.
std::optional<css::Element> as_foreign(const Box& box, std::vector<markup::Attribute>& kept) {
  if (box.node->space == markup::Namespace::html) return std::nullopt;
  std::ranges::copy_if(box.attributes, std::back_inserter(kept), [](const markup::Attribute& one) {
    return !is_one_of(one.name, "hidden popover align");
  });
  css::Element element = static_cast<const css::Element&>(box);
  element.attributes = kept;
  const bool has_defaults = is_one_of(
      box.name,
      "svg math semantics maction mphantom annotation annotation-xml mi mn mo ms mtext mstyle");
  if (!has_defaults) element.name = "mrow";
  return element;
}

std::string direction_of(const Box& box) {
  if (!iequals(box.attribute("dir").value_or(box.name == "bdi" ? "auto" : ""), "auto")) return "";
  return starts_right_to_left(box).value_or(false) ? "direction:rtl;" : "direction:ltr;";
}

}  // namespace

View::View(const markup::Document& document, std::size_t size, const css::Pane& pane,
           css::Guesses& guesses)
    : guesses_(guesses),
      budget_(size),
      sheet_{.quirks = document.quirks(), .pane = pane},
      styles_(sheet_, budget_) {
  for (const auto* node = document.top().first_child; node != nullptr; node = node->next_sibling) {
    if (node->kind == Kind::comment) comments_.push_back(node->text);
  }
  Box& top = add_element(document.root());
  for (const Box* box : sheet_boxes_) read_sheet(*box);
  css::note_inner_parts(sheet_);
  rules_.emplace(sheet_);
  Opened opened;
  style(top, {}, opened);
  if (top.hidden) return;
  if (skips_content_) add_doubts_about_skipped_cells(top);
  // What does not fit a narrow pane can be scrolled to, so only its styles count.
  Layout layout(top, std::max(pane.width, css::Pane{}.width), sheet_.quirks, budget_);
  pictures_ = judge_sight(top, layout);
}

Box& View::add_element(const markup::Node& element) {
  Box& box = boxes_.emplace_back();
  box.node = &element;
  box.name = element.name;
  box.attributes = element.attributes;
  const auto name_from = [&](std::string_view attribute) {
    const std::string_view value = box.attribute(attribute).value_or("");
    return sheet_.quirks ? sheet_.tokens.keep_in_lower_case(value) : value;
  };
  // Of the details that share a name, only the first stays open (HTML 4.11.1).
  const std::string_view group = box.name == "details" ? box.attribute("name").value_or("") : "";
  if (box.name == "details" && box.attribute("open") &&
      (group.empty() || details_groups_.insert(group).second))
    open_details_.insert(&element);
  if (is_one_of(box.name, "style link meta filter")) sheet_boxes_.push_back(&box);
  box.id = name_from("id");
  box.classes = classes_in(name_from("class"));
  add_contents(box, element);
  return box;
}

void View::add_contents(Box& box, const markup::Node& element) {
  // White space in a table would be a third of all boxes, so it gets none unless styles make it
  // count.
  const bool skips_space = is_grid(element.name);
  std::size_t elements = 0, texts = 0;
  for (const auto* node = element.first_child; node != nullptr; node = node->next_sibling)
    ++(node->kind == Kind::element ? elements : texts);
  box.children.reserve(elements);
  box.contents.reserve(elements + (skips_space ? 0 : texts));
  for (const auto* node = element.first_child; node != nullptr; node = node->next_sibling) {
    if (node->kind == Kind::comment) {
      comments_.push_back(node->text);
    } else if (node->kind == Kind::element) {
      Box& child = add_element(*node);
      child.parent = &box;
      child.index = box.children.size();
      box.children.push_back(&child);
      box.contents.push_back(&child);
    } else {
      box.has_text = true;
      const bool is_space_alone = is_white_space(*node);
      if (is_space_alone && skips_space) continue;
      Box& text = *box.contents.emplace_back(&boxes_.emplace_back());
      text.node = node;
      text.text = node->text;
      text.is_white_space = is_space_alone;
    }
  }
  if (box.children.size() > 1) count_by_type(box.contents);
  // To a selector it is empty (HTML 4.12.3).
  if (element.name == "template" && element.space == markup::Namespace::html) {
    box.children.clear();
    box.has_text = false;
  }
}

void View::read_sheet(const Box& box) {
  for (const Box* outer = box.outer(); outer != nullptr; outer = outer->outer()) {
    if (outer->name == "template" && outer->node->space == markup::Namespace::html) return;
  }
  const bool is_html = box.node->space == markup::Namespace::html;
  if (box.name == "meta" && iequals(box.attribute("name").value_or(""), "color-scheme")) {
    const std::string schemes = to_lower(box.attribute("content").value_or(""));
    if (contains(schemes, "dark") && !contains(schemes, "light"))
      css::add_rules(sheet_, ":where(html){color-scheme:dark}");
  }
  sheet_.has_wide_filters |=
      box.name == "filter" && std::ranges::any_of(box.attributes, [](const markup::Attribute& one) {
        return is_one_of(one.name, "x y width height filterunits href xlink:href");
      });
  const bool linked = is_html && box.name == "link" &&
                      contains(to_lower(box.attribute("rel").value_or("")), "stylesheet");
  const bool is_style = box.name == "style" && box.node->space != markup::Namespace::math;
  const std::string_view type = is_style ? box.attribute("type").value_or("") : "";
  if (linked || (is_style && (type.empty() || iequals(type, "text/css")))) {
    css::Applies applies =
        css::media_applies(sheet_, sheet_.tokens.tokenize(box.attribute("media").value_or("")));
    // Of several sheets with titles, a browser picks one set.
    if (box.attribute("title") && !sheet_.rules.empty() && applies.answer != css::Answer::no)
      applies = {css::Answer::perhaps, std::hash<const void*>()(box.node)};
    if (linked) {
      css::add_linked_rules(sheet_, box.attribute("href").value_or(""), applies);
    } else {
      css::add_rules(sheet_, sheet_in(box), applies);
    }
  }
}

const css::Declarations* View::parsed(std::string_view declarations) {
  if (declarations.empty()) return nullptr;
  auto known = declarations_.find(declarations);
  if (known == declarations_.end())
    known = declarations_
                .emplace(sheet_.tokens.keep(declarations),
                         css::parse_declarations(declarations, sheet_.tokens))
                .first;
  return &known->second;
}

// In quirks mode a table takes the body's colour, not its parent's (Quirks Mode 3.13).
std::string View::quirk_of(const Box& box) const {
  if (!sheet_.quirks || box.name != "table") return "";
  const auto body = std::ranges::find(root().contents, "body", &Box::name);
  const css::Color color = body == root().contents.end() || (*body)->style == nullptr
                               ? css::kBlack
                               : (*body)->style->color;
  return fmt::format("color:color(srgb {} {} {}/{});", color.red, color.green, color.blue,
                     color.alpha);
}

void View::style(Box& box, const css::Style& parent, Opened& opened) {
  std::vector<css::Match> authored = rules_->find(box, opened.authored, budget_);
  guesses_.decide(authored, sheet_, box.node, container_for(box, authored));
  std::vector<markup::Attribute> kept;
  const std::optional<css::Element> foreign = as_foreign(box, kept);
  const css::Element& plain = foreign ? *foreign : box;
  std::string hints = presentational_hints(plain);
  hints.insert(0, quirk_of(box) + direction_of(box));
  const auto [own, sources] = styles_.of_element(
      box.name,
      {default_rules(sheet_.quirks).find(plain, opened.defaults, budget_), parsed(hints),
       std::move(authored), parsed(box.attribute("style").value_or(""))},
      parent);
  box.style = &styles_.used(own);
  box.sources = &sources;
  skips_content_ |= own.skips_content;
  settle(box);
  if (box.layout() == css::Layout::none) return;

  style_contents(box, own, opened);
  for (const Pseudo pseudo : {Pseudo::before, Pseudo::after}) {
    if (sources.style(pseudo) && !box.is_replaced && box.name != "br")
      add_generated(box, sources, pseudo, own);
  }
  add_doubts_about_contents(box);
}

void View::style_contents(Box& box, const css::Style& own, Opened& opened) {
  const std::pair opened_above(opened.defaults.size(), opened.authored.size());
  default_rules(sheet_.quirks).open(box, opened.defaults, budget_);
  rules_->open(box, opened.authored, budget_);
  const bool collapsed = box.name == "details" && !open_details_.contains(box.node);
  const bool is_skipped =
      own.skips_content && !box.is_inline() && box.layout() < css::Layout::table;
  for (Box* child : box.contents) {
    child->hidden = is_skipped ? Verdict{"its content is skipped"} : why_never_drawn(box, *child);
    if (collapsed && (child->name != "summary" || child->index_of_type > 0))
      child->hidden = {"collapsed details", !own.doubt.reason.empty()};
    if (child->hidden) continue;
    if (child->is_text()) {
      style_text(*child, box);
    } else {
      style(*child, own, opened);
    }
  }
  opened.defaults.resize(opened_above.first);
  opened.authored.resize(opened_above.second);
  if (!is_skipped && !box.is_replaced && is_grid(box.name) && !is_plain_table_part(box))
    restore_spaces(box);
}

void View::restore_spaces(Box& box) {
  const std::vector<Box*> others = std::exchange(box.contents, {});
  auto other = others.begin();
  for (const auto* node = box.node->first_child; node != nullptr; node = node->next_sibling) {
    if (is_white_space(*node)) {
      box.contents.push_back(
          &boxes_.emplace_back(Box{.node = node, .text = node->text, .style = box.style}));
    } else if (node->kind != Kind::comment) {
      box.contents.push_back(*other++);
    }
  }
}

void View::add_generated(Box& box, const css::Sources& sources, Pseudo pseudo,
                         const css::Style& parent) {
  const css::Style& own = styles_.used(styles_.of_generated(sources, pseudo, parent));
  if (!own.content) return;
  budget_.spend(own.content->size());
  Box& generated = boxes_.emplace_back(Box{{.name = "::", .parent = &box}, box.node});
  generated.style = &own;
  skips_content_ |= own.skips_content;
  settle(generated);
  if (generated.hidden) return;
  if (own.content_image && !own.content->empty())
    generated.doubt.add("generated text", css::kResizes);
  if (!generated.is_replaced && !own.skips_content) {
    generated.contents = {&boxes_.emplace_back(Box{.node = box.node, .text = *own.content})};
    style_text(*generated.contents[0], generated);
  }
  box.contents.insert(pseudo == Pseudo::before ? box.contents.begin() : box.contents.end(),
                      &generated);
}

std::string text_within(const Box& box) {
  std::string text(box.text);
  for (const Box* child : box.contents) text += text_within(*child);
  return text;
}

}  // namespace postern::mime
