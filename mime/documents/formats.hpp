// One reader for each format that is not a ZIP package. Each may throw Unreadable.
#pragma once

#include <string_view>
#include <vector>

#include "mime/documents/transcript.hpp"

namespace postern::mime {

void read_rtf(std::string_view bytes, Transcript& transcript);

void read_calendar(const std::string& text, const ReadOptions& options, Transcript& transcript,
                   Remarks& remarks);

// The files in a winmail.dat.
std::vector<Attachment> files_in_tnef(std::string_view bytes);

}  // namespace postern::mime
