// A reply says what the approved documents or the thread say.
#include <fmt/format.h>
#include <unicode/brkiter.h>

#include <memory>
#include <stdexcept>

#include "mime/text/strings.hpp"
#include "policy/content/passage.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr int kShortestSentence = 5 * kWordWeight;  // greetings and sign-offs have no source
constexpr int kCoveredPercent = 70;

void read(PolicyFile& file, Policy& policy) {
  const Setting max_share = file["outbound.grounding.max_share"];
  policy.outbound.document_folders = file["outbound.documents"].texts();
  if (max_share && policy.outbound.document_folders.empty())
    max_share.fail("this needs outbound.documents");
  policy.outbound.max_ungrounded = max_share.percent_or(100);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.outbound.document_folders, "the documents in {} count as public");
  levels.set("grounding.max_share is higher", -static_cast<double>(policy.outbound.max_ungrounded));
}

// A line break inside a paragraph is only wrapping. Quoted lines are counted apart, so that
// quoting cannot dilute the share.
std::string unwrapped(std::string_view body, bool quoted) {
  std::string text;
  while (!body.empty()) {
    const std::string_view line = mime::trim(mime::take_line(body));
    if (line.starts_with('>') != quoted) {
      text += '\n';
    } else if (!line.ends_with(':') || !mime::trim(body).starts_with('>')) {  // not "Dana wrote:"
      const bool goes_on = line.size() >= 40 || (!body.empty() && body[0] >= 'a' && body[0] <= 'z');
      (text += line) += goes_on ? ' ' : '\n';
    }
  }
  return text;
}

std::vector<std::string> sentences_of(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createSentenceInstance(icu::Locale::getRoot(), status));
  const icu::LocalUTextPointer view(
      utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  if (U_FAILURE(status)) throw std::runtime_error("ICU has no rules for sentences");
  breaks->setText(view.getAlias(), status);
  std::vector<std::string> sentences;
  for (int start = 0, end = 0; (end = breaks->next()) != icu::BreakIterator::DONE; start = end)
    sentences.push_back(text.substr(start, end - start));
  return sentences;
}

void judge_body(std::string_view body, const Policy& policy, const Phrases& thread,
                Verdict& verdict) {
  std::size_t counted = 0;
  std::size_t ungrounded = 0;
  std::string first;
  for (const bool quoted : {false, true}) {
    for (const std::string& sentence : sentences_of(unwrapped(body, quoted))) {
      const std::vector<Word> words = words_of(sentence);
      std::vector<bool> covered(words.size());
      policy.library->phrases().cover(words, covered);
      thread.cover(words, covered);
      int weight = 0;
      int covered_weight = 0;
      for (std::size_t at = 0; at < words.size(); ++at) {
        weight += words[at].weight;
        covered_weight += covered[at] ? words[at].weight : 0;
      }
      if (weight < kShortestSentence) continue;
      const bool has_source = covered_weight * 100 >= weight * kCoveredPercent;
      if (!has_source && ungrounded++ == 0) first = mime::utf8_prefix(mime::trim(sentence), 300);
      if (!has_source || !quoted) ++counted;
    }
  }
  if (ungrounded * 100 > counted * policy.outbound.max_ungrounded) {
    verdict.report(
        Rule::ungrounded,
        fmt::format("{} of its {} sentences come from neither the approved documents nor "
                    "the thread",
                    ungrounded, counted),
        first);
  }
}

void check_reply(Reply& reply) {
  if (!needs_thread_text(reply.policy) || reply.audience.outsiders().empty()) return;
  Phrases thread;
  thread.add(reply.context.thread_text, false);
  thread.seal();
  mime::OutboundMessage& message = reply.message;
  if (message.text) judge_body(*message.text, reply.policy, thread, reply.verdict);
  if (message.html) judge_body(Passage(*message.html).text(), reply.policy, thread, reply.verdict);
}

}  // namespace

bool needs_thread_text(const Policy& policy) {
  return policy.outbound.max_ungrounded < 100;
}

constinit const Rule Rule::ungrounded("ungrounded");

RuleDefinition ungrounded_rule() {
  using enum Action;
  return {.rule = Rule::ungrounded,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "Too many of the reply's sentences come from neither your documents nor the thread. "
              "`outbound.grounding.max_share` sets the limit.",
          .keys = {{"outbound.documents", KeyKind::list, "",
                    "These folders hold your approved documents and templates. Their text counts "
                    "as public, so a reply may repeat it to anyone."},
                   {"outbound.grounding.max_share", KeyKind::number, "100",
                    "Up to this percentage of a reply's sentences may come from neither "
                    "`outbound.documents` nor the thread. Above it, the rule `ungrounded` applies, "
                    "so `100` turns that check off."}},
          .read = read,
          .weigh = weigh,
          .check_reply = check_reply};
}

}  // namespace postern::policy
