#pragma once

#include "mime/html/page.hpp"

namespace postern::mime {

// Notes the text of a page that a person does not see, with the reasons.
void note_removed_text(const Page& page, Remarks& remarks);

}  // namespace postern::mime
