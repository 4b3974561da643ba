#include "mime/css/numbers.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace postern::css {
namespace {

using std::numbers::pi;

enum class Type { number, length, angle, time };

// A percentage is a length that has no pixels.
struct Quantity {
  Type type = Type::number;
  double value = 0;
  double percent = 0;
  double floor = -Length::kLongest;
  double ceiling = Length::kLongest;

  bool is_bounded() const { return floor > -Length::kLongest || ceiling < Length::kLongest; }
};

using Result = std::optional<Quantity>;

struct Unit {
  mime::WordList names;
  Type type;
  double factor;
  double Units::* relative_to = nullptr;
};

constexpr auto kUnits = std::to_array<Unit>({
    {"px", Type::length, 1},
    {"pt", Type::length, 96.0 / 72},
    {"em ic", Type::length, 1, &Units::font_size},
    {"rem ric", Type::length, 1, &Units::root_font_size},
    {"in", Type::length, 96},
    {"cm", Type::length, 96 / 2.54},
    {"mm", Type::length, 96 / 25.4},
    {"q", Type::length, 96 / 101.6},
    {"pc", Type::length, 16},
    {"ex ch", Type::length, 0.5, &Units::font_size},
    {"cap", Type::length, 0.7, &Units::font_size},
    {"rex rch", Type::length, 0.5, &Units::root_font_size},
    {"rcap", Type::length, 0.7, &Units::root_font_size},
    {"deg", Type::angle, pi / 180},
    {"grad", Type::angle, pi / 200},
    {"rad", Type::angle, 1},
    {"turn", Type::angle, 2 * pi},
    {"s", Type::time, 1},
    {"ms", Type::time, 0.001},
});

Result evaluate(const Token& token, const Units& units);
Result sum(Tokens tokens, const Units& units);

// CSS Values 4, 6.1.2
Result share_of_pane(const Token& token, const Pane& pane) {
  std::string_view unit = token.text;
  if (unit.size() > 2 && mime::contains("sld", unit[0])) unit.remove_prefix(1);
  if (!mime::is_one_of(unit, "vw vi vmax vh vb vmin")) return std::nullopt;
  const double whole = mime::is_one_of(unit, "vw vi vmax") ? pane.width : pane.height;
  return Quantity{Type::length, token.number * whole / 100};
}

Result operand(const Token& token, const Units& units) {
  if (token.is('(')) return sum(token.children, units);
  if (token.is("pi")) return Quantity{.value = pi};
  if (token.is("e")) return Quantity{.value = std::numbers::e};
  if (token.is("nan")) return Quantity{};
  if (token.is_any("infinity -infinity"))
    return Quantity{.value = token.is("infinity") ? 1e9 : -1e9};
  return evaluate(token, units);
}

Result combine(Quantity left, Quantity right, bool divide) {
  if (left.is_bounded() || right.is_bounded()) return std::nullopt;
  if (divide && right.type == left.type && right.type != Type::number) {
    if (left.percent != 0 || right.percent != 0) return std::nullopt;
    return Quantity{.value = left.value / right.value};
  }
  if (!divide && left.type == Type::number) std::swap(left, right);
  if (right.type != Type::number) return std::nullopt;
  const double factor = divide ? 1 / right.value : right.value;
  return Quantity{left.type, left.value * factor, left.percent == 0 ? 0 : left.percent * factor};
}

Result product(Tokens tokens, const Units& units) {
  tokens = trim(tokens);
  Result result = tokens.empty() ? std::nullopt : operand(tokens[0], units);
  while (result && !(tokens = trim(tokens.subspan(1))).empty()) {
    const bool divide = tokens[0].is('/');
    if (!divide && !tokens[0].is('*')) return std::nullopt;
    tokens = trim(tokens.subspan(1));
    const Result right = tokens.empty() ? std::nullopt : operand(tokens[0], units);
    result = right ? combine(*result, *right, divide) : std::nullopt;
  }
  return result;
}

// + and - need a space on both sides (10.1).
Result sum(Tokens tokens, const Units& units) {
  Result total;
  double sign = 1;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= tokens.size(); ++at) {
    const bool last = at == tokens.size();
    if (!last && !tokens[at].is('+') && !tokens[at].is('-')) continue;
    const bool spaced = at > 0 && at + 1 < tokens.size() && tokens[at - 1].kind == Kind::space &&
                        tokens[at + 1].kind == Kind::space;
    const Result term = product(tokens.subspan(start, at - start), units);
    if (!term || (!last && !spaced) || (total && total->type != term->type)) return std::nullopt;
    if (term->is_bounded()) return last && !total ? term : std::nullopt;
    const Quantity before = total.value_or(Quantity{});
    total = {term->type, before.value + sign * term->value, before.percent + sign * term->percent};
    if (!last) sign = tokens[at].is('-') ? -1 : 1;
    start = at + 1;
  }
  return total;
}

// Of min() or max(). Which is less is known only in layout if one of them has a percentage.
Result extreme(Quantity a, Quantity b, bool least) {
  if (a.percent == b.percent && !a.is_bounded() && !b.is_bounded())
    return (a.value < b.value) == least ? a : b;
  if (a.percent == 0) std::swap(a, b);
  if (b.percent != 0) return std::nullopt;
  for (double* bound : {&a.floor, &a.ceiling})
    *bound = least ? std::min(*bound, b.value) : std::max(*bound, b.value);
  return a;
}

Result compare(const Token& call, const Units& units) {
  const std::vector<Tokens> arguments = split(call.children, ',');
  const bool clamps = call.text == "clamp";
  if (clamps && arguments.size() != 3) return std::nullopt;
  Result result = sum(arguments.back(), units);
  for (std::size_t i = arguments.size() - 1; result && i-- > 0;) {
    const Result value = sum(arguments[i], units);
    if (!value || value->type != result->type) return std::nullopt;
    result = extreme(*result, *value, clamps ? i == 1 : call.text == "min");
  }
  return result;
}

double finite(double value) {
  return std::isnan(value) ? 0 : std::clamp(value, -1e9, 1e9);
}

Result evaluate(const Token& token, const Units& units) {
  if (token.kind == Kind::number) return Quantity{.value = token.number};
  if (token.kind == Kind::percentage && units.percent_basis)
    return Quantity{Type::length, finite(token.number * *units.percent_basis / 100)};
  if (token.kind == Kind::percentage) return Quantity{Type::length, 0, finite(token.number)};
  if (token.kind == Kind::dimension) {
    for (const Unit& unit : kUnits) {
      if (!mime::is_one_of(token.text, unit.names)) continue;
      const double base = unit.relative_to == nullptr ? 1 : units.*unit.relative_to;
      return Quantity{unit.type, finite(token.number * unit.factor * base)};
    }
    return share_of_pane(token, units.pane);
  }
  if (token.kind != Kind::function) return std::nullopt;
  Result result;
  if (mime::is_one_of(token.text, "calc -webkit-calc")) result = sum(token.children, units);
  if (mime::is_one_of(token.text, "min max clamp")) result = compare(token, units);
  if (result) {
    result->value = finite(result->value);
    result->percent = finite(result->percent);
  }
  return result;
}

std::optional<double> value_of(Type type, const Token& token, const Units& units) {
  const Result result = evaluate(token, units);
  return result && result->type == type ? std::optional(result->value) : std::nullopt;
}

}  // namespace

std::optional<Length> length_of(const Token& token, const Units& units) {
  if (token.kind == Kind::number && (token.number == 0 || units.quirks))
    return Length{token.number};
  const Result result = evaluate(token, units);
  if (!result || result->type != Type::length) return std::nullopt;
  return Length{result->value, result->percent, result->floor, result->ceiling};
}

std::optional<Length> size_of(const Token& token, const Units& units) {
  return token.number < 0 ? std::nullopt : length_of(token, units);
}

std::optional<double> number_of(const Token& token, const Units& units, double whole) {
  const Result result = evaluate(token, units);
  if (result && result->type == Type::number) return result->value;
  const bool is_percentage = result && result->type == Type::length && result->value == 0 &&
                             !result->is_bounded() && token.kind != Kind::dimension &&
                             std::ranges::none_of(token.children, [](const Token& child) {
                               return child.kind == Kind::dimension;
                             });
  return is_percentage && whole != 0 ? std::optional(result->percent * whole / 100) : std::nullopt;
}

std::optional<double> radians_of(const Token& token, const Units& units) {
  if (token.kind == Kind::number && token.number == 0) return 0;
  return value_of(Type::angle, token, units);
}

std::optional<double> seconds_of(const Token& token, const Units& units) {
  return value_of(Type::time, token, units);
}

}  // namespace postern::css
