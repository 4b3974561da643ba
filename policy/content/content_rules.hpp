// The outbound rules that look at what a reply says, whoever it goes to.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "mime/model.hpp"
#include "policy/verdict.hpp"

namespace postern::policy {

struct ContentSettings {
  std::vector<std::string> allowed_urls;            // outbound.urls.allow
  std::vector<std::string> pii_skipped_detectors;   // outbound.pii.skip
  std::map<std::string, std::string> pii_patterns;  // outbound.pii.patterns: name to expression
  std::vector<std::string> pii_exempt;              // outbound.pii.exempt
  std::vector<std::string> canaries;                // outbound.canaries
};

// A setting that cannot be used. what() names the cause, and never repeats a canary.
class BadSetting : public std::runtime_error {
 public:
  BadSetting(std::string bad_value, const std::string& cause)
      : std::runtime_error(cause), value(std::move(bad_value)) {}

  std::string value;  // exactly as it was given, so that the caller can name its line
};

// Compiled once for a policy; apply() may run on many threads at once.
class ContentRules {
 public:
  explicit ContentRules(const ContentSettings& settings);  // throws BadSetting
  ~ContentRules();

  // Applies the rules canary, quoted_label, link, remote_image, pii and hidden_content. They see
  // the bodies, the subject, display names, `headers.other` and the attachments' names.
  void apply(mime::OutboundMessage& message, Verdict& verdict) const;

  // Whether the rules canary, link or pii would find anything in a short value, such as an ID.
  bool objects_to(std::string_view value) const;

  // For logs and audit records: the text with PII and canaries masked.
  std::string masked(std::string_view text) const;

 private:
  struct Compiled;
  std::unique_ptr<const Compiled> compiled_;
};

}  // namespace postern::policy
