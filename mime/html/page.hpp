#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "mime/html/box.hpp"
#include "mime/html/styles.hpp"
#include "mime/markup/document.hpp"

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
  struct Opened {
    css::RuleIndex::Opened defaults;
    css::RuleIndex::Opened authored;
  };

  Box& add_element(const markup::Node& element);
  void add_contents(Box& box, const markup::Node& element);
  void read_sheets(const Box& box);
  void style(Box& box, const css::Style& parent, Opened& opened);
  void style_contents(Box& box, Opened& opened);
  void restore_spaces(Box& box);
  void add_generated(Box& box, const css::Sources& sources, css::Pseudo pseudo);
  std::string quirk_of(const Box& box) const;
  const css::Declarations* parsed(std::string_view declarations);

  markup::Document document_;
  css::Budget budget_;
  css::Sheet sheet_;
  Styles styles_;
  std::optional<css::RuleIndex> rules_;
  std::unordered_map<std::string_view, css::Declarations> declarations_;
  std::deque<Box> boxes_;
  std::vector<std::string_view> comments_;
};

// All the text below a box, drawn or not.
std::string text_within(const Box& box);

}  // namespace postern::mime
