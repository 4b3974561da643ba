// A style sheet, up to a "|", on a page that has most kinds of box; then a style attribute.
#include "mime/html/text.hpp"
#include "mime/text/charset.hpp"
#include "target.hpp"

void postern::fuzz(std::string_view input) {
  std::string text = mime::to_utf8(input, "utf-8");
  std::erase_if(text, [](char c) { return c == '<' || c == '\0'; });
  const std::string sheet = text.substr(0, text.find('|'));
  std::string attribute = text.substr(sheet.size()).erase(0, 1);
  std::erase(attribute, '"');
  mime::Remarks remarks;
  mime::visible_text("<style>" + sheet + "</style><div id=a class='b c' style=\"" + attribute +
                         "\">one<p>two <a href=x>three</a></p><table><tr><td>four<td><img>"
                         "</table><ul><li>five<li><span lang=en>six</span></ul></div>",
                     {}, remarks);
}
