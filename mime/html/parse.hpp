#pragma once

#include <gumbo.h>

#include <memory_resource>
#include <string_view>

namespace postern::mime {

inline constexpr int kMaxHtmlDepth = 512;

[[noreturn]] void refuse_depth();

// An HTML document as gumbo parses it. Sandbox only: gumbo's asserts are live.
class ParsedHtml {
 public:
  // `html` must outlive it. Throws Unreadable for nesting that would take gumbo too long or too
  // much memory.
  explicit ParsedHtml(std::string_view html);

  const GumboNode& document() const { return *output_->document; }
  const GumboNode& root() const { return *output_->root; }
  bool quirks() const { return document().v.document.doc_type_quirks_mode == GUMBO_DOCTYPE_QUIRKS; }

 private:
  static void* allocate(void* self, std::size_t size);

  std::pmr::monotonic_buffer_resource arena_;
  std::size_t room_;
  const GumboOutput* output_ = nullptr;
};

}  // namespace postern::mime
