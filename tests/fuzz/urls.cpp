#include "mime/text/charset.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "policy/content/link_finder.hpp"
#include "policy/content/url_allowlist.hpp"
#include "policy/content/views.hpp"
#include "target.hpp"

void postern::fuzz(std::string_view input) {
  static const policy::UrlAllowlist allowlist({"shop.example"});
  const policy::PlainView view(mime::to_utf8(input, "utf-8"));
  for (const auto [begin, end] : policy::find_links(view.text())) {
    require(begin < end && end <= view.text().size());
    const std::string link = view.text().substr(begin, end - begin);
    policy::link_host(link);
    if (allowlist.allows(link) && mime::istarts_with(link, "https://"))
      require(mime::host_of_url(link) == "shop.example");
  }
}
