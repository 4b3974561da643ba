#pragma once

#include <gumbo.h>

#include <memory>
#include <optional>
#include <string_view>

namespace postern::mime {

// A parsed HTML document with its styles applied. Sandbox only: gumbo's asserts are live.
class Page {
 public:
  // `html` must outlive the page. Throws Unreadable past a limit.
  explicit Page(std::string_view html);
  ~Page();

  const GumboNode& document() const;

  // Why a person does not see this text node, in a few fixed words; nothing if they do.
  std::optional<std::string_view> why_hidden(const GumboNode& text) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace postern::mime
