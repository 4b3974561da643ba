// Office Open XML (ECMA-376) and OpenDocument. Each reader may throw Unreadable.
#pragma once

#include "mime/documents/transcript.hpp"
#include "mime/documents/zip.hpp"

namespace postern::mime {

struct OfficeFormat {
  std::string type;
  void (*read)(Zip&, Transcript&);
};

// Nothing for an archive that is no office document.
std::optional<OfficeFormat> office_format(Zip& zip);

void read_docx(Zip& zip, Transcript& transcript);
void read_xlsx(Zip& zip, Transcript& transcript);
void read_pptx(Zip& zip, Transcript& transcript);
void read_open_document(Zip& zip, Transcript& transcript);

}  // namespace postern::mime
