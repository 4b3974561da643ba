#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/system/json.hpp"

namespace postern::cli {

// The decision, its findings, what was removed, and the message as its reader would get it.
void print_report(const store::Mail& mail, const Outcome& outcome);
json::object json_report(const store::Mail& mail, const Outcome& outcome);

}  // namespace postern::cli
