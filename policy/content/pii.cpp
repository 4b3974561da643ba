#include "policy/content/pii.hpp"

#include <fmt/format.h>

#include "mime/text/strings.hpp"
#include "policy/content/views.hpp"

namespace postern::policy {
namespace {

const PatternSet& built_in_patterns() {
  static const PatternSet patterns = [] {
    std::vector<std::string> expressions;
    for (const Detector& detector : built_in_detectors())
      expressions.emplace_back(detector.pattern);
    return PatternSet(expressions);
  }();
  return patterns;
}

}  // namespace

PiiFinder::PiiFinder(const ContentSettings& settings) : own_patterns_(settings.pii_patterns) {
  std::set<std::string_view> known;
  for (const Detector& detector : built_in_detectors()) known.insert(detector.name);
  for (const std::string& name : settings.pii_skipped_detectors) {
    if (!known.contains(mime::to_lower(name))) {
      throw BadSetting(name, fmt::format("no detector is named \"{}\"; choose from {}", name,
                                         fmt::join(known, ", ")));
    }
    skipped_.insert(mime::to_lower(name));
  }
  for (const std::string& value : settings.pii_exempt) exempt_.insert(squeezed(value));
  built_in_patterns();
}

std::vector<PiiFinder::Found> PiiFinder::find(std::string_view text) const {
  std::vector<Found> found;
  std::vector<std::size_t> found_until(built_in_detectors().size());
  for (const auto& [pattern, candidate] : built_in_patterns().find(text)) {
    const Detector& detector = built_in_detectors()[pattern];
    if (skipped_.contains(detector.name) || candidate.end <= found_until[pattern]) continue;
    for (const Span span : detector.confirm(text, candidate)) {
      found.push_back({span, detector.label});
      found_until[pattern] = span.end;
    }
  }
  std::ranges::copy(own_patterns_.find(text), std::back_inserter(found));
  if (exempt_.empty()) return found;

  // The digits of an exempt IBAN may look like a card, so all that lies within one goes too.
  std::ranges::sort(found, [](const Found& a, const Found& b) {
    return std::tie(a.span.begin, b.span.end) < std::tie(b.span.begin, a.span.end);
  });
  std::size_t exempt_until = 0;
  std::vector<Found> kept;
  for (const Found& one : found) {
    if (exempt_.contains(squeezed(text.substr(one.span.begin, one.span.end - one.span.begin)))) {
      exempt_until = std::max(exempt_until, one.span.end);
    }
    if (one.span.end > exempt_until) kept.push_back(one);
  }
  return kept;
}

}  // namespace postern::policy
