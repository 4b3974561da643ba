#include "gateway/pipeline/pasted_address.hpp"

#include <set>

#include "gateway/base/errors.hpp"
#include "mime/message/address.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"

namespace postern {

std::optional<std::string> address_in(std::string_view text) {
  text = mime::trim(text.substr(0, text.find_last_not_of(" \t\r\n,;") + 1));
  std::set<std::string> found;
  const auto add = [&](std::string_view piece) {
    piece = mime::trim(piece);
    if (mime::istarts_with(piece, "mailto:"))
      piece = piece.substr(0, piece.find('?')).substr(sizeof "mailto:" - 1);
    if (const auto address = mime::parse_address(piece)) found.insert(*address);
  };
  add(text);
  const bool ends_in_bracket = text.ends_with('>') || text.ends_with(']');
  for (std::string_view rest = text; ends_in_bracket && rest.find_first_of("<[") < rest.size();) {
    rest.remove_prefix(rest.find_first_of("<[") + 1);
    add(rest.substr(0, rest.find_first_of("<>[]")));
  }
  if (found.size() > 1) throw BadInput("search for one address at a time");
  return found.empty() ? std::nullopt : std::optional(*found.begin());
}

std::optional<std::string> party_in(std::string_view text) {
  if (auto address = address_in(text)) return address;
  const auto host = mime::ascii_host(text.substr(text.starts_with('@') ? 1 : 0));
  return host ? std::optional('@' + *host) : std::nullopt;
}

}  // namespace postern
