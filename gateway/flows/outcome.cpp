#include "gateway/flows/outcome.hpp"

#include <fmt/format.h>

namespace postern {

std::string Outcome::causes() const {
  if (!trouble.empty()) return trouble;
  std::vector<std::string> lines;
  for (const policy::Finding& finding : verdict.findings()) {
    if (finding.action == verdict.action())
      lines.push_back(fmt::format("{}: {}", info(finding.rule).name, finding.reason));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

Fate fate_of(const policy::Verdict& verdict, bool readable, Mode mode) {
  if (verdict.action() == policy::Action::reject) return Fate::rejected;
  const bool waits = verdict.action() == policy::Action::hold && mode != Mode::released;
  return waits || !readable ? Fate::held : Fate::delivered;
}

}  // namespace postern
