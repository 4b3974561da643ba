#pragma once

#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// Replaces base64, hex and percent runs by a note: a model can read them and a person cannot.
// Tracking numbers, UUIDs and hashes up to SHA-256 stay.
std::string replace_blobs(std::string_view text, const ReadOptions& options, Remarks& remarks);

}  // namespace postern::mime
