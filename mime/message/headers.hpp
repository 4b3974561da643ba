#pragma once

#include <vector>

#include "mime/model.hpp"

namespace postern::mime {

// `fields` are as Part holds them.
Headers read_headers(const std::vector<Field>& fields, Remarks& remarks);

}  // namespace postern::mime
