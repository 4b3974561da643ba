#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern::mime {

// The name that DNS would be asked for: UTS #46 A-labels in lower case, without a final dot.
std::optional<std::string> ascii_host(std::string_view host);

// The name as people read it: U-labels.
std::string unicode_host(std::string_view ascii_name);

// "mail.shop.co.uk" gives "shop.co.uk". A name that is itself a public suffix stays as it is.
std::string registrable_domain(std::string_view ascii_name);

// Whether the Public Suffix List names this top-level domain.
bool is_known_tld(std::string_view ascii_label);

// The host that a browser would go to (WHATWG URL 4.4), if `url` has "//" and a valid one.
std::optional<std::string> host_of_url(std::string_view url);

}  // namespace postern::mime
