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

// Blocks for at most 30 seconds, takes at most 1 MiB, and follows no redirect. With no `ca_file`,
// the system's authorities are trusted. Throws std::runtime_error if there is no answer.
HttpAnswer post_form(const std::string& url, const std::vector<mime::Field>& form,
                     const std::filesystem::path& ca_file);

// Whether `url` is an https URL, or an http one on loopback.
bool is_private_url(const std::string& url);

}  // namespace postern::net
