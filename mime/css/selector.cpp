#include "mime/css/selector.hpp"

#include <fmt/format.h>

#include <array>

#include "mime/model.hpp"

namespace postern::css {
namespace {

using mime::is_one_of;

constexpr std::uint32_t kId = 1 << 20;
constexpr std::uint32_t kClass = 1 << 10;
constexpr std::uint32_t kType = 1;
constexpr std::size_t kMaxCompounds = 64;

constexpr auto kPseudoClasses = std::to_array<std::pair<std::string_view, Test>>({
    {"root scope", Test::root},
    {"empty", Test::empty},
    {"link any-link -webkit-any-link", Test::link},
    {"hover active focus focus-visible focus-within visited target fullscreen modal popover-open "
     "autofill -webkit-autofill -webkit-full-screen -webkit-drag host user-valid user-invalid "
     "picture-in-picture past future xr-overlay active-view-transition window-inactive horizontal "
     "vertical decrement increment start end no-button single-button double-button corner-present "
     "current granted interest-source interest-target target-before target-after "
     "-internal-autofill-selected target-current -webkit-full-page-media "
     "-webkit-full-screen-ancestor",
     Test::never},
    {"defined read-only read-write valid invalid in-range out-of-range required optional default "
     "indeterminate placeholder-shown enabled",
     Test::unknown},
});

constexpr auto kStates = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"checked", "input[type=checkbox][checked], input[type=radio][checked]"},
    {"disabled", ":is(button, input, select, textarea, fieldset)[disabled]"},
    {"open", "details[open], dialog[open]"},
});

constexpr auto kPseudoElements = std::to_array<std::pair<std::string_view, Pseudo>>({
    {"before", Pseudo::before},
    {"after", Pseudo::after},
    {"first-line", Pseudo::first_line},
    {"first-letter", Pseudo::first_letter},
    {"marker", Pseudo::marker},
    {"details-content", Pseudo::details_content},
    {"selection placeholder backdrop file-selector-button cue spelling-error grammar-error "
     "target-text view-transition scroll-marker scroll-marker-group checkmark picker-icon column "
     "search-text interest-button permission-icon",
     Pseudo::other},
});

constexpr std::string_view kPseudoElementsWithArguments =
    "cue part slotted highlight picker scroll-button view-transition-group "
    "view-transition-group-children view-transition-image-pair view-transition-old "
    "view-transition-new";

std::uint32_t highest(const SelectorList& list) {
  std::uint32_t specificity = 0;
  for (const Selector& selector : list) specificity = std::max(specificity, selector.specificity);
  return specificity;
}

// CSS Syntax 3, 6. Its tokens are awkward, so it is read from their text.
bool parse_nth(Tokens tokens, Condition& into) {
  std::string text;
  for (const Token& token : trim(tokens)) {
    const bool numeric = token.kind == Kind::number || token.kind == Kind::dimension;
    if (numeric ? !token.plain : token.kind > Kind::ident) return false;
    if (token.symbol != 0) text += token.symbol;
    if (numeric) text += std::to_string(std::abs(static_cast<long>(token.number)));
    text += token.kind == Kind::space ? " " : mime::to_lower(token.text);
  }
  if (text == "odd" || text == "even") text = text == "odd" ? "2n+1" : "2n";
  const auto integer = [](std::string_view digits, bool spaced, long& value) {
    const long sign = digits.starts_with('-') ? -1 : 1;
    if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
    if (spaced) digits = mime::trim(digits);
    value = sign * mime::number_or(digits, 0L);
    return !digits.empty() && std::ranges::all_of(digits, mime::is_digit);
  };
  const std::size_t n = text.find('n');
  if (n == std::string::npos) return integer(text, false, into.offset);
  std::string step = text.substr(0, n);
  if (step.empty() || step == "+" || step == "-") step += '1';
  const std::string_view offset = mime::trim(std::string_view(text).substr(n + 1));
  into.offset = 0;
  return integer(step, false, into.step) &&
         (offset.empty() || (!mime::is_digit(offset[0]) && integer(offset, true, into.offset)));
}

// 6.1 to 6.3
std::optional<Condition> parse_attribute(Tokens inside) {
  const std::vector<Token> all = without_spaces(inside);
  Tokens tokens = all;
  if (tokens.size() > 2 && tokens[0].is('*') && tokens[1].is('|')) tokens = tokens.subspan(2);
  if (tokens.size() > 1 && tokens[0].is('|')) tokens = tokens.subspan(1);
  if (tokens.empty() || tokens[0].kind != Kind::ident) return std::nullopt;
  Condition condition{.test = Test::attribute, .name = tokens[0].keyword()};
  if (tokens.size() == 1) return condition;
  condition.comparison = tokens[1].symbol;
  const std::size_t value = tokens[1].is('=') ? 2 : 3;
  if (tokens.size() <= value || !tokens[value - 1].is('=') || tokens[1].kind != Kind::delimiter ||
      !mime::contains("=~|^$*", condition.comparison) ||
      (tokens[value].kind != Kind::ident && tokens[value].kind != Kind::string)) {
    return std::nullopt;
  }
  const bool flagged = tokens.size() == value + 2 && tokens.back().is("i");
  if (!flagged && tokens.size() != value + 1) return std::nullopt;
  // HTML 4.16.2
  condition.ignore_case =
      flagged || is_one_of(condition.name,
                           "align axis bgcolor charset checked clear color compact dir disabled "
                           "face frame hreflang lang link media method multiple noshade nowrap "
                           "readonly rel rev rules scope selected shape target text type valign");
  condition.value = tokens[value].text;
  return condition;
}

class Parser {
 public:
  enum class Place { rule, argument, has };

  explicit Parser(const SelectorContext& context) : context_(context) {}

  SharedSelectors list(Tokens tokens, Place place, bool forgiving = false) {
    SelectorList selectors;
    for (const Tokens piece : split(tokens, ',')) {
      auto selector = complex(piece, place);
      if (selector && (place == Place::rule || selector->pseudo == Pseudo::none)) {
        selectors.push_back(std::move(*selector));
      } else if (!forgiving) {
        return nullptr;
      }
    }
    return std::make_shared<const SelectorList>(std::move(selectors));
  }

 private:
  static bool is_combinator(const Token& token) {
    return token.is('>') || token.is('+') || token.is('~');
  }

  static bool mentions_parent(Tokens tokens) {
    return std::ranges::any_of(tokens, [](const Token& token) {
      return token.is('&') || mentions_parent(token.children);
    });
  }

  Condition parent_condition(Selector& selector) const {
    if (!context_.parent) return {.test = Test::root};
    selector.specificity += highest(*context_.parent);
    return {.test = Test::any_of, .selectors = context_.parent};
  }

  std::optional<Selector> complex(Tokens tokens, Place place) {
    if (tokens.empty()) return std::nullopt;
    Selector selector;
    if (place == Place::has) {
      selector.compounds.push_back({.conditions = {{.test = Test::anchor}}});
    } else if (place == Place::rule && context_.parent &&
               (is_combinator(tokens[0]) || !mentions_parent(tokens))) {
      selector.compounds.push_back(
          {.conditions = {parent_condition(selector)}});  // CSS Nesting 2.1
    }
    while (!(tokens = trim(tokens)).empty()) {
      Compound compound;
      if (is_combinator(tokens[0])) {
        if (selector.compounds.empty()) return std::nullopt;
        compound.combinator = tokens[0].symbol;
        tokens = trim(tokens.subspan(1));
      }
      if (selector.pseudo != Pseudo::none || !fill(compound, tokens, selector)) return std::nullopt;
      selector.compounds.push_back(std::move(compound));
    }
    if (selector.compounds.size() > kMaxCompounds) {
      throw mime::Unreadable(fmt::format("a CSS selector has more than {} steps", kMaxCompounds));
    }
    return selector;
  }

  bool fill(Compound& compound, Tokens& tokens, Selector& selector) {
    const std::size_t size = tokens.size();
    if (size > 2 && tokens[0].is('*') && tokens[1].is('|')) tokens = tokens.subspan(2);
    if (!tokens.empty() && tokens[0].kind == Kind::ident) {
      compound.conditions.push_back({.test = Test::name, .name = tokens[0].keyword()});
      selector.specificity += kType;
      tokens = tokens.subspan(1);
    } else if (!tokens.empty() && tokens[0].is('*')) {
      tokens = tokens.subspan(1);
    }
    while (!tokens.empty() && tokens[0].kind != Kind::space && !is_combinator(tokens[0])) {
      const bool after_pseudo = selector.pseudo != Pseudo::none;
      auto condition = simple(tokens, selector);
      if (!condition) return false;
      if (after_pseudo) {
        selector.pseudo = Pseudo::other;
        selector.may_be_invalid = true;
      }
      compound.conditions.push_back(std::move(*condition));
    }
    return tokens.size() < size;
  }

  std::optional<Condition> simple(Tokens& tokens, Selector& selector) {
    const auto take = [&]() -> const Token& {
      static const Token end;
      if (tokens.empty()) return end;
      return std::exchange(tokens, tokens.subspan(1)).front();
    };
    const auto named = [&](Test test, const Token& token, std::uint32_t weight) {
      selector.specificity += weight;
      return Condition{
          .test = test,
          .name = context_.quirks ? mime::to_lower(token.text) : std::string(token.text)};
    };
    const Token& first = take();
    if (first.kind == Kind::hash && first.plain) return named(Test::id, first, kId);
    if (first.is('&')) return parent_condition(selector);
    if (first.is('[')) {
      selector.specificity += kClass;
      return parse_attribute(first.children);
    }
    const Token& second = take();
    if (first.is('.') && second.kind == Kind::ident) return named(Test::class_name, second, kClass);
    if (!first.is(':')) return std::nullopt;
    if (second.is(':')) return pseudo_element(take(), selector);
    if (second.is_any("before after first-line first-letter"))
      return pseudo_element(second, selector);
    if (second.kind == Kind::function) return functional(second, selector);
    selector.specificity += kClass;
    return pseudo_class(second.keyword());
  }

  static std::optional<Condition> pseudo_element(const Token& token, Selector& selector) {
    if (token.kind != Kind::ident && token.kind != Kind::function) return std::nullopt;
    const std::string name = mime::to_lower(token.text);
    selector.specificity += kType;
    const bool is_call = token.kind == Kind::function;
    if (is_call ? is_one_of(name, kPseudoElementsWithArguments) : name.starts_with("-webkit-")) {
      selector.pseudo = Pseudo::other;
      selector.may_be_invalid |= is_call || pseudo_class(name);
      return Condition{.test = Test::always};
    }
    for (const auto& [names, pseudo] : kPseudoElements) {
      if (is_call || !is_one_of(name, names)) continue;
      selector.pseudo = pseudo;
      return Condition{.test = Test::always};
    }
    return std::nullopt;
  }

  static std::optional<Condition> pseudo_class(const std::string& name) {
    for (const auto& [names, test] : kPseudoClasses) {
      if (is_one_of(name, names)) return Condition{.test = test};
    }
    for (const auto& [state, equivalent] : kStates) {
      if (name == state)
        return Condition{.test = Test::any_of,
                         .selectors = parse_selectors(TokenStore().tokenize(equivalent), {})};
    }
    if (!is_one_of(name,
                   "first-child last-child only-child first-of-type last-of-type only-of-type")) {
      return std::nullopt;
    }
    return Condition{.test = name.starts_with("only") ? Test::only : Test::nth,
                     .from_end = name.starts_with("last"),
                     .of_type = name.ends_with("type")};
  }

  std::optional<Condition> with_selectors(Condition condition, Tokens tokens, Selector& selector) {
    const bool has = condition.test == Test::has;
    if (has && in_has_) return std::nullopt;
    in_has_ |= has;
    condition.selectors =
        list(tokens, has ? Place::has : Place::argument, condition.test == Test::any_of);
    in_has_ &= !has;
    if (!condition.selectors) return std::nullopt;
    selector.specificity += highest(*condition.selectors);
    return condition;
  }

  std::optional<Condition> functional(const Token& call, Selector& selector) {
    const std::string_view name = call.text;
    const Tokens arguments = trim(call.children);
    Selector weightless;
    if (name == "where") return with_selectors({.test = Test::any_of}, arguments, weightless);
    if (name == "is") return with_selectors({.test = Test::any_of}, arguments, selector);
    if (name == "not") return with_selectors({.test = Test::none_of}, arguments, selector);
    if (name == "has") return with_selectors({.test = Test::has}, arguments, selector);
    selector.specificity += kClass;
    if (name == "-webkit-any") return with_selectors({.test = Test::any_of}, arguments, weightless);
    if (name == "lang" && !keyword_of(arguments).empty()) {
      return Condition{.test = Test::language, .value = keyword_of(arguments)};
    }
    if (name == "dir") return Condition{.test = Test::unknown};
    if (is_one_of(name, "host host-context state active-view-transition-type"))
      return Condition{.test = Test::never};
    if (!is_one_of(name, "nth-child nth-last-child nth-of-type nth-last-of-type"))
      return std::nullopt;

    Condition nth{.test = Test::nth,
                  .from_end = mime::contains(name, "last"),
                  .of_type = name.ends_with("type")};
    const std::size_t of =
        std::ranges::find_if(arguments, [](const Token& t) { return t.is("of"); }) -
        arguments.begin();
    if (!parse_nth(arguments.first(of), nth)) return std::nullopt;
    if (of == arguments.size()) return nth;
    return nth.of_type ? std::nullopt : with_selectors(nth, arguments.subspan(of + 1), selector);
  }

  const SelectorContext& context_;
  bool in_has_ = false;
};

}  // namespace

SharedSelectors parse_selectors(Tokens tokens, const SelectorContext& context) {
  return Parser(context).list(tokens, Parser::Place::rule);
}

}  // namespace postern::css
