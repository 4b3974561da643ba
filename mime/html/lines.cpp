#include "mime/html/lines.hpp"

#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

constexpr double kAscent = 0.85;  // in em

}  // namespace

Lines::Lines(const css::Style& container, const Rect& area)
    : container_(container), area_(area), used_(container.text_indent.of(area.width)) {}

void Lines::stretch(const css::Style& style) {
  const double above = style.line_size() / 2 + (kAscent - 0.5) * style.font_size;
  above_ = std::max(above_, above + raised_);
  below_ = std::max(below_, style.line_size() - above - raised_);
}

void Lines::make_room(double width, bool may_wrap) {
  if (open_ && may_wrap && used_ + pending_space_ + width > area_.width + 1) finish_line();
  if (open_) used_ += pending_space_;
  pending_space_ = 0;
  open_ = true;
}

void Lines::add_gap(std::string_view gap, const css::Style& style) {
  if (!style.keeps_lines && !style.keeps_spaces) gap = gap.substr(0, 1);
  for (const char& c : gap) {
    if (c == '\n' && style.keeps_lines) {
      break_line();
    } else if (style.keeps_spaces) {
      used_ += width_of({&c, 1}, style);
    } else if (pending_space_ == 0) {
      pending_space_ = width_of(" ", style);
    }
  }
}

void Lines::add_text(Box& text) {
  const css::Style& style = *text.style;

  for (Word& word : text.words) {
    add_gap(word.gap, style);
    make_room(word.width, style.wraps);
    const double size = style.glyph_size();
    word.rect = {used_, -kAscent * size - raised_, std::max(word.width, 0.0), size};
    items_.push_back({&word.rect, true});
    used_ += word.width;
    stretch(style);
  }
  add_gap(text.last_gap(), style);
}

void Lines::add_box(Box& box, double margin_left, double margin_right, double margin_top,
                    double margin_bottom) {
  const double height = margin_top + box.frame.height + margin_bottom;
  make_room(margin_left + box.frame.width + margin_right,
            container_.wraps && box.layout() != css::Layout::cell);
  const bool on_baseline = box.is_replaced() && !box.style->floats;
  box.frame.x = used_ + margin_left;
  box.frame.y = margin_top - (on_baseline ? height : 0);
  used_ = box.frame.right() + margin_right;
  // Only a float that is pushed out is placed as one; the others may as well stay on the line.
  if (box.style->floats == 1 && margin_right < 0)
    box.frame.x = area_.width - margin_right - box.frame.width;
  items_.push_back({&box.frame, on_baseline});
  tallest_box_ = std::max(tallest_box_, height);
  if (on_baseline) above_ = std::max(above_, height);
}

void Lines::break_line() {
  open_ = true;
  finish_line();
}

void Lines::finish_line() {
  if (!open_) return;
  const double raised = std::exchange(raised_, 0);
  stretch(container_);
  raised_ = raised;
  const bool mirrored = container_.right_to_left;
  const double align = container_.align.value_or(mirrored ? 1 : 0);
  const double shift = std::max(0.0, area_.width - used_) * (mirrored ? 1 - align : align);
  for (const auto& [rect, on_baseline] : items_) {
    rect->x = area_.x + (mirrored ? area_.width - shift - rect->right() : shift + rect->x);
    rect->y += area_.y + (on_baseline ? above_ : 0);
  }
  area_.y += std::max(above_ + below_, tallest_box_);
  items_.clear();
  open_ = false;
  used_ = pending_space_ = tallest_box_ = 0;
  above_ = below_ = kNothing;
}

}  // namespace postern::mime
