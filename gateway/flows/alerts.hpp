// Tells the admins. An alert names IDs, agents and domains, and never what a message says.
#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern {

// Once in alerts.repeat_after for one kind and topic.
void raise_alert(const Gateway& gateway, store::Transaction& transaction, const std::string& kind,
                 const std::string& topic, const std::string& text);

// Counts `mail` for its kind and topic, and raises an alert past alerts.spike.
void watch_spike(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
                 const std::string& kind, const std::string& topic, std::string_view what);

// Raises the alerts that one message's findings call for.
void watch_findings(const Gateway& gateway, store::Transaction& transaction,
                    const store::Mail& mail, const Outcome& outcome);

}  // namespace postern
