#include "mime/css/rule_index.hpp"

#include "mime/css/match.hpp"

namespace postern::css {
namespace {

// The rarest thing that an element must have for the compound to match.
std::string key_of(const Compound& compound) {
  constexpr std::array<std::pair<Test, std::string_view>, 4> kKinds{
      {{Test::id, "#"}, {Test::class_name, "."}, {Test::name, ""}, {Test::attribute, "["}}};
  for (const auto& [test, prefix] : kKinds) {
    const auto found = std::ranges::find(compound.conditions, test, &Condition::test);
    if (found != compound.conditions.end()) return std::string(prefix) + found->name;
  }
  return "";
}

bool is_rare(std::string_view key) {
  return key.starts_with('#') || key.starts_with('.');
}

std::string ancestor_key(const Selector& selector) {
  for (std::size_t i = selector.compounds.size() - 1; i > 0; --i) {
    if (!mime::contains(" >", selector.compounds[i].combinator)) continue;
    if (std::string key = key_of(selector.compounds[i - 1]); is_rare(key)) return key;
  }
  return "";
}

template <typename Buckets, typename Visit>
void visit_buckets(const Buckets& buckets, const Element& element, const Visit& visit) {
  if (buckets.empty()) return;
  const auto look_up = [&](const std::string& key) {
    if (const auto found = buckets.find(key); found != buckets.end()) visit(found->second);
  };
  look_up("");
  look_up(element.name);
  if (!element.id.empty()) look_up("#" + element.id);
  for (const std::string& name : element.classes) look_up("." + name);
  for (const auto& attribute : element.attributes) look_up("[" + std::string(attribute.first));
}

}  // namespace

RuleIndex::RuleIndex(const Sheet& sheet) {
  for (const Rule& rule : sheet.rules) {
    for (const Selector& selector : *rule.selectors) {
      if (selector.pseudo == Pseudo::other) continue;
      const std::string key = key_of(selector.compounds.back());
      const std::string above = is_rare(key) ? "" : ancestor_key(selector);
      (above.empty() ? by_subject_[key] : by_ancestor_[above]).push_back({&rule, &selector});
    }
  }
}

std::vector<Match> RuleIndex::find(const Element& element, const Opened& opened,
                                   Budget& budget) const {
  std::vector<Match> found;
  const auto try_all = [&](const Bucket& bucket) {
    for (Match match : bucket) {
      match.answer = both(match.rule->applies, matches(*match.selector, element, budget));
      if (match.answer != Answer::no) found.push_back(match);
    }
  };
  visit_buckets(by_subject_, element, try_all);
  for (const Bucket* bucket : opened) try_all(*bucket);
  return found;
}

void RuleIndex::open(const Element& element, Opened& opened, Budget& budget) const {
  visit_buckets(by_ancestor_, element, [&](const Bucket& bucket) {
    budget.spend(opened.size());
    if (std::ranges::find(opened, &bucket) == opened.end()) opened.push_back(&bucket);
  });
}

}  // namespace postern::css
