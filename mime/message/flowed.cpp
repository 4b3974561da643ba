#include "mime/message/flowed.hpp"

#include "mime/text/strings.hpp"

namespace postern::mime {

std::string unflow(std::string_view text, bool delete_space) {
  std::string joined;
  bool open = false;
  std::size_t open_depth = 0;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::size_t depth = std::min(line.size(), line.find_first_not_of('>'));
    line.remove_prefix(depth);
    if (line.starts_with(' ')) line.remove_prefix(1);  // space-stuffing, 4.4
    const bool separator = line == "-- ";              // 4.3
    if (open && (depth != open_depth || separator)) {  // 4.5
      joined += '\n';
      open = false;
    }
    if (!open && depth > 0) joined.append(depth, '>') += ' ';
    open = line.ends_with(' ') && !separator;
    open_depth = depth;
    if (open && delete_space) line.remove_suffix(1);
    joined += line;
    if (!open) joined += '\n';
  }
  return joined;
}

}  // namespace postern::mime
