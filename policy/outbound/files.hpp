// Files in a reply go unchanged or not at all.
#pragma once

#include "policy/outbound/audience.hpp"

namespace postern::policy {

struct FileKind {
  std::string_view name;  // in the policy
  std::string_view type;
  std::string_view extensions;
};

std::span<const FileKind> sendable_kinds();

// An attachment, and then each file inside it.
struct Opened {
  std::string name;  // empty for a part of a document
  mime::Contents contents;
};
using OpenedFile = std::vector<Opened>;

// Applies every outbound rule to one attachment. False if it is to be removed.
bool judge_attachment(mime::Attachment& file, const OpenedFile& opened, const Audience& audience,
                      const Policy& policy, Verdict& verdict);

}  // namespace postern::policy
