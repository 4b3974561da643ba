#pragma once

#include "gateway/http/message.hpp"
#include "gateway/net/server.hpp"

namespace postern::http {

// HTTP/1.1, for the console and the action gate.
std::unique_ptr<net::Server> make_server(std::string name, const net::HttpSettings& settings,
                                         Handler handler, net::IoThreads& threads,
                                         net::Server::Certificate certificate);

}  // namespace postern::http
