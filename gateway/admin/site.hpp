#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/http/message.hpp"

namespace postern::admin {

// The admin listener: the console's files and the health checks for anyone, and all else for those
// who are logged in.
http::Response serve(const Gateway& gateway, const http::Request& request);

}  // namespace postern::admin
