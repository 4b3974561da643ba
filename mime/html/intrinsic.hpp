#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Finds the words below `box`, and how narrow and how wide each box's content can be.
void measure(Box& box);

// Padding and border.
css::Sides<double> edges_of(const css::Style& style, double containing_width);

// Whether the box lays its children out side by side, as a table row does.
bool is_row(const Box& box);

bool is_in_flow(const Box& box);

}  // namespace postern::mime
