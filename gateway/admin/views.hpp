// What the console and the commands show, in the shapes of openapi.yaml.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/audit.hpp"
#include "gateway/store/messages.hpp"
#include "gateway/system/json.hpp"

namespace postern::admin {

json::object overview(const Gateway& gateway, std::int64_t hours);
json::array pauses_view(store::Transaction& transaction);
std::string metrics_view(const Gateway& gateway);

json::object held_page(const Gateway& gateway, std::string_view direction, std::int64_t offset,
                       std::int64_t count);
json::object held_view(const Gateway& gateway, const std::string& id);

json::object search_page(store::Store& store, store::Search search, std::int64_t count);
json::object timeline(store::Store& store, const std::string& id);
json::object message_view(const Gateway& gateway, const std::string& id);
json::object report_view(const Gateway& gateway, const store::Mail& mail, const Outcome& outcome);

// With its detail's fields, unless that is erased.
json::object record_view(const store::AuditRecord& record);

json::object policy_view(const policy::Policy& policy);

}  // namespace postern::admin
