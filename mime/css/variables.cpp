#include "mime/css/variables.hpp"

#include <functional>

namespace postern::css {
namespace {

// A token costs more than a step of matching: it is memory too.
constexpr std::size_t kStepsForAToken = 8;

using LookUp = std::function<const Substituted&(const std::string&)>;

const Substituted& find(const Variables* variables, const std::string& name, Budget& budget) {
  static const Substituted invalid;
  for (; variables != nullptr; variables = variables->parent.get()) {
    budget.spend(1);
    if (const auto found = variables->own.find(name); found != variables->own.end())
      return found->second;
  }
  return invalid;
}

bool expand(Tokens tokens, const LookUp& look_up, Budget& budget, int depth,
            std::vector<Token>& into) {
  if (depth > 2 * kMaxNesting) throw mime::Unreadable("its CSS variables are nested too deeply");
  for (const Token& token : tokens) {
    budget.spend(kStepsForAToken + token.text.size() / kStepsForAToken);
    if (!token.calls("var") && !token.calls("env")) {
      into.push_back({token.kind, token.symbol, token.plain, token.number, token.text});
      if (!expand(token.children, look_up, budget, depth + 1, into.back().children)) return false;
      continue;
    }
    const Tokens arguments = trim(token.children);
    if (arguments.empty()) return false;
    if (token.calls("env") && arguments[0].text.starts_with("safe-area")) {
      into.push_back({.kind = Kind::dimension, .text = "px"});
      continue;
    }
    const Substituted& value = look_up(token.calls("var") ? arguments[0].text : "");
    const Tokens rest = trim(arguments.subspan(1));
    if (!value && (rest.empty() || !rest[0].is(','))) return false;
    if (!expand(value ? Tokens(*value) : rest.subspan(1), look_up, budget, depth + 1, into))
      return false;
  }
  return true;
}

Substituted expanded(Tokens tokens, const LookUp& look_up, Budget& budget) {
  std::vector<Token> result;
  return expand(tokens, look_up, budget, 0, result) ? Substituted(std::move(result)) : std::nullopt;
}

class Resolver {
 public:
  Resolver(std::map<std::string, Tokens> written, Variables& into, Budget& budget)
      : written_(std::move(written)), into_(into), budget_(budget) {}

  void resolve_all() {
    for (const auto& entry : written_) resolve(entry.first);
  }

 private:
  const Substituted& resolve(const std::string& name) {
    // 2.3: every variable in a cycle is invalid, whatever its fallback.
    cyclic_.insert(std::ranges::find(open_, name), open_.end());
    const auto written = written_.find(name);
    if (written == written_.end() || into_.own.contains(name)) return find(&into_, name, budget_);
    if (std::cmp_greater(open_.size(), kMaxNesting))
      throw mime::Unreadable("its CSS variables are nested too deeply");
    Substituted& slot = into_.own[name];
    open_.push_back(name);
    Substituted value = expanded(
        written->second, [this](const std::string& other) -> auto& { return resolve(other); },
        budget_);
    open_.pop_back();
    if (!cyclic_.contains(name) && keyword_of(written->second) != "initial")
      slot = std::move(value);
    return slot;
  }

  std::map<std::string, Tokens> written_;
  Variables& into_;
  Budget& budget_;
  std::vector<std::string> open_;
  std::set<std::string> cyclic_;
};

}  // namespace

std::shared_ptr<const Variables> compute_variables(
    const std::vector<const Declaration*>& declarations, std::shared_ptr<const Variables> inherited,
    Budget& budget) {
  std::map<std::string, Tokens> written;
  for (const Declaration* declaration : declarations) {
    if (!declaration->name.starts_with("--")) continue;
    if (mime::is_one_of(keyword_of(declaration->value), "inherit unset revert revert-layer")) {
      written.erase(declaration->name);
    } else {
      written[declaration->name] = declaration->value;
    }
  }
  if (written.empty()) return inherited;
  auto variables = std::make_shared<Variables>(Variables{.parent = std::move(inherited)});
  Resolver(std::move(written), *variables, budget).resolve_all();
  return variables;
}

Substituted substitute(Tokens value, const Variables* variables, Budget& budget) {
  const Substituted result = expanded(
      value, [&](const std::string& name) -> auto& { return find(variables, name, budget); },
      budget);
  return result ? Substituted(without_spaces(*result)) : std::nullopt;
}

}  // namespace postern::css
