#pragma once

#include <ErrorCodes.h>
#include <PDFDoc.h>

#include <memory>

#include "mime/model.hpp"

namespace postern::mime {

// `content` must outlive it. Throws Unreadable.
inline std::unique_ptr<PDFDoc> load_pdf(std::string_view content) {
  auto document = std::make_unique<PDFDoc>(
      new MemStream(content.data(), 0, static_cast<Goffset>(content.size()), Object(objNull)));
  if (!document->isOk())
    throw Unreadable(document->getErrorCode() == errEncrypted ? "it is encrypted"
                                                              : "it is damaged");
  return document;
}

}  // namespace postern::mime
