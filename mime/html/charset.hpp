#pragma once

#include <string_view>

#include "mime/text/strings.hpp"

namespace postern::mime {

// The charset that a <meta> near the start declares (HTML 13.2.3.2), or nothing.
inline std::string_view meta_charset(std::string_view bytes) {
  constexpr std::size_t kReach = 2048;
  constexpr std::string_view kKey = "charset=";
  const std::string start = to_lower(bytes.substr(0, kReach));
  const std::size_t key = start.find(kKey, start.find("<meta"));
  if (key == std::string::npos) return "";
  const std::size_t name =
      std::min(start.size(), start.find_first_not_of("\"' ", key + kKey.size()));
  // Bytes in which the tag could be read are not UTF-16, whatever it says.
  if (start.substr(name).starts_with("utf-16")) return "";
  return bytes.substr(name, std::min(start.size(), start.find_first_of("\"' ;/>", name)) - name);
}

}  // namespace postern::mime
