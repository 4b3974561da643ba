#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mime/model.hpp"

namespace postern::net {

struct HttpAnswer {
  long status = 0;
  std::string body;
};

struct HttpCall {
  std::string method = "POST";
  std::string url;
  std::vector<mime::Field> headers;
  std::string body;
  std::filesystem::path ca_file;  // trusted instead of the system's authorities
};

// No byte of the request has left.
struct NotConnected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Blocks for at most 30 seconds, takes at most 1 MiB, and follows no redirect. Throws
// std::runtime_error if there is no answer.
HttpAnswer fetch(const HttpCall& call);

HttpAnswer post_form(const std::string& url, const std::vector<mime::Field>& form,
                     const std::filesystem::path& ca_file);

// Whether `url` is an https URL, or an http one on loopback.
bool is_private_url(const std::string& url);

}  // namespace postern::net
