#include "gateway/net/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "gateway/net/addresses.hpp"
#include "mime/text/codec.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"

namespace postern::net {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::size_t collect(char* bytes, std::size_t /*one*/, std::size_t size, void* into) {
  constexpr std::size_t kLargestAnswer = 1 << 20;
  std::string& body = *static_cast<std::string*>(into);
  return body.append(bytes, size).size() <= kLargestAnswer ? size : 0;
}

}  // namespace

HttpAnswer post_form(const std::string& url, const std::vector<mime::Field>& form,
                     const std::filesystem::path& ca_file) {
  std::string body;
  for (const auto& [name, value] : form)
    body += fmt::format("{}{}={}", body.empty() ? "" : "&", name, mime::encode_percent(value));
  return fetch({.url = url, .body = body, .ca_file = ca_file});
}

HttpAnswer fetch(const HttpCall& call) {
  const auto& [method, url, fields, body, ca_file] = call;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const auto& [name, value] : fields)
    headers.reset(curl_slist_append(headers.release(), fmt::format("{}: {}", name, value).c_str()));
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  HttpAnswer answer;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  if (method != "GET") curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer.body);
  // A proxy would read the secrets in a request that was meant to stay on this machine.
  if (!mime::istarts_with(url, "https:")) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (!ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (const CURLcode error = curl_easy_perform(curl); error != CURLE_OK) {
    const std::string cause =
        fmt::format("{}: {}", mime::host_of_url(url).value_or("HTTP"), curl_easy_strerror(error));
    long sent = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    if (sent == 0) throw NotConnected(cause);
    throw std::runtime_error(cause);
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

bool is_private_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* found = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &found, 0) != CURLUE_OK) {
    return false;
  }
  const CurlText host(found, curl_free);
  return mime::istarts_with(url, "https://") ||
         (mime::istarts_with(url, "http://") &&
          (is_loopback(found) || mime::iequals(found, "[::1]")));
}

}  // namespace postern::net
