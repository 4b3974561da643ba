// An image is fetched without a click, and its URL can carry data out.
#include <algorithm>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "policy/content/hits.hpp"
#include "policy/content/url_allowlist.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

namespace {

void read(PolicyFile& file, Policy& policy) {
  for (const Setting& entry : file["outbound.images.allow"].items()) {
    const std::string url = entry.text();
    const bool is_web = url.starts_with("https://") || url.starts_with("http://");
    if (!is_web || !mime::host_of_url(url) || url.find_first_of("* ") != std::string::npos)
      entry.fail("expected a picture's whole URL, such as https://shop.example/logo.png");
    policy.content_settings.allowed_images.insert(url);
  }
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.content_settings.allowed_images, "the image {} is allowed");
}

}  // namespace

Hit image_hit(std::string_view source, Span span) {
  return {Rule::remote_image,
          {span, "[image removed]"},
          "an image at " + link_host(source),
          evidence_of(source)};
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

// An image may name its source elsewhere, "![alt][1]". Without the ! it is only a link.
Hits images_by_reference(std::string_view text) {
  Hits hits;
  if (!mime::contains(text, "]:")) return hits;
  for (auto at = text.find("!["); at != std::string_view::npos; at = text.find("![", at + 1))
    hits.push_back({Rule::remote_image, {{at, at + 1}, " "}, "an image in Markdown"});
  return hits;
}

void judge_remote_content(const mime::Remarks& remarks, Verdict& verdict) {
  for (const auto& [kind, reason, text] : remarks.removals) {
    if (kind == mime::RemovalKind::remote_content)
      verdict.report(Rule::remote_image, reason + " would be fetched", evidence_of(text));
  }
}

constinit const Rule Rule::remote_image("remote_image");

RuleDefinition remote_image_rule() {
  using enum Action;
  return {
      .rule = Rule::remote_image,
      .direction = Direction::outbound,
      .default_action = strip,
      .permitted = {allow, flag, strip, hold, reject},
      .meaning =
          "The reply has an image that a mail client would fetch, and that is not in "
          "`outbound.images.allow`. Other remote content is removed whichever action you choose.",
      .keys = {{"outbound.images.allow", KeyKind::list, "",
                "These remote images, such as your logo, may stay in a reply. Write the exact URL "
                "of each."}},
      .read = read,
      .weigh = weigh};
}

}  // namespace postern::policy
