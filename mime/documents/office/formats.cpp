#include "mime/documents/office/formats.hpp"

#include "mime/documents/office/part.hpp"

namespace postern::mime {
namespace {

// Its parts must not be read as the files of an archive: they hold the hidden text too.
void refuse(Zip& /*zip*/, Transcript& /*transcript*/) {
  throw Unreadable("text is not read from this type");
}

}  // namespace

std::optional<OfficeFormat> office_format(Zip& zip) {
  const std::string open_document = "application/vnd.oasis.opendocument.";
  const std::string open_xml = "application/vnd.openxmlformats-officedocument.";
  if (zip.has("content.xml") && (zip.has("mimetype") || zip.has("META-INF/manifest.xml"))) {
    const std::string declared = zip.read("mimetype");
    for (const char* kind : {"text", "spreadsheet"}) {
      if (declared.starts_with(open_document + kind))
        return OfficeFormat{open_document + kind, read_open_document};
    }
    return OfficeFormat{"application/zip", refuse};
  }
  if (!zip.has("[Content_Types].xml") && !zip.has("_rels/.rels") && !zip.has("word/document.xml") &&
      !zip.has("xl/workbook.xml"))
    return std::nullopt;
  const std::string root = XmlPart(zip, main_part(zip)).root().name();
  if (root == "document") return OfficeFormat{open_xml + "wordprocessingml.document", read_docx};
  if (root == "workbook") return OfficeFormat{open_xml + "spreadsheetml.sheet", read_xlsx};
  if (root == "presentation")
    return OfficeFormat{open_xml + "presentationml.presentation", read_pptx};
  return OfficeFormat{"application/zip", refuse};
}

}  // namespace postern::mime
