#pragma once

#include <set>

#include "policy/content/content_rules.hpp"
#include "policy/content/detectors.hpp"

namespace postern::policy {

class PiiFinder {
 public:
  struct Found {
    Span span;
    std::string_view label;
  };

  explicit PiiFinder(const ContentSettings& settings);  // throws BadSetting

  // `text` is a plain view.
  std::vector<Found> find(std::string_view text) const;

 private:
  std::vector<std::string> own_names_;
  std::set<std::string, std::less<>> skipped_;
  std::set<std::string> exempt_;
  PatternSet own_patterns_{std::vector<std::string>()};
};

}  // namespace postern::policy
