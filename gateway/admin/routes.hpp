// The routes of openapi.yaml that need a login.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/http/message.hpp"
#include "gateway/store/admins.hpp"

namespace postern::admin {

struct Call {
  const Gateway& gateway;
  const http::Request& request;
  const store::Admin& admin;
  std::string id;  // what stands for {id} in the path
};

struct Route {
  std::string_view method;
  std::string_view path;
  json::value (*run)(const Call&);
  bool for_approvers = false;
};

const std::vector<Route>& routes();

}  // namespace postern::admin
