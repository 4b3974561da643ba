#include "mime/css/match.hpp"

namespace postern::css {
namespace {

bool compares(const Condition& test, std::string_view given) {
  if (test.comparison == '=')
    return test.ignore_case ? mime::iequals(given, test.value) : given == test.value;
  const std::string value = test.ignore_case ? mime::to_lower(given) : std::string(given);
  const std::string wanted = test.ignore_case ? mime::to_lower(test.value) : test.value;
  if (test.comparison == '|') return value == wanted || value.starts_with(wanted + '-');
  if (wanted.empty()) return false;
  if (test.comparison == '^') return value.starts_with(wanted);
  if (test.comparison == '$') return value.ends_with(wanted);
  if (test.comparison == '*') return mime::contains(value, wanted);
  std::string words = value;
  std::ranges::replace_if(words, mime::is_space, ' ');
  return mime::is_one_of(wanted, std::string_view(words));
}

bool has_language(const Element* element, const std::string& wanted) {
  while (element != nullptr && !element->attribute("lang")) element = element->parent;
  return element != nullptr && compares({.value = wanted, .comparison = '|', .ignore_case = true},
                                        *element->attribute("lang"));
}

std::size_t sibling_count(const Element& element) {
  return element.parent == nullptr ? 1 : element.parent->children.size();
}

const Element* before(const Element& element) {
  return element.index == 0 ? nullptr : element.parent->children[element.index - 1];
}

class Matcher {
 public:
  explicit Matcher(Budget& budget, const Element* anchor = nullptr)
      : budget_(budget), anchor_(anchor) {}

  Answer whole(const Selector& selector, const Element& element) {
    return up_to(selector, selector.compounds.size() - 1, element).answer;
  }

 private:
  struct Outcome {
    Answer answer = Answer::no;
    // No ancestor of the element could do better, which keeps a failing match linear.
    bool final = false;
  };

  Outcome up_to(const Selector& selector, std::size_t last, const Element& element) {
    const Compound& compound = selector.compounds[last];
    Answer own = Answer::yes;
    for (const Condition& condition : compound.conditions) {
      own = both(own, holds(condition, element));
      if (own == Answer::no) return {};
    }
    budget_.spend(1);
    if (last == 0) return {own};

    const bool upwards = compound.combinator == ' ' || compound.combinator == '>';
    const bool repeats = compound.combinator == ' ' || compound.combinator == '~';
    const auto step = [&](const Element& from) { return upwards ? from.parent : before(from); };
    Outcome best;
    for (const Element* other = step(element); other != nullptr; other = step(*other)) {
      const Outcome rest = up_to(selector, last - 1, *other);
      best = {either(best.answer, rest.answer), rest.final};
      if (!repeats || rest.final || best.answer == Answer::yes)
        return {both(own, best.answer), best.final};
    }
    return {both(own, best.answer), upwards};
  }

  Answer any_of(const SelectorList& selectors, const Element& element) {
    Answer result = Answer::no;
    for (const Selector& selector : selectors) {
      if (selector.pseudo == Pseudo::none) result = either(result, whole(selector, element));
      if (result == Answer::yes) break;
    }
    return result;
  }

  Answer any_within(const Selector& selector, const Element& element, bool deep) {
    Answer result = whole(selector, element);
    for (const Element* child : element.children) {
      if (!deep || result == Answer::yes) break;
      result = either(result, any_within(selector, *child, deep));
    }
    return result;
  }

  Answer has(const Selector& relative, const Element& element) {
    const char first = relative.compounds[1].combinator;
    const bool deep = first == ' ' || relative.compounds.size() > 2;
    std::span<const Element* const> candidates = element.children;
    if (first == '+' || first == '~') {
      if (element.parent == nullptr) return Answer::no;
      candidates = std::span(element.parent->children).subspan(element.index + 1);
      if (first == '+' && !deep && !candidates.empty()) candidates = candidates.first(1);
    }
    Matcher inner(budget_, &element);
    Answer result = Answer::no;
    for (const Element* candidate : candidates) {
      result = either(result, inner.any_within(relative, *candidate, deep));
      if (result == Answer::yes) break;
    }
    return result;
  }

  Answer is_nth(const Condition& nth, const Element& element) {
    std::size_t index = nth.of_type ? element.index_of_type : element.index;
    std::size_t count = nth.of_type ? element.count_of_type : sibling_count(element);
    if (nth.selectors) {
      const Answer own = any_of(*nth.selectors, element);
      if (own != Answer::yes) return own;
      for (std::size_t i = 0; i < sibling_count(element) && element.parent != nullptr; ++i) {
        const Answer counts = any_of(*nth.selectors, *element.parent->children[i]);
        if (counts == Answer::perhaps) return counts;
        if (counts == Answer::yes) continue;
        --count;
        if (i < element.index) --index;
      }
    }
    const long distance = static_cast<long>(nth.from_end ? count - index : index + 1) - nth.offset;
    if (nth.step == 0) return answer(distance == 0);
    return answer(distance % nth.step == 0 && distance / nth.step >= 0);
  }

  Answer holds(const Condition& condition, const Element& element) {
    budget_.spend(1);
    switch (condition.test) {
      case Test::name:
        return answer(element.name == condition.name);
      case Test::id:
        return answer(element.id == condition.name);
      case Test::class_name:
        return answer(
            std::ranges::binary_search(element.classes, std::string_view(condition.name)));
      case Test::attribute: {
        const auto value = element.attribute(condition.name);
        return answer(value && (condition.comparison == 0 || compares(condition, *value)));
      }
      case Test::any_of:
        return any_of(*condition.selectors, element);
      case Test::none_of:
        return opposite(any_of(*condition.selectors, element));
      case Test::has: {
        Answer result = Answer::no;
        for (const Selector& one : *condition.selectors) result = either(result, has(one, element));
        return result;
      }
      case Test::nth:
        return is_nth(condition, element);
      case Test::only:
        return answer((condition.of_type ? element.count_of_type : sibling_count(element)) == 1);
      case Test::root:
        return answer(element.parent == nullptr);
      case Test::empty:
        return answer(element.children.empty() && !element.has_text);
      case Test::link:
        return answer(element.name == "a" && element.attribute("href"));
      case Test::language:
        return answer(has_language(&element, condition.value));
      case Test::anchor:
        return answer(&element == anchor_);
      case Test::always:
      case Test::never:
        return answer(condition.test == Test::always);
      case Test::unknown:
        break;
    }
    return Answer::perhaps;
  }

  Budget& budget_;
  const Element* anchor_;
};

}  // namespace

Answer matches(const Selector& selector, const Element& element, Budget& budget) {
  return Matcher(budget).whole(selector, element);
}

}  // namespace postern::css
