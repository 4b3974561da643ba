// What one box paints, as patches that have no turn yet.
#pragma once

#include <vector>

#include "mime/html/scene.hpp"

namespace postern::mime {

using Patches = std::vector<Patch>;

struct Shift {
  Range x;
  Range y;
};

// Appends its colour and its images, the lowest first. Each is a copy of `area`.
void add_backgrounds(const css::Style& style, const Patch& area, Patches& into);

// Shadows, backgrounds and borders, the lowest first.
void add_box_patches(const Frame& frame, bool with_background, Patches& into);

// What a row or a column paints on one of its cells.
void add_part_patches(const Box& part, const Frame& cell, bool fills_it, Patches& into);
// Its shadows and its outline, if it lies in `region`.
void add_patches_around_part(const Box& part, const Region& region, Patches& into);

void add_collapsed_borders(const Frame& table, Patches& into);
void add_outline(const Frame& frame, Patches& into);

// The same for an inline box on one of its lines. `over_text` gets what is painted after its text.
void add_inline_patches(const Box& box, const Frame& line, const Shift& shift, bool quirks,
                        Patches& under_text, Patches& over_text);

// What a run of words paints besides thin letters. Transforms enlarge it by up to `scale`.
void add_halos(const Box& text, std::span<const Word> run, double decoration, double scale,
               Patches& under_text, Patches& over_text);

// Letters on lines that are too low for them cover those of the lines above and below.
void add_piled_letters(const Box& text, std::span<const Word> run, bool quirks, Patches& over_text);

}  // namespace postern::mime
