// The HTML that an agent may send: formatting, tables, links and images. Nothing in it can run,
// fetch (but an image, which the policy judges), or move text out of sight.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mime/css/color.hpp"
#include "mime/css/sheet.hpp"

namespace postern::mime {

bool is_allowed_element(std::string_view name);
bool is_void_element(std::string_view name);
bool is_allowed_attribute(std::string_view element, std::string_view name, std::string_view value);

std::string write_color(const css::Color& color);

// "name:value;", if the property and every part of the value are allowed.
std::optional<std::string> write_declaration(const css::Declaration& declaration);

}  // namespace postern::mime
