#include "mime/html/page.hpp"

#include <fmt/format.h>

#include <map>
#include <span>

#include "mime/css/conditions.hpp"
#include "mime/css/properties.hpp"
#include "mime/html/defaults.hpp"
#include "mime/html/layout.hpp"
#include "mime/html/sight.hpp"

namespace postern::mime {
namespace {

using css::Layout;
using css::Pseudo;

template <typename Item>
std::span<const Item* const> items(const GumboVector& vector) {
  return {reinterpret_cast<const Item* const*>(vector.data), vector.length};
}

std::string name_in_tag(const GumboStringPiece& piece) {
  std::string_view tag(piece.data, piece.length);
  tag.remove_prefix(std::min(tag.size(), tag.find_first_not_of("</>")));
  return to_lower(tag.substr(0, tag.find_first_of(" \t\r\n\f/>")));
}

std::vector<std::string> classes_in(std::string list) {
  std::ranges::replace_if(list, is_space, ' ');
  const auto words = split(list, ' ');
  std::set<std::string> unique(words.begin(), words.end());
  unique.erase("");
  return {unique.begin(), unique.end()};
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

// What a column does to its cells is not worked out.
bool may_hide_cells(const Box& box) {
  constexpr double kDark = 0.3;
  const css::Style* style = box.style;
  if (style == nullptr || box.is_text() || style->display.layout != Layout::column) return false;
  return !style->visible || !style->gradient.empty() ||
         css::luminance(css::over(style->background, css::kWhite)) < kDark ||
         std::ranges::any_of(box.contents, [](const Box* inner) { return may_hide_cells(*inner); });
}

void restyle_first(css::Style& style, const css::Style& first) {
  const bool recoloured = first.color != style.color || first.fill != style.fill;
  if (first.font_size < style.font_size / 2 || first.opacity < 1 || !first.visible ||
      first.background.alpha > 0 || !first.gradient.empty() || !css::doubt_about(first).empty() ||
      (recoloured && style.first_color)) {
    style.doubt = "a style for its first line or letter";
  }
  if (recoloured) style.first_color = first.fill.value_or(first.color);
}

}  // namespace

Page::Page(std::string_view html)
    : parsed_(html),
      budget_(html.size()),
      sheet_{.quirks = parsed_.quirks()},
      cascade_(sheet_, budget_) {
  for (const GumboNode* node : items<GumboNode>(parsed_.document().v.document.children)) {
    if (node->type == GUMBO_NODE_COMMENT) comments_.emplace_back(node->v.text.text);
  }
  Box& top = add_element(parsed_.root(), 0);
  read_sheets(top);
  rules_.emplace(sheet_);
  css::RuleIndex::Opened opened;
  style(top, {}, opened);
  if (!top.hidden.empty()) return;
  lay_out_page(top);
  judge_words(top, budget_);
}

Box& Page::add_element(const GumboNode& node, int depth) {
  if (depth > kMaxHtmlDepth) refuse_depth();
  const GumboElement& element = node.v.element;
  Box& box = boxes_.emplace_back();
  box.name = gumbo_normalized_tagname(element.tag);
  if (element.tag == GUMBO_TAG_UNKNOWN) {
    box.name = name_in_tag(element.original_tag);
    const std::string closed_by = name_in_tag(element.original_end_tag);
    box.misparsed = !closed_by.empty() && closed_by != box.name;
    if (box.name.empty()) box.name = "?";
  }
  for (const GumboAttribute* attribute : items<GumboAttribute>(element.attributes)) {
    box.attributes.emplace_back(attribute->name, attribute->value);
  }
  const auto name_from = [&](std::string_view attribute) {
    const std::string_view value = box.attribute(attribute).value_or("");
    return sheet_.quirks ? to_lower(value) : std::string(value);
  };
  box.id = name_from("id");
  if (box.attribute("class")) box.classes = classes_in(name_from("class"));
  add_contents(box, element.children, depth + 1);
  return box;
}

void Page::add_contents(Box& box, const GumboVector& nodes, int depth) {
  std::map<std::string_view, std::size_t> counts;
  for (const GumboNode* node : items<GumboNode>(nodes)) {
    if (node->type == GUMBO_NODE_COMMENT) {
      comments_.emplace_back(node->v.text.text);
    } else if (node->type == GUMBO_NODE_ELEMENT || node->type == GUMBO_NODE_TEMPLATE) {
      Box& child = add_element(*node, depth);
      child.parent = &box;
      child.index = box.children.size();
      child.index_of_type = counts[child.name]++;
      box.children.push_back(&child);
      box.contents.push_back(&child);
    } else {
      box.has_text = true;
      box.contents.push_back(&boxes_.emplace_back(Box{.text = node->v.text.text}));
    }
  }
  for (Box* child : box.contents) child->count_of_type = counts[child->name];
}

void Page::read_sheets(const Box& box) {
  if (box.name == "template") return;
  if (box.name == "meta" && iequals(box.attribute("name").value_or(""), "color-scheme")) {
    const std::string schemes = to_lower(box.attribute("content").value_or(""));
    if (contains(schemes, "dark") && !contains(schemes, "light"))
      css::add_rules(sheet_, ":where(html){color-scheme:dark}");
  }
  const bool linked =
      box.name == "link" && contains(to_lower(box.attribute("rel").value_or("")), "stylesheet");
  const std::string_view type = box.attribute("type").value_or("");
  if (linked || (box.name == "style" && (type.empty() || iequals(type, "text/css")))) {
    css::Answer applies = css::media_applies(css::tokenize(box.attribute("media").value_or("")));
    // Of several sheets with titles, a browser picks one set.
    if (box.attribute("title") && !sheet_.rules.empty())
      applies = css::both(applies, css::Answer::perhaps);
    if (linked) {
      css::add_linked_rules(sheet_, box.attribute("href").value_or(""), applies);
    } else {
      css::add_rules(sheet_, text_within(box), applies);
    }
  }
  for (const Box* child : box.contents) read_sheets(*child);
}

const css::Declarations* Page::parsed(std::string_view declarations) {
  if (declarations.empty()) return nullptr;
  const auto [entry, is_new] = declarations_.try_emplace(std::string(declarations));
  if (is_new) entry->second = css::parse_declarations(declarations);
  return &entry->second;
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

void Page::style(Box& box, const css::Style& parent, css::RuleIndex::Opened& opened) {
  const css::Sources sources{default_rules(sheet_.quirks).find(box, {}, budget_),
                             parsed(quirk_of(box) + presentational_hints(box)),
                             rules_->find(box, opened, budget_),
                             parsed(box.attribute("style").value_or(""))};
  css::Style& own = styles_.emplace_back(cascade_.compute(sources, Pseudo::none, parent));
  for (const Pseudo pseudo : {Pseudo::first_line, Pseudo::first_letter}) {
    if (sources.style(pseudo)) restyle_first(own, cascade_.compute(sources, pseudo, own));
  }
  if (sources.style(Pseudo::details_content) && box.name == "details")
    own.doubt = "a style for its details";
  // They fill the pane in quirks mode only if nothing says otherwise (Quirks Mode 3.6).
  if (sheet_.quirks && is_one_of(box.name, "html body") && (own.height || own.max_height))
    own.min_height.reset();
  box.style = &own;
  box.declarations = css::authored_declarations(sources);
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

void Page::style_contents(Box& box, css::RuleIndex::Opened& opened) {
  const std::size_t opened_above = opened.size();
  rules_->open(box, opened, budget_);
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
    // A browser ignores the end tag at which gumbo closed it, and keeps what follows inside.
    const bool has_effect = !child->declarations.empty() || !child->hidden.empty();
    if (child->misparsed && has_effect) hidden = "a misplaced end tag";
  }
  opened.resize(opened_above);
}

void Page::add_generated(Box& box, const css::Sources& sources, Pseudo pseudo) {
  const css::Style& own = styles_.emplace_back(cascade_.compute(sources, pseudo, *box.style));
  if (!own.content || !why_not_drawn(own).empty()) return;
  budget_.spend(own.content->size());
  Box& text = boxes_.emplace_back(Box{.text = *own.content, .style = &own});
  Box& generated = boxes_.emplace_back(Box{{.name = "::"}, {&text}});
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
