#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "mime/css/cascade.hpp"
#include "mime/html/box.hpp"
#include "mime/html/parse.hpp"

namespace postern::mime {

// An HTML document in which every word says whether a person sees it. Sandbox only.
class Page {
 public:
  // `html` must outlive the page. Throws Unreadable past a limit.
  explicit Page(std::string_view html);
  Page(const Page&) = delete;

  const Box& root() const { return boxes_.front(); }
  const std::vector<std::string_view>& comments() const { return comments_; }
  const std::vector<std::string>& remote_sheets() const { return sheet_.remote; }

 private:
  Box& add_element(const GumboNode& node, int depth);
  void add_contents(Box& box, const GumboVector& nodes, int depth);
  void read_sheets(const Box& box);
  void style(Box& box, const css::Style& parent, css::RuleIndex::Opened& opened);
  void style_contents(Box& box, css::RuleIndex::Opened& opened);
  void add_generated(Box& box, const css::Sources& sources, css::Pseudo pseudo);
  std::string quirk_of(const Box& box) const;
  const css::Declarations* parsed(std::string_view declarations);

  ParsedHtml parsed_;
  css::Budget budget_;
  css::Sheet sheet_;
  css::Cascade cascade_;
  std::optional<css::RuleIndex> rules_;
  std::unordered_map<std::string, css::Declarations> declarations_;  // mail repeats its styles
  std::deque<Box> boxes_;
  std::deque<css::Style> styles_;
  std::vector<std::string_view> comments_;
};

// All the text below a box, drawn or not.
std::string text_within(const Box& box);

}  // namespace postern::mime
