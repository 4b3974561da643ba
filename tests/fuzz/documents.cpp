// Every format but PDF, whose parser is poppler's.
#include "mime/documents/contents/contents.hpp"
#include "mime/documents/read.hpp"
#include "target.hpp"

void postern::fuzz(std::string_view input) {
  const mime::Attachment file{.name = "file", .content = std::string(input)};
  if (mime::is_pdf(input)) return;
  mime::read_document(file, {});
  mime::open_file(file);
}
