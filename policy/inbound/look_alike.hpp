#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mime/model.hpp"

namespace postern::policy {

// How the sender poses as someone else, if they do: by a domain that resembles one of `domains`, or
// by a display name that holds another domain's address.
std::optional<std::string> imitation(const mime::Mailbox& from,
                                     const std::vector<std::string>& domains);

}  // namespace postern::policy
