#include "mime/css/conditions.hpp"

#include <array>

#include "mime/css/properties.hpp"
#include "mime/css/selector.hpp"

namespace postern::css {
namespace {

// Nothing for what a browser finds invalid or does not know: then `not` does not make it true.
using Result = std::optional<Answer>;

// Null for @supports.
using Medium = const Pane*;

struct KeywordFeature {
  std::string_view names;
  std::string_view ours;
  std::string_view others;
};

constexpr auto kKeywordFeatures = std::to_array<KeywordFeature>({
    {"prefers-color-scheme", "light", "dark"},
    {"prefers-reduced-motion prefers-reduced-transparency", "no-preference", "reduce"},
    {"prefers-contrast", "no-preference", "more less custom"},
    {"forced-colors", "none", "active"},
    {"scripting", "none", "initial-only enabled"},
    {"color-gamut", "srgb", "p3 rec2020"},
    {"display-mode", "browser", "fullscreen standalone minimal-ui picture-in-picture"},
    {"dynamic-range", "standard", "high"},
    {"update", "fast", "slow none"},
    {"overflow-block overflow-inline", "scroll", "none"},
});

// Desktops differ in these.
constexpr std::string_view kOpenFeatures =
    "orientation hover any-hover pointer any-pointer scan device-posture "
    "horizontal-viewport-segments vertical-viewport-segments";

// A reading pane's height varies, so some features have a range of values.
struct RangeFeature {
  std::string_view names;
  double least;
  double most;
};

constexpr double kShortestPane = 300;
constexpr double kTallestPane = 12'000;  // some clients make it as tall as the mail

std::array<RangeFeature, 6> range_features(const Pane& pane) {
  return {
      {{"width device-width", pane.width, pane.width},
       {"height device-height", kShortestPane, kTallestPane},
       {"aspect-ratio device-aspect-ratio", pane.width / kTallestPane, pane.width / kShortestPane},
       {"resolution -webkit-device-pixel-ratio -webkit-transform-3d", 1, 1},
       {"color", 8, 8},
       {"color-index monochrome grid", 0, 0}}};
}

std::optional<double> feature_value(std::string_view name, Tokens tokens) {
  if (tokens.size() == 3 && tokens[1].is('/')) return tokens[0].number / tokens[2].number;
  if (tokens.size() != 1) return std::nullopt;
  const Token& token = tokens[0];
  if (name.ends_with("width") || name.ends_with("height")) {
    const auto length = token.kind == Kind::percentage ? std::nullopt : length_of(token, {});
    return length ? std::optional(length->pixels) : std::nullopt;
  }
  if (name != "resolution") return number_of(token, {});
  if (token.text == "dpi" || token.text == "dpcm")
    return token.number / (token.text == "dpi" ? 96 : 37.8);
  return mime::is_one_of(token.text, "dppx x") ? std::optional(token.number) : std::nullopt;
}

// `relation` holds the outcomes that make it true, of "<", "=" and ">".
Result compare(std::string_view name, std::string_view relation, Tokens tokens, const Pane& pane) {
  const auto features = range_features(pane);
  const auto* feature = std::ranges::find_if(
      features, [&](const RangeFeature& one) { return mime::is_one_of(name, one.names); });
  const auto value = feature_value(name, tokens);
  if (feature == features.end() || !value) return std::nullopt;
  const auto holds = [&](double ours) {
    if (ours == *value) return mime::contains(relation, '=');
    return mime::contains(relation, ours < *value ? '<' : '>');
  };
  const bool first = holds(feature->least);
  const bool same = first == holds(feature->most) &&
                    first == holds(std::clamp(*value, feature->least, feature->most));
  return same ? answer(first) : Answer::perhaps;
}

// "(400px < width <= 700px)" (2.4.3)
Result range_feature(Tokens tokens, const Pane& pane) {
  std::vector<Tokens> operands;
  std::vector<std::string> relations;
  const auto is_relation = [](const Token& t) { return t.is('<') || t.is('>') || t.is('='); };
  while (!tokens.empty()) {
    const std::size_t size = std::ranges::find_if(tokens, is_relation) - tokens.begin();
    operands.push_back(tokens.first(size));
    tokens = tokens.subspan(size);
    if (!tokens.empty()) relations.emplace_back();
    for (; !tokens.empty() && is_relation(tokens[0]); tokens = tokens.subspan(1))
      relations.back() += tokens[0].symbol;
  }
  if (relations.empty() || relations.size() > 2 || operands.size() != relations.size() + 1)
    return std::nullopt;
  const auto is_known = [](const std::string& one) { return mime::is_one_of(one, "< > = <= >="); };
  if (!std::ranges::all_of(relations, is_known)) return std::nullopt;
  const bool is_between = relations.size() == 2;
  if (is_between && (relations[0][0] != relations[1][0] || relations[0] == "=" ||
                     !keyword_of(operands[0]).empty()))
    return std::nullopt;
  if (const std::string name = keyword_of(operands[0]); !name.empty())
    return compare(name, relations[0], operands[1], pane);
  for (char& c : relations[0]) c = c == '=' ? c : static_cast<char>('<' + '>' - c);
  const std::string name = keyword_of(operands[1]);
  const Result left = compare(name, relations[0], operands[0], pane);
  const Result right = is_between ? compare(name, relations[1], operands[2], pane) : Answer::yes;
  return left && right ? Result(both(*left, *right)) : std::nullopt;
}

// No space may stand in "<=" or ">=".
bool has_split_relation(Tokens tokens) {
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    if (tokens[at].is('=') && tokens[at - 1].kind == Kind::space &&
        (tokens[at - 2].is('<') || tokens[at - 2].is('>')))
      return true;
  }
  return false;
}

Result media_feature(const Token& block, const Pane& pane) {
  const std::vector<Token> tokens = without_spaces(block.children);
  if (!block.is('(') || tokens.empty()) return std::nullopt;
  if (may_be_valid(tokens) ||
      std::ranges::any_of(tokens, [](const Token& token) { return token.is_any(kOpenFeatures); }))
    return Answer::perhaps;
  if (has_split_relation(block.children)) return std::nullopt;
  const bool bare = tokens.size() == 1;
  if (!bare && !tokens[1].is(':')) return range_feature(tokens, pane);
  std::string name = tokens[0].keyword();
  const std::array zero{Token{.kind = Kind::number, .plain = true}};
  const Tokens value = bare ? Tokens(zero) : Tokens(tokens).subspan(2);
  for (const auto& [names, ours, others] : kKeywordFeatures) {
    if (!mime::is_one_of(name, names)) continue;
    if (!bare && keyword_of(value) != ours && !mime::is_one_of(keyword_of(value), others))
      return std::nullopt;
    return answer(bare ? !mime::is_one_of(ours, "none no-preference") : keyword_of(value) == ours);
  }
  if (bare) return name == "resolution" ? Answer::yes : compare(name, ">", value, pane);
  const std::size_t prefix = name.starts_with("-webkit-") ? 8 : 0;
  const std::string bound = name.substr(prefix, 4);
  if (bound != "min-" && bound != "max-") return compare(name, "=", value, pane);
  return compare(name.erase(prefix, 4), bound == "min-" ? ">=" : "<=", value, pane);
}

Result supports_feature(const Token& token) {
  if (token.calls("selector")) return answer(parse_selectors(token.children, {}) != nullptr);
  if (token.kind == Kind::function)
    return token.text.starts_with("font-") || token.text == "at-rule" ? Answer::perhaps
                                                                      : Answer::no;
  const std::vector<Token> tokens = without_spaces(token.children);
  if (tokens.size() < 2 || !tokens[1].is(':')) return Answer::no;
  return supports(tokens[0].keyword(), Tokens(tokens).subspan(2));
}

Result condition(Tokens tokens, Medium medium);

Result in_parentheses(const Token& token, Medium medium) {
  if (!token.is('(') && token.kind != Kind::function) return std::nullopt;
  const Tokens inside = trim(token.children);
  const bool nested = token.is('(') && !inside.empty() &&
                      (inside[0].is('(') || inside[0].is("not") ||
                       (inside[0].kind == Kind::function && medium == nullptr));
  if (nested) return condition(without_spaces(inside), medium);
  return medium == nullptr ? supports_feature(token) : media_feature(token, *medium);
}

Result condition(Tokens tokens, Medium medium) {
  if (tokens.size() == 2 && tokens[0].is("not")) {
    const Result inner = in_parentheses(tokens[1], medium);
    return inner ? Result(opposite(*inner)) : inner;
  }
  if (tokens.size() % 2 == 0) return std::nullopt;
  const bool any = tokens.size() > 1 && tokens[1].is("or");
  Answer result = answer(!any);
  bool unknown = false;
  for (std::size_t at = 0; at < tokens.size(); at += 2) {
    if (at > 0 && !tokens[at - 1].is(any ? "or" : "and")) return std::nullopt;
    const Result term = in_parentheses(tokens[at], medium);
    unknown |= !term;
    if (term) result = any ? either(result, *term) : both(result, *term);
  }
  if (!unknown || result == answer(any)) return result;
  return result == Answer::perhaps ? Result(result) : std::nullopt;
}

Answer media_query(Tokens tokens, const Pane& pane) {
  const bool negated = tokens.size() > 1 && tokens[0].is("not") && tokens[1].kind == Kind::ident;
  if (negated || (tokens.size() > 1 && tokens[0].is("only"))) tokens = tokens.subspan(1);
  if (tokens.empty() || tokens[0].kind != Kind::ident || tokens[0].is("not")) {
    return condition(tokens, &pane).value_or(Answer::no);
  }
  if (tokens[0].is_any("only and or layer")) return Answer::no;  // never a type (3)
  Result result = answer(tokens[0].is_any("all screen"));
  if (tokens.size() > 1) {
    if (!tokens[1].is("and") || (tokens.size() > 3 && tokens[3].is("or"))) return Answer::no;
    if (result == Answer::yes) result = condition(tokens.subspan(2), &pane);
  }
  if (!result) return Answer::no;
  return negated ? opposite(*result) : *result;
}

}  // namespace

Answer media_applies(Tokens queries, const Pane& pane) {
  const std::vector<Token> tokens = without_spaces(queries);
  Answer result = answer(tokens.empty());
  for (const Tokens query : split(tokens, ',')) result = either(result, media_query(query, pane));
  return result;
}

Answer is_supported(Tokens tokens) {
  return condition(without_spaces(tokens), nullptr).value_or(Answer::no);
}

}  // namespace postern::css
