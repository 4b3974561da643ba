#include "mime/html/elements.hpp"

namespace postern::mime {
namespace {

struct Unknown {
  WordList names;
  css::Doubt doubt;
};

constexpr double kThinBorder = 3;

constexpr WordList kNoContent = "style script template title noembed noframes";
constexpr WordList kMathTokens = "mi mn mo ms mtext";

constexpr auto kUnknownElements = std::to_array<Unknown>({
    {"marquee", {"text that is moved", css::kResizes}},
    {"object canvas", {"fallback content", css::kResizes | css::kPaints}},
    {"option optgroup", {"a form control", css::kResizes}},
    {"frameset frame", {"frames", css::kResizes}},
    {kNoContent, {"not content", css::kResizes}},  // if a style shows it
});

bool is_math(const Box& box) {
  return box.node != nullptr && box.node->space == markup::Namespace::math;
}

// Whether the box around it, or any inline box around that, passes the test.
bool is_on_a_line_of(const Box& box, bool (*test)(const Box&)) {
  for (const Box* outer = box.outer(); outer != nullptr; outer = outer->outer()) {
    if (test(*outer)) return true;
    if (!outer->is_inline()) break;
  }
  return false;
}

// It keeps its blocks and its breaks on its line (CSS Ruby 1, 2.2).
bool is_ruby(const Box& box) {
  return box.role() == css::Role::ruby || box.role() == css::Role::annotation;
}

bool may_keep_blocks_on_its_line(const Box& box) {
  return is_ruby(box) || (box.is_inline() && box.doubt.may(css::kResizes));
}

bool is_shadow_host(const Box& box) {
  return std::ranges::any_of(box.children, [](const css::Element* child) {
    return child->name == "template" && child->attribute("shadowrootmode").has_value();
  });
}

}  // namespace

bool is_replaced(std::string_view name) {
  return is_one_of(name, "img svg video audio iframe embed input select textarea meter progress");
}

css::Doubt doubt_about(const Box& element) {
  for (const auto& [names, doubt] : kUnknownElements) {
    if (is_one_of(element.name, names)) return doubt;
  }
  // Its own style sheets may put anything anywhere.
  if (is_shadow_host(element)) {
    const bool is_empty = std::ranges::all_of(element.contents, [](const Box* child) {
      return child->name != "template" || std::ranges::all_of(child->contents, &Box::is_text);
    });
    return {"a shadow tree",
            is_empty ? css::kResizes : css::Reach{css::kResizes | css::kPaints | css::kMoves}};
  }
  if (is_math(element) && !is_one_of(element.name, kMathTokens) &&
      !is_one_of(element.name, "math mrow semantics mphantom"))
    return {"a formula", css::kResizes};
  if (is_math(element) && (element.attribute("style") || element.attribute("class") ||
                           element.attribute("scriptlevel") || element.attribute("lspace") ||
                           element.attribute("rspace")))
    return {"a formula", css::kResizes};
  // Which sides it has then, and how thick they are, depends on the order of the attributes.
  if (element.name == "table" && element.attribute("frame") &&
      number_or(trim(element.attribute("border").value_or("")), 0.0) > kThinBorder)
    return {"a thick frame on some sides", css::kResizes | css::kPaints};
  if (element.contents.empty() && element.attribute("contenteditable"))
    return {"an empty field, which has a line", css::kResizes};
  // Only the options of a plain menu are out of the page's reach.
  if (element.name == "select" &&
      (element.attribute("size").value_or("1") != "1" || element.attribute("multiple") ||
       !element.style->doubt.reason.empty()))
    return {"a list of options", css::kPaints | css::kMoves};
  if (element.name == "details" && element.layout() <= css::Layout::text)
    return {"details on a line, which hold blocks", css::kResizes | css::kPulls};
  if (element.name == "details" &&
      std::ranges::count(element.children, "summary", &css::Element::name) == 0)
    return {"details with the browser's own summary", css::kResizes};
  return {};
}

Box* legend_of(const Box& container) {
  if (container.name != "fieldset") return nullptr;
  const auto found = std::ranges::find_if(container.laid_out(), [](const Box* child) {
    return child->name == "legend" && child->is_in_flow() && !child->style->floats;
  });
  return found == container.laid_out().end() ? nullptr : *found;
}

css::Doubt doubt_about_place(const Box& element) {
  const bool is_block = !element.style->display.on_a_line;
  if ((is_block && element.name == "embed") ||
      ((is_block || element.style->floats) &&
       is_on_a_line_of(element, may_keep_blocks_on_its_line)) ||
      (element.name == "br" && is_on_a_line_of(element, is_ruby)))
    return {"a block that may be none", css::kResizes | css::kPulls};
  return {};
}

Verdict why_never_drawn(const Box& element, const Box& child) {
  const std::string_view name = element.name;
  if (is_one_of(name, kNoContent)) return {"not content"};
  if (is_one_of(name, "select textarea")) return doubtful("a form control");
  if (name == "svg") return doubtful("text in SVG, which most clients do not draw");
  if (element.is_replaced || name == "frameset") return {"fallback content"};
  if (is_math(element) && !is_one_of(name, kMathTokens) && !is_math(child))
    return {"text outside a formula's tokens"};
  return {};
}

}  // namespace postern::mime
