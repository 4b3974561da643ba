#pragma once

#include "gateway/config/site.hpp"
#include "gateway/imap/settings.hpp"
#include "gateway/mailbox/settings.hpp"

namespace postern {

imap::Settings read_imap(const policy::Setting& imap, const Site& site);

// From the agent's `mailbox`, `folders` and `delete`.
mailbox::Settings read_mailbox(const policy::Setting& agent, const Site& site);

}  // namespace postern
