#pragma once

#include "gateway/gate/proposal.hpp"
#include "gateway/http/message.hpp"

namespace postern::gate {

// The Model Context Protocol over streamable HTTP, without sessions or streams.
http::Response serve_mcp(const Gateway& gateway, const Login& login, const http::Request& request);

}  // namespace postern::gate
