#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace postern::mime {

// A field such as Content-Type: "value; name=value" (RFC 2045 5.1, RFC 2231).
struct Parameterised {
  std::string value;                                           // in lower case
  std::map<std::string, std::string, std::less<>> parameters;  // names in lower case

  // Empty if there is no such parameter.
  std::string_view operator[](std::string_view name) const;
};

Parameterised parse_parameterised(std::string_view field_value);

}  // namespace postern::mime
