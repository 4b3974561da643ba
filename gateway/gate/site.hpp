#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/http/message.hpp"

namespace postern::gate {

// The agents' listener: /tools and /mcp. Nothing here can approve anything.
http::Response serve(const Gateway& gateway, const http::Request& request);

}  // namespace postern::gate
