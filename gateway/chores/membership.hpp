#pragma once

#include <thread>

#include "gateway/flows/gateway.hpp"
#include "gateway/upstream/mirror.hpp"

namespace postern::chores {

// Shows the other nodes that this one lives, and mirrors each mailbox that none of them does.
class Membership {
 public:
  Membership(const Gateway& gateway, oauth::Tokens& tokens);
  ~Membership();

 private:
  void renew();

  const Gateway& gateway_;
  oauth::Tokens& tokens_;
  std::map<std::string, upstream::Mirror> mirrors_;
  std::jthread thread_;
};

}  // namespace postern::chores
