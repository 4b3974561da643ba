#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern::cli {

// The decision, its findings, what was removed, and the message as its reader would get it.
void print_report(const store::Mail& mail, const Outcome& outcome, bool json);

}  // namespace postern::cli
