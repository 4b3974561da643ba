#include "policy/content/pattern_set.hpp"

#include <hs.h>

#include <set>
#include <stdexcept>

#include "policy/content/content_rules.hpp"

namespace postern::policy {
namespace {

struct Collected {
  std::vector<PatternSet::Match> matches;
  std::vector<std::size_t> latest;  // for each pattern, the size of `matches` after its last one
};

// Hyperscan reports every end of a match, so a longer one replaces the one before it.
int collect(unsigned pattern, unsigned long long begin, unsigned long long end, unsigned /*flags*/,
            void* context) {
  auto& [matches, latest] = *static_cast<Collected*>(context);
  if (latest[pattern] > 0 && matches[latest[pattern] - 1].span.begin == begin) {
    matches[latest[pattern] - 1].span.end = end;
  } else {
    matches.push_back({pattern, {begin, end}});
    latest[pattern] = matches.size();
  }
  return 0;
}

// One for each thread; it grows to fit every database that the thread scans with.
struct Scratch {
  ~Scratch() { hs_free_scratch(space); }
  // Hyperscan's own test of whether it fits reads the whole database.
  bool fit(const std::shared_ptr<const hs_database>& database) {
    std::erase_if(fitted, [](const auto& one) { return one.expired(); });
    if (fitted.contains(database)) return true;
    if (hs_alloc_scratch(database.get(), &space) != HS_SUCCESS) {
      fitted.clear();
      return false;
    }
    return fitted.insert(database).second;
  }

  hs_scratch_t* space = nullptr;
  std::set<std::weak_ptr<const hs_database>, std::owner_less<>> fitted;
};

}  // namespace

PatternSet::PatternSet(std::vector<std::string> expressions) : size_(expressions.size()) {
  if (expressions.empty()) return;
  std::vector<const char*> texts;
  std::vector<unsigned> ids;
  for (const std::string& expression : expressions) {
    ids.push_back(texts.size());
    texts.push_back(expression.c_str());
  }
  const std::vector<unsigned> flags(size_, HS_FLAG_UTF8 | HS_FLAG_SOM_LEFTMOST);
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  if (hs_compile_multi(texts.data(), flags.data(), ids.data(), size_, HS_MODE_BLOCK, nullptr,
                       &database, &error) != HS_SUCCESS) {
    const std::unique_ptr<hs_compile_error_t, decltype(&hs_free_compile_error)> owned(
        error, hs_free_compile_error);
    throw BadSetting(error->expression < 0 ? "" : std::move(expressions[error->expression]),
                     std::string("the pattern does not compile: ") + error->message);
  }
  database_.reset(database, hs_free_database);
}

std::vector<PatternSet::Match> PatternSet::find(std::string_view utf8) const {
  if (!database_ || utf8.empty()) return {};
  thread_local Scratch scratch;
  Collected collected{.latest = std::vector<std::size_t>(size_)};
  if (!scratch.fit(database_) || hs_scan(database_.get(), utf8.data(), utf8.size(), 0,
                                         scratch.space, collect, &collected) != HS_SUCCESS) {
    throw std::runtime_error("the pattern scan failed");
  }
  return std::move(collected.matches);
}

}  // namespace postern::policy
