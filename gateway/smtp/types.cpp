#include "gateway/smtp/types.hpp"

#include <fmt/format.h>

namespace postern::smtp {

std::string to_string(const HostPort& address) {
  if (address.host.find(':') == std::string::npos) {
    return fmt::format("{}:{}", address.host, address.port);
  }
  return fmt::format("[{}]:{}", address.host, address.port);
}

}  // namespace postern::smtp
