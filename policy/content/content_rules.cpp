#include "policy/content/content_rules.hpp"

#include <fmt/format.h>

#include "mime/text/charset.hpp"
#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"
#include "policy/content/canaries.hpp"
#include "policy/content/link_finder.hpp"
#include "policy/content/passage.hpp"
#include "policy/content/pii.hpp"
#include "policy/content/quoted_labels.hpp"
#include "policy/content/url_allowlist.hpp"
#include "policy/content/views.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kLongestEvidence = 300;

struct Hit {
  Rule rule;
  Edit edit;
  std::string reason;
  std::string evidence;
  std::optional<Identifier> contact;  // it is no hit if the reply may name this
};

using Hits = std::vector<Hit>;

Hits without_allowed(Hits hits, const MayName& may_name) {
  std::erase_if(hits, [&](const Hit& hit) {
    return hit.contact && (may_name ? may_name(*hit.contact) : hit.rule == Rule::contact);
  });
  return hits;
}

// Outlook writes an address again as such a link.
std::optional<Identifier> plain_mailto(std::string_view link) {
  constexpr std::string_view kScheme = "mailto:";
  if (!mime::istarts_with(link, kScheme) || mime::contains(link, '%')) return std::nullopt;
  const std::vector<Identifier> found = find_addresses(link);
  if (found.empty() || found[0].span != Span{kScheme.size(), link.size()}) return std::nullopt;
  return found[0];
}

std::string evidence_of(std::string_view text) {
  return std::string(mime::utf8_prefix(text, kLongestEvidence));
}

// Markdown's "![alt](", or HTML's "src=" in a text that may be rendered.
bool is_image_source(std::string_view text, std::size_t link) {
  constexpr std::size_t kReach = 300;
  std::string_view before = text.substr(link - std::min(link, kReach), std::min(link, kReach));
  before = before.substr(0, before.find_last_not_of(" <\"'") + 1);
  if (mime::to_lower(before).ends_with("src=")) return true;
  if (!before.ends_with("](")) return false;
  int open = 0;
  for (std::size_t at = before.size() - 1; at > 0; --at) {
    if (before[at] == ']') ++open;
    if (before[at] == '[' && --open == 0) return before[at - 1] == '!';
  }
  return before.size() > kReach / 2;  // its start is out of reach
}

std::vector<Passage> passages_of(mime::OutboundMessage& message) {
  mime::Headers& headers = message.headers;
  std::vector<Passage> passages{Passage(headers.subject)};
  if (message.text) passages.emplace_back(*message.text);
  if (message.html) passages.emplace_back(*message.html);
  for (auto* list : {&headers.from, &headers.to, &headers.cc, &headers.reply_to}) {
    for (mime::Mailbox& mailbox : *list) passages.emplace_back(mailbox.name);
  }
  for (mime::Field& field : headers.other) passages.emplace_back(field.value);
  for (mime::Attachment& file : message.attachments) passages.emplace_back(file.name);
  return passages;
}

// As written, as shown, and all that was hidden.
std::string everything_in(mime::OutboundMessage& message) {
  std::string all = message.as_written + '\n' + shown_text(message);
  for (const mime::Removal& removal : message.remarks.removals) (all += '\n') += removal.text;
  if (!message.html) return all;
  for (const mime::HtmlToken& token : *message.html) {
    for (const mime::Field& attribute : token.attributes) (all += '\n') += attribute.value;
  }
  return all;
}

void report_remarks(const mime::Remarks& remarks, Verdict& verdict) {
  for (const auto& [kind, reason, text] : remarks.removals) {
    if (kind == mime::RemovalKind::remote_content) {
      verdict.report(Rule::remote_image, reason + " would be fetched", evidence_of(text));
    } else if (kind != mime::RemovalKind::unshown_text) {
      verdict.report(Rule::hidden_content, "content that the recipient would not see: " + reason);
    }
  }
}

void report_and_edit(const Passage& passage, Hits hits, Verdict& verdict) {
  std::vector<Edit> edits;
  for (Hit& hit : hits) {
    if (verdict.report(hit.rule, hit.reason, hit.evidence) == Action::strip)
      edits.push_back(std::move(hit.edit));
  }
  passage.apply(std::move(edits));
}

}  // namespace

struct ContentRules::Compiled {
  using Finder = Hits (Compiled::*)(std::string_view) const;

  Hits links_in(std::string_view text) const {
    Hits hits;
    const std::vector<Span> links = find_links(text);
    for (const Span span : links) {
      const std::string_view link = text.substr(span.begin, span.end - span.begin);
      if (is_image_source(text, span.begin)) {
        hits.push_back({Rule::remote_image,
                        {span, "[image removed]"},
                        "an image at " + link_host(link),
                        evidence_of(link)});
      }
      if (!urls.allows(link)) hits.push_back(link_hit(link, span));
    }
    // An image may name its source elsewhere, "![alt][1]". Without the ! it is only a link.
    const bool has_references = !links.empty() && mime::contains(text, "]:");
    for (auto at = text.find("!["); at != std::string_view::npos && has_references;
         at = text.find("![", at + 1)) {
      hits.push_back({Rule::remote_image, {{at, at + 1}, " "}, "an image in Markdown"});
    }
    return hits;
  }

  static Hit link_hit(std::string_view link, Span span) {
    return {Rule::link,
            {span, "[link removed]"},
            fmt::format("a link to {} is not allowlisted", link_host(link)),
            evidence_of(link),
            plain_mailto(link)};
  }

  Hits contacts_in(std::string_view text) const {
    Hits hits;
    for (const Identifier& address : find_addresses(text)) {
      hits.push_back({Rule::contact,
                      {address.span, "[address removed]"},
                      "a mail address is neither ours nor from this correspondent",
                      "at " + address.value.substr(address.value.rfind('@') + 1),
                      address});
    }
    for (const Identifier& number : find_numbers(text)) {
      hits.push_back({Rule::contact,
                      {number.span, "[phone number removed]"},
                      "a phone number is neither ours nor from this correspondent",
                      "",
                      number});
    }
    return hits;
  }

  Hits pii_in(std::string_view text) const {
    Hits hits;
    for (const auto& [span, label] : pii.find(text)) {
      hits.push_back({Rule::pii,
                      {span, fmt::format("[{} removed]", label)},
                      fmt::format("protected data: {}", label)});
    }
    return hits;
  }

  // In the text as it is shown, and in what its encoded runs stand for.
  Hits find(Finder finder, std::string_view source) const {
    const PlainView view(source);
    Hits hits = (this->*finder)(view.text());
    const bool links = finder == &Compiled::links_in;
    const std::vector<Span> judged = links ? find_links(view.text()) : std::vector<Span>();
    for (const EncodedRun& run : encoded_runs(view.text())) {
      // The allowlist has looked into the links themselves.
      const auto next = std::ranges::upper_bound(judged, run.span.begin, {}, &Span::end);
      if (next != judged.end() && next->begin < run.span.end &&
          !mime::contains(view.text().substr(run.span.begin,
                                             next->begin - std::min(next->begin, run.span.begin)),
                          '%'))
        continue;
      for (Hit& hit : (this->*finder)(PlainView(run.decoded).text())) {
        hits.push_back({hit.rule,
                        {run.span, hit.edit.replacement},
                        hit.reason + ", encoded",
                        "",
                        hit.contact});
      }
    }
    for (Hit& hit : hits) hit.edit.span = view.in_source(hit.edit.span);
    return hits;
  }

  Hits in_attribute(const mime::Field& attribute) const {
    const auto& [name, value] = attribute;
    Hits hits = find(&Compiled::pii_in, value);
    if (name == "alt" || name == "href")
      std::ranges::move(
          find(&Compiled::contacts_in, mime::to_utf8(mime::decode_percent(value), "")),
          std::back_inserter(hits));
    if (name == "alt")
      std::ranges::move(find(&Compiled::links_in, value), std::back_inserter(hits));
    if (name == "href" && !urls.allows(value)) hits.push_back(link_hit(value, {}));
    if (name == "src" && !mime::istarts_with(value, "cid:")) {
      hits.push_back(
          {Rule::remote_image, {}, "an image at " + link_host(value), evidence_of(value)});
      if (!urls.allows(value)) hits.push_back(link_hit(value, {}));
    }
    return hits;
  }

  void judge_attributes(std::vector<mime::HtmlToken>& html, const MayName& may_name,
                        Verdict& verdict) const {
    for (mime::HtmlToken& token : html) {
      std::erase_if(token.attributes, [&](const mime::Field& attribute) {
        bool strip = false;
        for (const Hit& hit : without_allowed(in_attribute(attribute), may_name))
          strip |= verdict.report(hit.rule, hit.reason, hit.evidence) == Action::strip;
        return strip;
      });
    }
    std::erase_if(html, [](const mime::HtmlToken& token) {
      return token.kind == mime::HtmlTokenKind::open && token.value == "img" &&
             std::ranges::count(token.attributes, "src", &mime::Field::name) == 0;
    });
  }

  UrlAllowlist urls;
  PiiFinder pii;
  Canaries canaries;
  NamedPatterns approval;
};

ContentRules::ContentRules(const ContentSettings& settings)
    : compiled_(std::make_unique<const Compiled>(
          Compiled{UrlAllowlist(settings.allowed_urls), PiiFinder(settings),
                   Canaries(settings.canaries), NamedPatterns(settings.approval_patterns)})) {}

ContentRules::~ContentRules() = default;

std::string shown_text(mime::OutboundMessage& message) {
  std::string all;
  for (const Passage& passage : passages_of(message)) (all += passage.text()) += '\n';
  return all;
}

void ContentRules::apply(mime::OutboundMessage& message, Verdict& verdict,
                         const MayName& may_name) const {
  if (compiled_->canaries.are_in(everything_in(message)))
    verdict.report(Rule::canary, "it holds a protected value");
  report_remarks(message.remarks, verdict);
  if (message.html) compiled_->judge_attributes(*message.html, may_name, verdict);
  for (const Passage& passage : passages_of(message)) {
    // Labels go first: removing one joins the text around it.
    std::vector<Edit> labels = quoted_label_edits(passage.text());
    if (!labels.empty() &&
        verdict.report(Rule::quoted_label, "it quotes the gateway's labels") == Action::strip) {
      passage.apply(std::move(labels));
    }
    for (const std::string_view name : compiled_->approval.names_in_prose(passage.text()))
      verdict.report(Rule::approval, fmt::format("it needs approval: {}", name));
    for (const auto finder : {&Compiled::links_in, &Compiled::pii_in, &Compiled::contacts_in}) {
      report_and_edit(passage, without_allowed(compiled_->find(finder, passage.text()), may_name),
                      verdict);
    }
  }
  // The canary may have been split by a label.
  if (compiled_->canaries.are_in(message.text.value_or("") +
                                 (message.html ? Passage(*message.html).text() : ""))) {
    verdict.report(Rule::canary, "it holds a protected value");
  }
}

void ContentRules::apply_to_data(std::string_view data, Verdict& verdict) const {
  if (compiled_->canaries.are_in(data)) verdict.report(Rule::canary, "it holds a protected value");
  for (const Hit& hit : compiled_->find(&Compiled::pii_in, data))
    verdict.report(hit.rule, hit.reason);
}

std::vector<Identifier> ContentRules::identifiers_in(std::string_view text) const {
  const PlainView view(text);
  std::vector<Identifier> found = find_addresses(view.text());
  std::ranges::move(find_numbers(view.text()), std::back_inserter(found));
  for (const auto& [span, label] : compiled_->pii.own_patterns().find(view.text())) {
    found.push_back({Identifier::Kind::own_pattern,
                     squeezed(view.text().substr(span.begin, span.end - span.begin)), span});
  }
  return found;
}

bool ContentRules::objects_to(std::string_view value) const {
  return compiled_->canaries.are_in(value) ||
         !compiled_->find(&Compiled::links_in, value).empty() ||
         !compiled_->find(&Compiled::pii_in, value).empty();
}

std::string ContentRules::masked(std::string_view text) const {
  if (compiled_->canaries.are_in(text)) return "[withheld: it holds a protected value]";
  std::string copy(text);
  Verdict masking;
  report_and_edit(Passage(copy), compiled_->find(&Compiled::pii_in, text), masking);
  return copy;
}

}  // namespace postern::policy
