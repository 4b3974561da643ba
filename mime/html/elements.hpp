// Every element is modelled by the default styles, harmless or unknown. One that a browser does not
// know is a plain inline box there too, so it is harmless.
#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Whether a picture or a control is drawn in its place.
bool is_replaced(std::string_view name);

// For an element that a browser lays out or paints in a way that is not worked out.
css::Doubt doubt_about(const Box& element);

// A fieldset's legend, which comes first wherever it is written (HTML 15.3.12). Else null.
Box* legend_of(const Box& container);

// For a block or a break that may stay on its line, with what comes after it.
css::Doubt doubt_about_place(const Box& element);

// Why `child` is not drawn in it, whatever their styles say.
Verdict why_never_drawn(const Box& element, const Box& child);

}  // namespace postern::mime
