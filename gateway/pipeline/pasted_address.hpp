// Addresses as a person copies them from a mail client into a search.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern {

// A bare address, or the one in "Name <address>", Outlook's "Name [mailto:address]" or
// "mailto:address". Throws BadInput if there are several.
std::optional<std::string> address_in(std::string_view text);

// That address, or else "@domain".
std::optional<std::string> party_in(std::string_view text);

}  // namespace postern
