#include "mime/html/page.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <map>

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
    : document_(html),
      budget_(html.size()),
      sheet_{.quirks = document_.quirks()},
      cascade_(sheet_, budget_) {
  for (const auto* node = document_.top().first_child; node != nullptr; node = node->next_sibling) {
    if (node->kind == Kind::comment) comments_.push_back(node->text);
  }
  Box& top = add_element(document_.root());
  read_sheets(top);
  rules_.emplace(sheet_);
  css::RuleIndex::Opened opened;
  style(top, {}, opened);
  if (!top.hidden.empty()) return;
  lay_out_page(top);
  judge_words(top, budget_);
}

Box& Page::add_element(const markup::Node& element) {
  Box& box = boxes_.emplace_back();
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
  std::map<std::string_view, std::size_t> counts;
  for (const auto* node = element.first_child; node != nullptr; node = node->next_sibling) {
    if (node->kind == Kind::comment) {
      comments_.push_back(node->text);
    } else if (node->kind == Kind::element) {
      Box& child = add_element(*node);
      child.parent = &box;
      child.index = box.children.size();
      child.index_of_type = counts[child.name]++;
      box.children.push_back(&child);
      box.contents.push_back(&child);
    } else {
      box.has_text = true;
      box.contents.emplace_back(&boxes_.emplace_back())->text = node->text;
    }
  }
  for (Box* child : box.contents) {
    if (!child->is_text()) child->count_of_type = counts[child->name];
  }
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
    css::Answer applies =
        css::media_applies(sheet_.tokens.tokenize(box.attribute("media").value_or("")));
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

std::size_t Page::Hash::operator()(const Situation& situation) const {
  const css::Sources& sources = situation.sources;
  std::size_t hash =
      boost::hash_value(std::tuple(situation.parent, sources.hints, sources.inline_style));
  boost::hash_combine(hash, situation.name);
  for (const auto* matches : {&sources.defaults, &sources.authored}) {
    for (const css::Match& match : *matches) boost::hash_combine(hash, match.selector);
  }
  return hash;
}

css::Style Page::style_in(const Situation& situation) {
  const auto& [parent, name, sources] = situation;
  css::Style own = cascade_.compute(sources, Pseudo::none, *parent);
  for (const Pseudo pseudo : {Pseudo::first_line, Pseudo::first_letter}) {
    if (sources.style(pseudo)) restyle_first(own, cascade_.compute(sources, pseudo, own));
  }
  if (sources.style(Pseudo::details_content) && name == "details")
    own.doubt = "a style for its details";
  // They fill the pane in quirks mode only if nothing says otherwise (Quirks Mode 3.6).
  if (sheet_.quirks && is_one_of(name, "html body") && (own.height || own.max_height))
    own.min_height.reset();
  return own;
}

void Page::style(Box& box, const css::Style& parent, css::RuleIndex::Opened& opened) {
  Situation situation{
      &parent,
      box.name,
      {default_rules(sheet_.quirks).find(box, {}, budget_),
       parsed(quirk_of(box) + presentational_hints(box)), rules_->find(box, opened, budget_),
       parsed(box.attribute("style").value_or(""))}};
  auto known = styles_.find(situation);
  if (known == styles_.end()) {
    css::Style computed = style_in(situation);
    known = styles_.emplace(std::move(situation), std::move(computed)).first;
  }
  const css::Sources& sources = known->first.sources;
  const css::Style& own = known->second;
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
  }
  opened.resize(opened_above);
}

void Page::add_generated(Box& box, const css::Sources& sources, Pseudo pseudo) {
  const css::Style& own =
      generated_styles_.emplace_back(cascade_.compute(sources, pseudo, *box.style));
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
