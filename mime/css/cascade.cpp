#include "mime/css/cascade.hpp"

#include "mime/css/animation.hpp"
#include "mime/css/variables.hpp"

namespace postern::css {
namespace {

using List = std::vector<const Declaration*>;

constexpr std::size_t kStepsForADeclaration = 4;
constexpr std::size_t kUsualDeclarations = 32;

// 6.4.3: a layer's own rules come after those of the layers inside it.
bool is_earlier(const LayerPath& a, const LayerPath& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a != a.end() && (in_b == b.end() || *in_a < *in_b);
}

void append(const Declarations* declarations, bool important, List& into) {
  if (declarations == nullptr) return;
  for (const Declaration& one : *declarations) {
    if (one.important == important) into.push_back(&one);
  }
}

bool has_important(const Match& match) {
  return std::ranges::any_of(match.rule->declarations, &Declaration::important);
}

// 6.1. Among important declarations the order of layers is reversed.
void append(const std::vector<Match>& all, Pseudo pseudo, bool important, List& into) {
  std::vector<Match> matches;
  matches.reserve(all.size());
  std::ranges::copy_if(all, std::back_inserter(matches), [&](const Match& match) {
    return match.selector->pseudo == pseudo && match.answer == Answer::yes &&
           (!important || has_important(match));
  });
  std::ranges::sort(matches, [&](const Match& a, const Match& b) {
    if (a.rule->layer != b.rule->layer)
      return is_earlier(a.rule->layer, b.rule->layer) != important;
    return std::tie(a.selector->specificity, a.rule) < std::tie(b.selector->specificity, b.rule);
  });
  for (const Match& match : matches) append(&match.rule->declarations, important, into);
}

void append_authored(const Sources& sources, Pseudo pseudo, List& into) {
  for (const bool important : {false, true}) {
    append(sources.authored, pseudo, important, into);
    if (pseudo == Pseudo::none) append(sources.inline_style, important, into);
  }
}

bool is_animation(std::string_view name) {
  return name.starts_with("animation") || name.starts_with("-webkit-animation");
}

bool bears_on_visibility(const Declaration& declaration) {
  const std::string_view name = declaration.name;
  return declaration.property != nullptr || name.starts_with("--") || is_animation(name);
}

bool mentions_any(Tokens tokens, const std::set<std::string, std::less<>>& names) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return names.contains(token.text) || mentions_any(token.children, names);
  });
}

Style unset_below(const InheritedStyle& parent) {
  return {parent};
}

// CSS Display 3, 2.7
void blockify(Style& style, const Style& parent, bool is_root) {
  const bool item =
      is_root || parent.display.layout == Layout::flex || parent.display.layout == Layout::grid;
  Layout& layout = style.display.layout;
  if ((!item && !style.floats && !style.is_out_of_flow()) || layout <= Layout::contents) return;
  if (layout == Layout::text || layout > Layout::table) layout = Layout::block;
  style.display.on_a_line = style.floats.has_value();
}

}  // namespace

struct Cascade::Ordered {
  List declarations;
  std::size_t defaults = 0;  // how many of them are the browser's
};

bool Sources::style(Pseudo pseudo) const {
  return std::ranges::any_of(authored,
                             [&](const Match& match) { return match.selector->pseudo == pseudo; });
}

std::vector<const Declaration*> authored_declarations(const Sources& sources) {
  List list;
  append_authored(sources, Pseudo::none, list);
  return list;
}

Cascade::Ordered Cascade::order(const Sources& sources, Pseudo pseudo) {
  Ordered ordered;
  ordered.declarations.reserve(kUsualDeclarations);
  append(sources.defaults, pseudo, false, ordered.declarations);
  ordered.defaults = ordered.declarations.size();
  if (pseudo == Pseudo::none) append(sources.hints, false, ordered.declarations);
  append_authored(sources, pseudo, ordered.declarations);
  append(sources.defaults, pseudo, true, ordered.declarations);
  for (const Declaration* one : ordered.declarations)
    budget_.spend(kStepsForADeclaration + one->value.size());
  return ordered;
}

// Each valid declaration overwrites those before it, so an invalid one falls back as it should.
void Cascade::apply(const Ordered& ordered, bool early, const Style& parent, Style& style) {
  const Style& basis = early ? parent : style;
  Context context{{basis.font_size, root_font_size_.value_or(kDefaultFontSize)},
                  basis.color,
                  &sheet_.embedded_fonts,
                  early};
  context.units.dark = style.dark_scheme;
  for (const Declaration* declaration : ordered.declarations) {
    const Property* property = declaration->property;
    if (property == nullptr || property->pass == (early ? Pass::late : Pass::early)) continue;
    context.units.quirks = sheet_.quirks && property->quirky;
    // The late pass leaves alone what the early one has settled.
    const auto settled = std::pair(style.font_size, style.color);
    if (declaration->value.size() == 1 && declaration->value[0].is("revert")) {
      property->copy(reverted(ordered, parent), style);
    } else {
      apply_one(*declaration, *property, context, parent, style);
    }
    if (!early) std::tie(style.font_size, style.color) = settled;
  }
}

Style Cascade::reverted(const Ordered& ordered, const Style& parent) {
  Style plain = unset_below(parent);
  const auto first = ordered.declarations.begin();
  const Ordered defaults{{first, first + static_cast<long>(ordered.defaults)}};
  for (const bool early : {true, false}) apply(defaults, early, parent, plain);
  return plain;
}

void Cascade::apply_one(const Declaration& declaration, const Property& property,
                        const Context& context, const Style& parent, Style& style) {
  Substituted substituted;
  if (declaration.has_variables) {
    substituted = substitute(declaration.value, style.variables.get(), sheet_.tokens, budget_);
    if (mentions_any(declaration.value, sheet_.registered_variables))
      style.doubt = "a registered custom property";
  }
  const Tokens value = substituted ? Tokens(*substituted) : declaration.value;
  const bool is_wide =
      value.size() == 1 && value[0].is_any("inherit initial unset revert revert-layer");
  const std::string word = is_wide ? value[0].keyword() : "";
  if (word == "inherit" || word == "initial") {
    property.copy(word == "inherit" ? parent : Style{}, style);
  } else if (word == "unset" || (declaration.has_variables && !substituted)) {
    property.copy(unset_below(parent), style);
  } else if (!property.read(value, context, style)) {
    if (declaration.has_variables) property.copy(unset_below(parent), style);
    if (word.starts_with("revert") || may_be_valid(value))
      style.doubt = "a value that is not worked out";
  }
}

Style Cascade::compute(const Sources& sources, Pseudo pseudo, const Style& parent) {
  const Ordered ordered = order(sources, pseudo);
  Style style = unset_below(parent);
  style.variables =
      compute_variables(ordered.declarations, parent.variables, sheet_.tokens, budget_);
  // In light mode, only a scheme that offers nothing else is dark (CSS Color Adjustment 1, 2.1).
  for (const Declaration* declaration : ordered.declarations) {
    if (declaration->name != "color-scheme") continue;
    const auto has = [&](std::string_view word) {
      return std::ranges::any_of(declaration->value, [&](const Token& t) { return t.is(word); });
    };
    style.dark_scheme = has("dark") && !has("light");
  }
  apply(ordered, true, parent, style);
  const bool is_root = !root_font_size_;
  if (is_root) root_font_size_ = style.font_size;
  apply(ordered, false, parent, style);
  blockify(style, parent, is_root);
  style.shrunk = parent.shrunk * std::min(1.0, style.zoom);

  std::vector<Token> animation;
  for (const Declaration* declaration : ordered.declarations) {
    if (!is_animation(declaration->name)) continue;
    const Substituted value =
        substitute(declaration->value, style.variables.get(), sheet_.tokens, budget_);
    if (value) animation.insert(animation.end(), value->begin(), value->end());
  }
  if (!animation.empty() && animation_may_hide(animation, sheet_, budget_))
    style.doubt = "an animation";
  for (const Match& match : sources.authored) {
    if (match.answer == Answer::perhaps &&
        std::ranges::any_of(match.rule->declarations, bears_on_visibility)) {
      style.doubt = "a rule that may or may not apply";
    }
  }
  return style;
}

}  // namespace postern::css
