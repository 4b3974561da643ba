#include "policy/content/named_patterns.hpp"

#include "mime/text/strings.hpp"
#include "policy/content/content_rules.hpp"
#include "policy/content/views.hpp"

namespace postern::policy {

NamedPatterns::NamedPatterns(const std::map<std::string, std::string>& expressions) {
  constexpr std::string_view kAnyCase = "(?i)";
  std::vector<std::string> any_case;
  for (const auto& [name, expression] : expressions) {
    names_.push_back(name);
    any_case.push_back(std::string(kAnyCase) + expression);
  }
  try {
    patterns_ = PatternSet(any_case);
  } catch (const BadSetting& bad) {
    throw BadSetting(bad.value.substr(std::min(bad.value.size(), kAnyCase.size())), bad.what());
  }
}

std::vector<NamedPatterns::Found> NamedPatterns::find(std::string_view text) const {
  std::vector<Found> found;
  for (const auto& [pattern, span] : patterns_.find(text)) {
    if (span.end > span.begin) found.push_back({span, names_[pattern]});
  }
  return found;
}

std::vector<std::string_view> NamedPatterns::names_in_prose(std::string_view text) const {
  if (names_.empty()) return {};
  const PlainView view(text);
  std::string prose;
  for (const char c : view.text()) {
    if (c == '*' || c == '_') continue;  // Markdown's emphasis
    if (!mime::is_space(c)) {
      prose += c;
    } else if (!prose.ends_with(' ')) {
      prose += ' ';
    }
  }
  std::vector<std::string_view> names;
  for (const std::string& version : {view.text(), prose}) {
    for (const Found& one : find(version)) {
      if (std::ranges::find(names, one.label) == names.end()) names.push_back(one.label);
    }
  }
  return names;
}

}  // namespace postern::policy
