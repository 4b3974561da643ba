#include "mime/css/variables.hpp"

#include <functional>

namespace postern::css {
namespace {

// A token costs more than a step of matching: it is memory too.
constexpr std::size_t kStepsForAToken = 8;

using LookUp = std::function<const Substituted&(std::string_view)>;

const Substituted& find(const Variables* variables, std::string_view name, Budget& budget) {
  static const Substituted invalid;
  for (; variables != nullptr; variables = variables->parent.get()) {
    budget.spend(1);
    if (const auto found = variables->own.find(name); found != variables->own.end())
      return found->second;
  }
  return invalid;
}

// On a desktop (CSS Environment Variables 1, 2).
std::optional<Token> environment_value(std::string_view name) {
  if (name == "preferred-text-scale") return Token{.kind = Kind::number, .number = 1};
  const std::size_t dash = name.rfind('-');
  const std::string_view kind = name.substr(0, dash), side = name.substr(dash + 1);
  const bool is_inset =
      mime::is_one_of(side, "top right bottom left")
          ? mime::is_one_of(kind, "safe-area-inset safe-area-max-inset keyboard-inset")
          : mime::is_one_of(name, "keyboard-inset-width keyboard-inset-height");
  return is_inset ? std::optional(Token{.kind = Kind::dimension, .text = "px"}) : std::nullopt;
}

bool expand(Tokens tokens, const LookUp& look_up, TokenStore& store, Budget& budget, int depth,
            std::vector<Token>& into) {
  if (depth > 2 * kMaxNesting) throw mime::Unreadable("its CSS variables are nested too deeply");
  for (const Token& token : tokens) {
    budget.spend(kStepsForAToken + token.text.size() / kStepsForAToken);
    if (!token.calls("var") && !token.calls("env")) {
      std::vector<Token> children;
      if (!expand(token.children, look_up, store, budget, depth + 1, children)) return false;
      into.emplace_back(token).children = store.keep(children);
      continue;
    }
    const Tokens arguments = trim(token.children);
    if (arguments.empty()) return false;
    if (const auto known =
            token.calls("env") ? environment_value(arguments[0].text) : std::nullopt) {
      into.push_back(*known);
      continue;
    }
    const Substituted& value = look_up(token.calls("var") ? arguments[0].text : "");
    const Tokens rest = trim(arguments.subspan(1));
    if (!value && (rest.empty() || !rest[0].is(','))) return false;
    if (!expand(value ? Tokens(*value) : rest.subspan(1), look_up, store, budget, depth + 1, into))
      return false;
  }
  return true;
}

Substituted expanded(Tokens tokens, const LookUp& look_up, TokenStore& store, Budget& budget) {
  std::vector<Token> result;
  return expand(tokens, look_up, store, budget, 0, result) ? Substituted(std::move(result))
                                                           : std::nullopt;
}

class Resolver {
 public:
  Resolver(std::map<std::string_view, Tokens> written, Variables& into, TokenStore& store,
           Budget& budget)
      : written_(std::move(written)), into_(into), store_(store), budget_(budget) {}

  void resolve_all() {
    for (const auto& entry : written_) resolve(entry.first);
  }

 private:
  const Substituted& resolve(std::string_view name) {
    // 2.3: every variable in a cycle is invalid, whatever its fallback.
    cyclic_.insert(std::ranges::find(open_, name), open_.end());
    const auto written = written_.find(name);
    if (written == written_.end() || into_.own.contains(name)) return find(&into_, name, budget_);
    if (std::cmp_greater(open_.size(), kMaxNesting))
      throw mime::Unreadable("its CSS variables are nested too deeply");
    Substituted& slot = into_.own[name];
    open_.push_back(name);
    Substituted value = expanded(
        written->second, [this](std::string_view other) -> auto& { return resolve(other); }, store_,
        budget_);
    open_.pop_back();
    if (!cyclic_.contains(name) && keyword_of(written->second) != "initial")
      slot = std::move(value);
    return slot;
  }

  std::map<std::string_view, Tokens> written_;
  Variables& into_;
  TokenStore& store_;
  Budget& budget_;
  std::vector<std::string_view> open_;
  std::set<std::string_view> cyclic_;
};

}  // namespace

std::shared_ptr<const Variables> compute_variables(
    const std::vector<const Declaration*>& declarations, std::shared_ptr<const Variables> inherited,
    TokenStore& store, Budget& budget) {
  std::map<std::string_view, Tokens> written;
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
  Resolver(std::move(written), *variables, store, budget).resolve_all();
  return variables;
}

Substituted substitute(Tokens value, const Variables* variables, TokenStore& store,
                       Budget& budget) {
  const Substituted result = expanded(
      value, [&](std::string_view name) -> auto& { return find(variables, name, budget); }, store,
      budget);
  return result ? Substituted(without_spaces(*result)) : std::nullopt;
}

}  // namespace postern::css
