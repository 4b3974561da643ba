// Custom properties and var() (CSS Variables 1).
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "mime/css/sheet.hpp"

namespace postern::css {

// Nothing stands for the guaranteed-invalid value.
using Substituted = std::optional<std::vector<Token>>;

struct Variables {
  std::shared_ptr<const Variables> parent;
  std::map<std::string_view, Substituted> own;
};

// `declarations` are an element's, in rising order of precedence.
std::shared_ptr<const Variables> compute_variables(
    const std::vector<const Declaration*>& declarations, std::shared_ptr<const Variables> inherited,
    TokenStore& store, Budget& budget);

Substituted substitute(Tokens value, const Variables* variables, TokenStore& store, Budget& budget);

}  // namespace postern::css
