#pragma once

#include <vector>

#include "mime/html/box.hpp"

namespace postern::mime {

// Breaks words and small boxes into lines within one container.
class Lines {
 public:
  // `area` has the left edge and the width of the lines, and the top of the first.
  Lines(const css::Style& container, const Rect& area);

  double x() const { return area_.x + used_; }
  double y() const { return area_.y; }  // of the open line, or of the next
  bool is_open() const { return open_; }

  void add_text(Box& text);
  void add_box(Box& box, double margin_left, double margin_right, double margin_top,
               double margin_bottom);
  void add_space(double width) { used_ += width; }
  void raise(double distance) { raised_ += distance; }

  void break_line();  // even an empty one, as <br> does
  void finish_line();
  void move_down(double distance) { area_.y += distance; }

 private:
  // Below any real value: with a small line-height, a line ends above its baseline.
  static constexpr double kNothing = -1e9;

  struct Item {
    Rect* rect;
    bool on_baseline;
  };

  void add_gap(std::string_view gap, const css::Style& style);
  void make_room(double width, bool may_wrap);
  void stretch(const css::Style& style);

  const css::Style& container_;
  Rect area_;
  std::vector<Item> items_;
  bool open_ = false;
  double used_;
  double pending_space_ = 0;
  double raised_ = 0;
  double above_ = kNothing;  // the baseline
  double below_ = kNothing;
  double tallest_box_ = 0;
};

}  // namespace postern::mime
