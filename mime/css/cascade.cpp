#include "mime/css/cascade.hpp"

#include <boost/container/small_vector.hpp>
#include <span>

#include "mime/css/animation.hpp"
#include "mime/css/variables.hpp"

namespace postern::css {
namespace {

using List = std::vector<const Declaration*>;

constexpr std::size_t kStepsForADeclaration = 4;
constexpr std::size_t kUsualDeclarations = 32;
constexpr std::size_t kUsualRules = 16;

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
  boost::container::small_vector<Match, kUsualRules> matches;
  for (const Match& match : all) {
    if (match.selector->pseudo == pseudo && match.answer == Answer::yes &&
        (!important || has_important(match)))
      matches.push_back(match);
  }
  std::ranges::sort(std::span(matches.data(), matches.size()), [&](const Match& a, const Match& b) {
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

bool has_share_of_pane(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return (token.kind == Kind::dimension && mime::contains(token.text, 'v')) ||
           (!token.children.empty() && has_share_of_pane(token.children));
  });
}

bool mentions_any(Tokens tokens, const std::set<std::string, std::less<>>& names) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return names.contains(token.text) || mentions_any(token.children, names);
  });
}

// What the late pass leaves alone.
auto settled_early(Style& s) {
  return std::tie(s.font_size, s.size_keyword, s.has_absolute_size, s.face, s.is_generic_monospace,
                  s.glyphs, s.color, s.dark_scheme);
}

Style unset_below(const InheritedStyle& parent) {
  return {parent};
}

// CSS Display 3, 2.7
void blockify(Style& style, const Style& parent, bool is_root) {
  const bool item =
      is_root || parent.display.layout == Layout::flex || parent.display.layout == Layout::grid;
  Layout& layout = style.display.layout;
  style.was_on_a_line = style.is_out_of_flow() && style.display.on_a_line;
  if (item && !is_root) style.floats.reset();
  if (style.is_out_of_flow() || layout == Layout::contents) style.floats.reset();
  if (is_root && layout == Layout::contents) layout = Layout::block;
  if ((!item && !style.floats && !style.is_out_of_flow()) || layout <= Layout::contents) return;
  if (layout == Layout::text || layout > Layout::table) layout = Layout::block;
  if (style.display.role != Role::legacy_box && style.display.role != Role::ruby)
    style.display.role = Role::plain;
  style.display.on_a_line = style.floats.has_value();
}

bool leaves_the_plane(const Transform& steps) {
  return std::ranges::any_of(steps, [](const TransformStep& step) {
    const auto& m = step.matrix;
    return m[8] != 0 || m[9] != 0 || m[10] != 1 || m[11] != 0;
  });
}

// What follows from several properties together.
void settle(Style& style, const Style& parent) {
  constexpr double kMostZoom = 1e4;
  style.zoomed = std::min(parent.zoomed * style.zoom, kMostZoom);
  style.in_depth = parent.in_depth || style.has_depth;
  if (style.in_depth && (leaves_the_plane(style.transform) || leaves_the_plane(style.rotate) ||
                         leaves_the_plane(style.translate))) {
    style.doubt.add("a 3D transform", kMoves);
  }
  const bool only_clamps = style.legacy_column && style.line_clamp && style.doubt.reason.empty();
  if (style.display.role == Role::legacy_box && !only_clamps)
    style.doubt.add("an old flexible box", kResizes | kMoves);
  // CSS Overflow 3, 3.1
  if (style.scrolls()) {
    for (Overflow* axis : {&style.overflow_x, &style.overflow_y}) {
      if (*axis == Overflow::visible) *axis = Overflow::scroll;
      if (*axis == Overflow::clip) *axis = Overflow::hidden;
    }
  }
}

void add_unsure(Style& style, std::string_view reason, Reach reach) {
  style.doubt.add(reason, reach);
  style.doubt.has_unsure_values = true;
}

// Where its values are not sure, what hides a box must not hide what it may paint on others.
void undo_hiding(Style& style) {
  style.opacity = 1;
  style.visible = true;
  style.clip.reset();
  style.clip_inset.reset();
  for (FilterStep& step : style.filter) step.opacity = 1;
  if (style.doubt.may(kSpills)) style.skips_content = false;
  if (style.doubt.may(kResizes) && !style.content) style.content.emplace();
  if (!style.doubt.may(kMoves)) return;
  if (style.position != Position::in_flow) style.z_index = HUGE_VAL;
  style.transform = style.rotate = style.scale = {};
  style.hides_back = false;
  if (style.display.layout == Layout::none && style.doubt.may(kPulls))
    style.display = {Layout::block, false};
}

// In light mode, only a scheme that offers nothing else is dark (CSS Color Adjustment 1, 2.1).
void read_scheme(Tokens value, const Style& parent, Style& style) {
  if (std::ranges::count(value, Kind::ident, &Token::kind) != std::ssize(value)) return;
  style.dark_scheme = count_of(value, "inherit unset revert revert-layer") > 0
                          ? parent.dark_scheme
                          : count_of(value, "dark") > 0 && count_of(value, "light") == 0;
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

bool bears_on_visibility(const Declaration& declaration) {
  const std::string_view name = declaration.name;
  return declaration.property != nullptr || name.starts_with("--") || is_animation(name);
}

Reach reach_of(const Declaration& declaration) {
  return declaration.property == nullptr ? kPaints | kResizes : declaration.property->reach;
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
                  early,
                  parent.font_size,
                  sheet_.has_wide_filters,
                  parent.has_absolute_size};
  context.units.pane = sheet_.pane;
  context.units.dark = style.dark_scheme;
  const auto settled =
      std::apply([](auto... values) { return std::tuple(values...); }, settled_early(style));
  for (const Declaration* declaration : ordered.declarations) {
    const Property* property = declaration->property;
    if (property == nullptr || property->pass == (early ? Pass::late : Pass::early)) continue;
    context.units.quirks = sheet_.quirks && property->quirky;
    if (declaration->value.size() == 1 && declaration->value[0].is("revert")) {
      property->copy(reverted(ordered, parent, early ? nullptr : &style), style);
    } else {
      apply_one(*declaration, *property, context, parent, style);
    }
    if (!early && property->pass == Pass::both) settled_early(style) = settled;
  }
  if (early) fit_size_to_family(style, parent, sheet_.quirks);
}

Style Cascade::reverted(const Ordered& ordered, const Style& parent, const Style* settled) {
  Style plain = unset_below(parent);
  const auto first = ordered.declarations.begin();
  const Ordered defaults{{first, first + static_cast<long>(ordered.defaults)}};
  apply(defaults, true, parent, plain);
  if (settled != nullptr) plain.font_size = settled->font_size;
  apply(defaults, false, parent, plain);
  return plain;
}

void Cascade::apply_one(const Declaration& declaration, const Property& property,
                        const Context& context, const Style& parent, Style& style) {
  Substituted substituted;
  if (declaration.has_variables) {
    substituted = substitute(declaration.value, style.variables.get(), sheet_.tokens, budget_);
    if (mentions_any(declaration.value, sheet_.registered_variables))
      add_unsure(style, "a registered custom property", property.reach);
  }
  const Tokens value = substituted ? Tokens(*substituted) : declaration.value;
  sheet_.depends_on_pane |= has_share_of_pane(value);
  const bool is_wide =
      value.size() == 1 && value[0].is_any("inherit initial unset revert revert-layer");
  const std::string word = is_wide ? value[0].keyword() : "";
  if (word == "inherit" || word == "initial") {
    property.copy(word == "inherit" ? parent : Style{}, style);
  } else if (word == "unset" || (declaration.has_variables && !substituted)) {
    property.copy(unset_below(parent), style);
  } else if (word.starts_with("revert") || !property.read(value, context, style)) {
    if (declaration.has_variables) property.copy(unset_below(parent), style);
    if (word.starts_with("revert") || may_be_valid(value))
      add_unsure(style, "a value that is not worked out", property.reach);
  }
}

Style Cascade::compute(const Sources& sources, Pseudo pseudo, const Style& parent) {
  const Ordered ordered = order(sources, pseudo);
  Style style = unset_below(parent);
  style.variables =
      compute_variables(ordered.declarations, parent.variables, sheet_.tokens, budget_);
  const auto value_of = [&](const Declaration& declaration) {
    return substitute(declaration.value, style.variables.get(), sheet_.tokens, budget_)
        .value_or(std::vector<Token>());
  };
  for (const Declaration* declaration : ordered.declarations) {
    if (declaration->name == "color-scheme") read_scheme(value_of(*declaration), parent, style);
  }
  apply(ordered, true, parent, style);
  const bool is_root = !root_font_size_;
  if (is_root) root_font_size_ = style.font_size;
  apply(ordered, false, parent, style);
  blockify(style, parent, is_root);
  settle(style, parent);

  std::vector<Token> animation;
  for (const Declaration* declaration : ordered.declarations) {
    if (is_animation(declaration->name))
      std::ranges::copy(value_of(*declaration), std::back_inserter(animation));
  }
  if (const auto reach = reach_of_animation(animation, style, sheet_, budget_))
    add_unsure(style, "an animation", *reach);
  for (const Match& match : sources.authored) {
    if (match.answer != Answer::perhaps) continue;
    for (const Declaration& one : match.rule->declarations) {
      if (bears_on_visibility(one))
        add_unsure(style, "a rule that may or may not apply", reach_of(one));
    }
  }
  if (sheet_.has_counter_styles && (style.display.layout == Layout::list_item || style.content))
    style.doubt.add("a counter style", kPaints | kResizes | kMoves);
  if (style.doubt.has_unsure_values) undo_hiding(style);
  return style;
}

}  // namespace postern::css
