#include "mime/html/parse.hpp"

#include <fmt/format.h>

#include "mime/model.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// The parser closes many elements that this count leaves open, so it is given leeway. The tree's
// real depth is checked afterwards.
constexpr std::size_t kMaxOpenTags = std::size_t{4} * kMaxHtmlDepth;

constexpr std::string_view kNeverNest =
    "br p a img hr meta link input col area base wbr source track embed param option dd dt tbody "
    "thead tfoot colgroup html head body nobr";

// gumbo's time is quadratic in the depth, so that is estimated first.
void check_depth(std::string_view html) {
  constexpr std::size_t kLongestName = 32;
  std::vector<std::string> open;
  const auto close_to = [&](const auto& found, std::size_t kept) {
    if (found != open.rend()) open.resize(open.rend() - found - 1 + kept);
  };
  for (auto at = html.find('<'); at != std::string_view::npos; at = html.find('<', at + 1)) {
    std::string_view tag = html.substr(at + 1, kLongestName);
    const bool closes = tag.starts_with('/');
    if (closes) tag.remove_prefix(1);
    if (tag.empty() || !is_alpha(tag.front())) continue;
    const std::string name = to_lower(tag.substr(0, tag.find_first_of(" \t\r\n/>")));
    if (is_one_of(name, kNeverNest) || contains(name, ':') || contains(name, '@')) continue;
    if (is_one_of(name, "td th tr li")) {
      const auto holds_it = [&](const std::string& other) {
        return is_one_of(other, name == "li" ? "ul ol" : "table");
      };
      close_to(std::find_if(open.rbegin(), open.rend(), holds_it), 1);
    } else if (closes) {
      close_to(std::find(open.rbegin(), open.rend(), name), 0);
    } else {
      open.push_back(name);
    }
    if (open.size() > kMaxOpenTags) refuse_depth();
  }
}

}  // namespace

void refuse_depth() {
  throw Unreadable(fmt::format("its HTML is nested more than {} deep", kMaxHtmlDepth));
}

// Misnested formatting elements are copied for every block, which has no other bound.
ParsedHtml::ParsedHtml(std::string_view html) : room_((16 << 20) + 200 * html.size()) {
  check_depth(html);
  GumboOptions options = kGumboDefaultOptions;
  options.allocator = allocate;
  options.deallocator = [](void*, void*) {};
  options.userdata = this;
  options.max_errors = 0;
  output_ = gumbo_parse_with_options(&options, html.empty() ? "" : html.data(), html.size());
}

void* ParsedHtml::allocate(void* self, std::size_t size) {
  auto& parsed = *static_cast<ParsedHtml*>(self);
  if (size > parsed.room_) throw Unreadable("its HTML makes far more elements than it has tags");
  parsed.room_ -= size;
  return parsed.arena_.allocate(std::max<std::size_t>(size, 1), alignof(void*));
}

}  // namespace postern::mime
