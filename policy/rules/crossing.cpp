// What one correspondent wrote, or a tool returned for them, does not go to another.
#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <span>

#include "mime/text/strings.hpp"
#include "policy/content/hits.hpp"
#include "policy/content/views.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/fingerprints/prose.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

using Fingerprints = std::vector<Fingerprint>;

void read(PolicyFile& file, Policy& policy) {
  policy.outbound.common_after = file["outbound.crossing.common_after"].number_or(5, 2, 100);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.set("crossing.common_after is lower", static_cast<double>(policy.outbound.common_after));
}

bool applies(const Audience& audience, const Verdict& verdict) {
  return audience.has_readers() && verdict.action_for(Rule::crossing) != Action::allow;
}

// What stands in a public document is nobody's, and needs no question.
void ask_about(const Fingerprints& fingerprints, const Policy& policy, Fingerprints& asked) {
  std::ranges::copy_if(fingerprints, std::back_inserter(asked),
                       [&](Fingerprint one) { return !policy.library->has(one); });
}

std::span<const Owner> owners_of(Fingerprint fingerprint, const Answers& answers) {
  const auto found = answers.foreign.find(fingerprint);
  return found == answers.foreign.end() ? std::span<const Owner>() : found->second;
}

std::string name_of(Owner owner, const Answers& answers) {
  const auto found = answers.addresses.find(owner);
  return found == answers.addresses.end() ? "another correspondent" : found->second;
}

// For the reviewer: what matched, and a little of what follows.
std::string excerpt(std::string_view text, Span span, std::size_t more = 0) {
  const std::string_view rest = text.substr(span.begin);
  const std::string_view near = mime::utf8_prefix(rest, span.end - span.begin + more);
  return evidence_of(near.substr(0, near.find('\n', span.end - span.begin)));
}

Conclusion ask_about_file(std::string_view content, const Policy& policy, Questions& questions,
                          Verdict& verdict) {
  const Fingerprint file = fingerprint_of_file(content);
  ask_about({file}, policy, questions.fingerprints);
  return [&verdict, file](const Answers& answers) {
    if (const auto owners = owners_of(file, answers); !owners.empty())
      verdict.report(Rule::crossing, "another correspondent sent this file", "",
                     name_of(owners.front(), answers));
  };
}

// One text, in each form in which the store may know it.
class Search {
 public:
  Search(std::string_view given, bool is_picture, const Audience& audience) : text_(given) {
    const Policy& policy = audience.policy();
    for (const EncodedRun& run : encoded_runs(PlainView(given).text()))
      (text_ += '\n') += run.decoded;
    prose_ = is_picture ? sentences_in_picture(text_) : text_;
    readings_.emplace_back(prose_);
    if (auto unpadded = readings_.front().without_padding())
      readings_.push_back(std::move(*unpadded));
    identifiers_ = policy.content->identifiers_in(text_);
    std::erase_if(identifiers_, [&](const Identifier& one) { return audience.knows(one); });
    words_ = words_of(prose_);
    runs_ = runs_of(words_);
    if (policy.gate.has_private_fields()) phrases_ = phrases_in(prose_);
  }

  void ask(const Policy& policy, Questions& questions) const {
    for (const Shingles& reading : readings_)
      ask_about(reading.fingerprints(), policy, questions.fingerprints);
    for (const Identifier& identifier : identifiers_)
      ask_about({fingerprint_of(identifier)}, policy, questions.fingerprints);
    ask_about(phrases_, policy, questions.fingerprints);
    ask_about(runs_, policy, questions.runs);
  }

  void conclude(const Answers& answers, Verdict& verdict) const {
    if (answers.foreign.empty()) return;
    if (const auto match = foreign_passage(answers)) {
      constexpr std::size_t kMore = 60;
      verdict.report(Rule::crossing, "it repeats what another correspondent wrote",
                     excerpt(prose_, match->span, kMore), name_of(match->owner, answers));
    }
    for (const Identifier& identifier : identifiers_) {
      if (const auto owners = owners_of(fingerprint_of(identifier), answers); !owners.empty())
        verdict.report(Rule::crossing, "it holds another correspondent's address, number or ID",
                       excerpt(text_, identifier.span), name_of(owners.front(), answers));
    }
    for (std::size_t at = 0; at < phrases_.size(); ++at) {
      if (const auto owners = owners_of(phrases_[at], answers); !owners.empty())
        verdict.report(Rule::crossing, "it holds what a tool returned for another customer",
                       excerpt(prose_, phrase_span(at)), name_of(owners.front(), answers));
    }
  }

 private:
  std::optional<Shingles::Match> foreign_passage(const Answers& answers) const {
    for (const Shingles& reading : readings_) {
      if (auto match =
              reading.passage_of_one([&](Fingerprint one) { return owners_of(one, answers); }))
        return match;
    }
    for (std::size_t at = 0; at < runs_.size(); ++at) {
      if (const auto owners = owners_of(runs_[at], answers); !owners.empty())
        return Shingles::Match{{words_[at].begin, words_[at].end}, owners.front()};
    }
    return std::nullopt;
  }

  Span phrase_span(std::size_t at) const {
    // phrases_in() gives this many for each word but the last few.
    constexpr std::size_t kForEachWord = 4;
    const std::size_t first = std::min(at / kForEachWord, words_.size() - 1);
    return {words_[first].begin, words_[std::min(first + kForEachWord, words_.size()) - 1].end};
  }

  std::string text_;
  std::string prose_;
  std::vector<Shingles> readings_;
  std::vector<Identifier> identifiers_;
  std::vector<Word> words_;
  Fingerprints runs_;
  Fingerprints phrases_;
};

Conclusion ask_about_text(std::string_view text, bool is_picture, const Audience& audience,
                          Questions& questions, Verdict& verdict) {
  if (!applies(audience, verdict)) return [](const Answers&) {};
  const auto search = std::make_shared<const Search>(text, is_picture, audience);
  search->ask(audience.policy(), questions);
  return [&verdict, search](const Answers& answers) { search->conclude(answers, verdict); };
}

Conclusion ask(Reply& reply, Questions& questions) {
  if (!applies(reply.audience, reply.verdict)) return {};
  std::vector<Conclusion> parts;
  parts.push_back(ask_about_crossing(reply.as_given, reply.audience, questions, reply.verdict));
  // Removing something joins the text around it.
  if (const std::string edited = reply.outgoing_text(); edited != reply.as_given)
    parts.push_back(ask_about_crossing(edited, reply.audience, questions, reply.verdict));
  for (std::size_t at = 0; at < reply.inside_files.size(); ++at) {
    Verdict& inside = reply.inside_files[at];
    parts.push_back(
        ask_about_file(reply.message.attachments[at].content, reply.policy, questions, inside));
    for (const Opened& one : reply.context.files.at(at))
      parts.push_back(ask_about_text(one.contents.text + '\n' + one.contents.data,
                                     one.contents.type.starts_with("image/"), reply.audience,
                                     questions, inside));
  }
  return [&reply, all = std::move(parts)](const Answers& answers) {
    for (const auto& foreign : answers.foreign) reply.foreign.push_back(foreign.first);
    for (const Conclusion& conclude : all) conclude(answers);
  };
}

}  // namespace

Conclusion ask_about_crossing(std::string_view text, const Audience& audience, Questions& questions,
                              Verdict& verdict) {
  return ask_about_text(text, false, audience, questions, verdict);
}

constinit const Rule Rule::crossing("crossing");

RuleDefinition crossing_rule() {
  using enum Action;
  return {.rule = Rule::crossing,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The reply contains another correspondent's words or files, or one of their "
              "identifiers, such as an address or an order number.",
          .keys = {{"outbound.crossing.common_after", KeyKind::number, "5",
                    "Once this many verified, unrelated correspondents have written the same text, "
                    "it belongs to none of them, and the rule `crossing` lets it go out. Write a "
                    "number from 2 to 100."}},
          .read = read,
          .weigh = weigh,
          .ask = ask};
}

}  // namespace postern::policy
