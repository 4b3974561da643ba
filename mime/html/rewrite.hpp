#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mime/model.hpp"

namespace postern::mime {

// The visible, allowlisted part of an agent's HTML. Runs in the sandbox.
std::vector<HtmlToken> rewrite_html(std::string_view html, Remarks& remarks);

// Throws Unreadable for a token that is not on the allowlist: the sandbox is not trusted.
std::string write_html(const std::vector<HtmlToken>& tokens);

std::string escape_html(std::string_view text);

}  // namespace postern::mime
