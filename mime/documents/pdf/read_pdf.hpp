// Built on poppler (GPL), so only the PDF helper links it.
#pragma once

#include "mime/model.hpp"

namespace postern::mime {

// Loads all that read_pdf() needs from files. Call it once, before the sandbox closes.
void prepare_pdf_reader();

Document read_pdf(const Attachment& file, const ReadOptions& options);

// As open_file().
Contents open_pdf(const Attachment& file);

}  // namespace postern::mime
