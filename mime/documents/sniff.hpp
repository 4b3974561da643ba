#pragma once

#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// The media type of a format that starts with a signature; empty for any other content.
std::string_view binary_type(std::string_view content);

// The media type of decoded content, or application/octet-stream if it is no text. The name and the
// declared type only ever make it HTML, as which a viewer would hide more of it.
std::string_view text_type(std::string_view text, const Attachment& file);

}  // namespace postern::mime
