#include "mime/html/page.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "mime/css/conditions.hpp"
#include "mime/css/properties.hpp"
#include "mime/html/defaults.hpp"
#include "mime/html/layout.hpp"
#include "mime/html/sight.hpp"

namespace postern::mime {
namespace {

using css::Layout;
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
  std::map<std::string_view, std::size_t> counts;
  for (Box* box : siblings) {
    if (!box->is_text()) box->index_of_type = counts[box->name]++;
  }
  for (Box* box : siblings) {
    if (!box->is_text()) box->count_of_type = counts[box->name];
  }
}

std::string_view why_not_drawn(const css::Style& style) {
  if (style.display.layout == Layout::none) return "display: none";
  if (style.display.layout == Layout::column) return "a table column";
  const bool is_row =
      style.display.layout == Layout::row || style.display.layout == Layout::row_group;
  if (is_row && !style.visible)
    return "visibility: hidden";  // `collapse` takes visible cells with it
  return css::doubt_about(style);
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
  return box.layout() >= Layout::table && box.layout() < Layout::cell &&
         std::ranges::all_of(
             box.contents,
             [&](const Box* child) {
               return !child->hidden.empty() || child->layout() > box.layout();
             });
}

// What a column does to its cells is not worked out.
bool may_hide_cells(const Box& box) {
  constexpr double kDark = 0.3;
  const css::Style* style = box.style;
  if (style == nullptr || box.is_text() || style->display.layout != Layout::column) return false;
  return !style->visible || !style->gradient.empty() ||
         css::luminance(css::over(style->background, css::kWhite)) < kDark ||
         std::ranges::any_of(box.contents, [](const Box* inner) { return may_hide_cells(*inner); });
}

}  // namespace

Page::Page(std::string_view html)
    : document_(html),
      budget_(html.size()),
      sheet_{.quirks = document_.quirks()},
      styles_(sheet_, budget_) {
  for (const auto* node = document_.top().first_child; node != nullptr; node = node->next_sibling) {
    if (node->kind == Kind::comment) comments_.push_back(node->text);
  }
  Box& top = add_element(document_.root());
  read_sheets(top);
  rules_.emplace(sheet_);
  Opened opened;
  style(top, {}, opened);
  if (!top.hidden.empty()) return;
  lay_out_page(top);
  judge_words(top, budget_);
}

Box& Page::add_element(const markup::Node& element) {
  Box& box = boxes_.emplace_back();
  box.node = &element;
  box.name = element.name;
  box.attributes = element.attributes;
  const auto name_from = [&](std::string_view attribute) {
    const std::string_view value = box.attribute(attribute).value_or("");
    return sheet_.quirks ? sheet_.tokens.keep_in_lower_case(value) : value;
  };
  box.id = name_from("id");
  box.classes = classes_in(name_from("class"));
  add_contents(box, element);
  return box;
}

void Page::add_contents(Box& box, const markup::Node& element) {
  // White space in a table would be a third of all boxes, so it gets none unless styles make it
  // count.
  const bool skips_space = is_grid(element.name);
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
      text.text = node->text;
      text.is_white_space = is_space_alone;
    }
  }
  if (box.children.size() > 1) count_by_type(box.contents);
}

void Page::read_sheets(const Box& box) {
  if (box.is_text()) return;
  const bool is_html = box.node->space == markup::Namespace::html;
  if (is_html && box.name == "template") return;
  if (box.name == "meta" && iequals(box.attribute("name").value_or(""), "color-scheme")) {
    const std::string schemes = to_lower(box.attribute("content").value_or(""));
    if (contains(schemes, "dark") && !contains(schemes, "light"))
      css::add_rules(sheet_, ":where(html){color-scheme:dark}");
  }
  const bool linked = is_html && box.name == "link" &&
                      contains(to_lower(box.attribute("rel").value_or("")), "stylesheet");
  const bool is_style = box.name == "style" && box.node->space != markup::Namespace::math;
  const std::string_view type = is_style ? box.attribute("type").value_or("") : "";
  if (linked || (is_style && (type.empty() || iequals(type, "text/css")))) {
    css::Answer applies =
        css::media_applies(sheet_.tokens.tokenize(box.attribute("media").value_or("")));
    // Of several sheets with titles, a browser picks one set.
    if (box.attribute("title") && !sheet_.rules.empty())
      applies = css::both(applies, css::Answer::perhaps);
    if (linked) {
      css::add_linked_rules(sheet_, box.attribute("href").value_or(""), applies);
    } else {
      css::add_rules(sheet_, sheet_in(box), applies);
    }
  }
  for (const Box* child : box.contents) read_sheets(*child);
}

const css::Declarations* Page::parsed(std::string_view declarations) {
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
std::string Page::quirk_of(const Box& box) const {
  if (!sheet_.quirks || box.name != "table") return "";
  const auto body = std::ranges::find(root().contents, "body", &Box::name);
  const css::Color color = body == root().contents.end() || (*body)->style == nullptr
                               ? css::kBlack
                               : (*body)->style->color;
  return fmt::format("color:color(srgb {} {} {}/{});", color.red, color.green, color.blue,
                     color.alpha);
}

void Page::style(Box& box, const css::Style& parent, Opened& opened) {
  const auto [own, sources] = styles_.of_element(
      box.name,
      {default_rules(sheet_.quirks).find(box, opened.defaults, budget_),
       parsed(quirk_of(box) + presentational_hints(box)),
       rules_->find(box, opened.authored, budget_), parsed(box.attribute("style").value_or(""))},
      parent);
  box.style = &own;
  box.sources = &sources;
  box.hidden = why_not_drawn(own);
  if (!box.hidden.empty() && own.display.layout != Layout::column) return;

  style_contents(box, opened);
  for (const Pseudo pseudo : {Pseudo::before, Pseudo::after}) {
    if (sources.style(pseudo) && !box.is_replaced()) add_generated(box, sources, pseudo);
  }
  if (std::ranges::any_of(box.contents, [](const Box* child) { return may_hide_cells(*child); })) {
    box.hidden = "a style for a table column";
  }
}

void Page::style_contents(Box& box, Opened& opened) {
  const std::pair opened_above(opened.defaults.size(), opened.authored.size());
  default_rules(sheet_.quirks).open(box, opened.defaults, budget_);
  rules_->open(box, opened.authored, budget_);
  std::string_view hidden = why_never_drawn(box);
  if (box.style->skips_content) hidden = "its content is skipped or replaced";
  const bool collapsed = box.name == "details" && !box.attribute("open");
  for (Box* child : box.contents) {
    child->hidden = hidden;
    if (collapsed && (child->name != "summary" || child->index_of_type > 0))
      child->hidden = "collapsed details";
    if (!child->hidden.empty()) continue;
    if (child->is_text()) {
      child->style = box.style;
      continue;
    }
    style(*child, *box.style, opened);
  }
  opened.defaults.resize(opened_above.first);
  opened.authored.resize(opened_above.second);
  if (hidden.empty() && is_grid(box.name) && !is_plain_table_part(box)) restore_spaces(box);
}

void Page::restore_spaces(Box& box) {
  const std::vector<Box*> others = std::exchange(box.contents, {});
  auto other = others.begin();
  for (const auto* node = box.node->first_child; node != nullptr; node = node->next_sibling) {
    if (is_white_space(*node)) {
      box.contents.push_back(&boxes_.emplace_back(Box{.text = node->text, .style = box.style}));
    } else if (node->kind != Kind::comment) {
      box.contents.push_back(*other++);
    }
  }
}

void Page::add_generated(Box& box, const css::Sources& sources, Pseudo pseudo) {
  const css::Style& own = styles_.of_generated(sources, pseudo, *box.style);
  if (!own.content || !why_not_drawn(own).empty()) return;
  budget_.spend(own.content->size());
  Box& text = boxes_.emplace_back(Box{.text = *own.content, .style = &own});
  Box& generated = boxes_.emplace_back(Box{{.name = "::"}});
  generated.contents = {&text};
  generated.style = &own;
  box.contents.insert(pseudo == Pseudo::before ? box.contents.begin() : box.contents.end(),
                      &generated);
}

std::string text_within(const Box& box) {
  std::string text(box.text);
  for (const Box* child : box.contents) text += text_within(*child);
  return text;
}

}  // namespace postern::mime
