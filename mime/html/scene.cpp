#include "mime/html/scene.hpp"

#include <cmath>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "mime/html/elements.hpp"
#include "mime/html/flex.hpp"
#include "mime/html/patches.hpp"
#include "mime/html/replaced.hpp"
#include "mime/html/table.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::Position;

constexpr std::size_t kStepsForAPatch = 20;

// CSS 2, appendix E
enum class Phase : char { own, below, blocks, floats, lines, outlines, flow_layers, above };

struct Stack;

struct Step {
  Phase phase;
  double z = 0;
  std::size_t* rank = nullptr;
  Stack* stack = nullptr;
};

struct Stack {
  std::vector<Step> steps;
};

void assign_ranks(Stack& stack, std::size_t& rank) {
  std::ranges::stable_sort(stack.steps, {},
                           [](const Step& step) { return std::pair(step.phase, step.z); });
  for (const Step& step : stack.steps) {
    if (step.stack != nullptr) assign_ranks(*step.stack, rank);
    if (step.rank != nullptr) *step.rank = rank++;
  }
}

struct Place {
  Stack* context = nullptr;  // which positioned descendants join
  Stack* stack = nullptr;
  const Group* group = nullptr;
  const Highlight* highlight = nullptr;
  Rise rise;
  Shift shift;            // of the inline boxes around it
  double decoration = 0;  // the thickest line through or beside the text
  double scale = 1;       // the most that transforms enlarge it by
  bool is_in_doubt = false;
};

double greatest_scale(const css::Style& style) {
  double scale = 1;
  for (const css::Transform* list : {&style.scale, &style.transform}) {
    for (const css::TransformStep& step : *list) {
      const auto& m = step.matrix;
      scale *= std::max(std::hypot(m[0], m[4]), std::hypot(m[1], m[5]));
    }
  }
  return scale;
}

bool has_z(const Box& box) {
  return box.style->z_index && (box.style->position != Position::in_flow || is_item(box));
}

// Of an anonymous one, which is painted with the line that it is on.
bool is_in_inline_table(const Box& box) {
  if (box.layout() <= css::Layout::table && box.role() != css::Role::caption) return false;
  const Box* outer = box.outer_in_layout();
  return outer != nullptr && outer->is_inline();
}

bool is_stacking_context(const Box& box) {
  const css::Style& style = *box.style;
  return style.opacity < 1 || !style.filter.empty() || style.blend != css::Blend::normal ||
         style.isolates || style.will_stack || style.will_anchor || style.clip_inset ||
         has_z(box) || style.position == Position::fixed || style.position == Position::sticky ||
         anchors_all(box) || !style.doubt.reason.empty();
}

// The background of the root, or else the body's, fills the canvas (CSS Backgrounds 3, 2.11).
const Box* canvas_of(const Box& root) {
  const auto body = std::ranges::find(root.contents, "body", &Box::name);
  const bool is_bodys = !root.style->has_background() && body != root.contents.end() &&
                        !(*body)->hidden && (*body)->layout() != css::Layout::contents &&
                        !is_contained(root) && !is_contained(**body);
  return is_bodys ? *body : &root;
}

// Nothing if they are surely laid out as they are written.
std::optional<std::vector<Box*>> reordered_contents(const Box& box) {
  if (box.contents.size() < 2) return std::nullopt;
  if (box.grid != nullptr || (box.items.size() == 1 && box.items[0]->grid != nullptr))
    return in_table_order(box.contents);
  const Box* legend = legend_of(box);
  if (legend == nullptr && box.layout() != css::Layout::flex && box.layout() != css::Layout::grid)
    return std::nullopt;
  std::vector<Box*> order = box.contents;
  std::ranges::stable_sort(order, {}, [&](const Box* child) {
    if (legend != nullptr) return child == legend ? -1.0 : 0;
    return child->is_in_flow() && !child->is_text() ? child->style->order : 0;
  });
  return order;
}

bool is_part_of_message(std::string_view url) {
  return istarts_with(trim(url), "cid:");
}

class Setter {
 public:
  Setter(Scene& scene, Layout& layout)
      : scene_(scene),
        frames_(layout.frames()),
        budget_(layout.budget()),
        quirks_(layout.quirks()) {}

  void set(Box& root) {
    Stack& top = stacks_.emplace_back();
    Place place{&top, &top};
    canvas_ = canvas_of(root);
    if (root.style->dark_scheme)
      under_.push_back({.shape = Patch::Shape::fill, .color = css::kDarkCanvas});
    // Browsers differ on whether the root's effects reach the blank canvas.
    if (!root.style->filter.empty() || root.style->opacity < 1) {
      place.group = &scene_.groups.emplace_back(Group{nullptr, root.style, 1});
      under_.push_back({.color = css::kWhite});
    }
    add_backgrounds(*canvas_->style,
                    {.shape = canvas_->style->visible ? Patch::Shape::fill : Patch::Shape::blot},
                    under_);
    if (!canvas_->style->background_repeats && root.frame != nullptr)
      keep_gradients_in(*root.frame);
    // Browsers differ on whether the canvas can be clipped to the text.
    if (canvas_->style->background_clip == css::Edge::text) {
      under_.push_back({.color = canvas_->style->background});
      if (!canvas_->style->images.empty()) under_.push_back({.is_unknown = true});
    }
    if (canvas_->doubt.may(css::kPaints)) under_.push_back({.is_unknown = true});
    paint(under_, scene_.canvas, place, Phase::own);
    if (!over_.empty()) paint(over_, root.frame->patches, place, Phase::own);
    add(root, place);
    std::size_t rank = 0;
    assign_ranks(top, rank);
  }

 private:
  // One that does not repeat is sure only inside the root, though it belongs to the canvas.
  void keep_gradients_in(const Frame& root) {
    for (Patch& patch : under_) {
      if (patch.gradient == nullptr) continue;
      Patch& inside = over_.emplace_back(patch);
      inside.spot.region = root.whole();
      inside.insets = root.edges;
      patch.shape = Patch::Shape::blot;
    }
  }

  // Takes the patches out of `patches`.
  void paint(Patches& patches, std::vector<const Patch*>& into, const Place& place, Phase phase) {
    budget_.spend(kStepsForAPatch * patches.size());
    for (const Patch& one : patches) {
      Patch& patch = scene_.patches.emplace_back(one);
      patch.group = place.group;
      patch.is_unknown |= place.is_in_doubt;
      place.stack->steps.push_back({phase, 0, &patch.rank});
      into.push_back(&patch);
    }
    patches.clear();
  }

  void add_ink(Box& box, std::string_view picture, const Place& place, Phase phase) {
    Ink& ink =
        scene_.inks.emplace_back(Ink{&box, picture, place.group, place.highlight, place.rise});
    place.stack->steps.push_back({phase, 0, &ink.rank});
  }

  void add_text(Box& text, const Place& place) {
    if (text.words.empty() || text.words[0].line == nullptr) return;
    std::vector<std::pair<Frame*, Patches>> over;
    for (std::span<Word> rest = text.words; !rest.empty() && text.style->visible;) {
      const std::span<Word> run = take_run(rest);
      add_halos(text, run, place.decoration, place.scale, under_, over_);
      add_piled_letters(text, run, quirks_, over_);
      paint(under_, run[0].line->patches, place, Phase::lines);
      if (!over_.empty()) over.emplace_back(run[0].line, std::exchange(over_, {}));
    }
    add_ink(text, "", place, Phase::lines);
    for (auto& [line, patches] : over) paint(patches, line->patches, place, Phase::lines);
  }

  // Returns the phase of the box's own background.
  Phase enter(const Box& box, Place& place) {
    const css::Style& style = *box.style;
    const bool is_context = box.parent != nullptr && is_stacking_context(box);
    const bool is_layer = is_context || style.position != Position::in_flow;
    const bool is_flow_layer = style.hides_back && !box.is_inline();  // in Chromium
    const bool is_atomic =
        is_in_inline_table(box) || (!box.is_inline() && box.layout() != css::Layout::cell &&
                                    (style.display.on_a_line || is_item(box)));
    if (box.parent == nullptr) return Phase::own;
    if (!is_layer && !is_flow_layer && !is_atomic)
      return box.is_inline() ? Phase::lines : Phase::blocks;
    Stack& own = stacks_.emplace_back();
    const double z = has_z(box) ? *style.z_index : 0;
    if (is_layer) {
      place.context->steps.push_back({z < 0 ? Phase::below : Phase::above, z, nullptr, &own});
    } else if (is_flow_layer) {
      place.stack->steps.push_back({Phase::flow_layers, 0, nullptr, &own});
    } else {
      place.stack->steps.push_back({style.floats ? Phase::floats : Phase::lines,
                                    is_item(box) ? style.order : 0, nullptr, &own});
    }
    place.stack = &own;
    if (is_context) {
      place.context = &own;
      place.group = &scene_.groups.emplace_back(
          Group{place.group, &style, place.group == nullptr ? 1 : place.group->depth + 1});
    }
    return box.is_inline() ? Phase::lines : Phase::own;
  }

  // Where layout put a cell. What is painted there is not moved or clipped with the cell.
  Frame& place_of(const Frame& cell) {
    return frames_.emplace_back(Frame{.holder = cell.holder,
                                      .width = cell.width,
                                      .height = cell.height,
                                      .at = cell.at,
                                      .column = cell.column,
                                      .row = cell.row});
  }

  // CSS 2, 17.5.1: columns and rows are painted in the areas of their cells.
  void paint_under_cell(const Box& part, const Box& cell, const Place& place, bool fills_it,
                        bool ends_row = false) {
    Region region = cell.frame->whole();
    if (ends_row) region.x = Span::anywhere();  // other rows may have more cells
    add_patches_around_part(part, region, under_);
    const css::Style& own = *cell.style;
    if (own.clip_inset || own.has_transform() || own.position != Position::in_flow)
      add_part_patches(part, *cell.frame, false, under_);
    if (!under_.empty()) paint(under_, place_of(*cell.frame).patches, place, Phase::blocks);
    add_part_patches(part, *cell.frame, fills_it, under_);
    paint(under_, cell.frame->patches, place, Phase::blocks);
  }

  void paint_rows(const Box& part, const Box& inner, const Place& place) {
    const Box* last = nullptr;
    for (const Box* child : inner.laid_out()) last = child->hidden ? last : child;
    if (last == nullptr) return paint_around_empty_row(part, place);
    for (const Box* child : inner.laid_out()) {
      if (child->hidden) continue;
      if (child->frame == nullptr) {
        paint_rows(part, *child, place);
      } else {
        paint_under_cell(part, *child, place, true, child == last);
      }
    }
  }

  // Without a cell, nothing says where it is.
  void paint_around_empty_row(const Box& part, const Place& place) {
    const Box* outer = &part;
    while (outer != nullptr && outer->frame == nullptr) outer = outer->outer();
    add_patches_around_part(part, {Span::anywhere(), Span::anywhere()}, under_);
    paint(under_, outer == nullptr ? scene_.canvas : outer->frame->patches, place, Phase::blocks);
  }

  // Of the box if it is a table, and of the anonymous tables in it.
  void paint_columns(const Box& box, const Place& place) {
    for (const Box* item : box.items) {
      if (item->node == nullptr) paint_columns(*item, place);
    }
    if (box.grid == nullptr) return;
    add_collapsed_borders(*box.frame, over_);
    paint(over_, box.frame->patches, place, Phase::outlines);
    for (const TableGrid::Cell& cell : box.grid->cells) {
      for (const TableGrid::Column& column :
           std::span(box.grid->columns).subspan(cell.column, cell.columns)) {
        if (column.element == nullptr || cell.is_caption) continue;
        const Box& group = *column.element->outer();
        if (group.layout() == css::Layout::column)
          paint_under_cell(group, *cell.box, place, cell.columns == 1);
        paint_under_cell(*column.element, *cell.box, place, cell.columns == 1);
      }
    }
  }

  void add_pictures(Box& box, const Place& place, Phase phase) {
    for (const css::Image& image : box.style->images) {
      if (is_part_of_message(image.url)) add_ink(box, image.url, place, phase);
    }
    if (!box.is_replaced || !box.style->visible) return;
    const bool is_unbounded = box.name == "svg" && !box.style->clips();
    const std::string_view source = source_of(box);
    under_.push_back(
        {.spot = {is_unbounded ? Region{Span::anywhere(), Span::anywhere()} : box.frame->whole()},
         .is_unknown = true,
         .only_covers =
             box.name == "img" && !css::is_embedded(source) && !box.attribute("srcset")});
    if (!is_unbounded && !box.doubt.may(css::kMoves))
      under_.back().thickness =
          std::max(1.0, std::min(box.frame->width.most, box.frame->height.most));
    // The parts of a control, such as a video's buttons, are positioned.
    Place layer = place;
    if (box.name != "img") layer.stack = place.context;
    paint(under_, box.frame->patches, layer, box.name == "img" ? Phase::lines : Phase::above);
    if (is_part_of_message(source)) add_ink(box, source, place, Phase::lines);
  }

  void add_inline(Box& box, Place& place) {
    const css::Style& style = *box.style;
    const auto [x, y] =
        shift_of(box, {box.lines.empty() ? kAnySize : box.lines[0]->width, kAnySize});
    place.shift = {place.shift.x + x, place.shift.y + y};
    rise(box, x != Range{} || y != Range{}, place);
    if (!box.lines.empty() && style.visible && style.has_background() && &box != canvas_) {
      const auto edges = edges_of(box, {});
      const bool is_padded = style.background_clip == css::Edge::border;
      Highlight& highlight = scene_.highlights.emplace_back(Highlight{
          place.highlight,
          box.lines[0]->holder,
          {},
          style.glyph_size(),
          0.55 * style.glyph_size() +
              (is_padded ? std::min(edges[css::kTop].least, edges[css::kBottom].least) : 0),
          place.rise});
      add_backgrounds(style,
                      {.shape = style.background_clip == css::Edge::mixed ? Patch::Shape::blot
                                                                          : Patch::Shape::fill},
                      under_);
      paint(under_, highlight.patches, place, Phase::lines);
      place.highlight = &highlight;
    }
    std::vector<std::pair<Frame*, Patches>> over;
    for (Frame* line : box.lines) {
      add_inline_patches(box, *line, place.shift, quirks_, under_, over_);
      paint(under_, line->patches, place, Phase::lines);
      if (!over_.empty()) over.emplace_back(line, std::exchange(over_, {}));
    }
    paint_columns(box, place);
    for (Box* child : box.contents) add(*child, place);
    for (auto& [line, patches] : over) paint(patches, line->patches, place, Phase::outlines);
  }

  static void rise(const Box& box, bool is_shifted, Place& place) {
    const css::Style& style = *box.style;
    const css::Alignment align = style.vertical_align;
    if (align == css::Alignment::center) {
      place.rise.distance += Range{-0.15, 0.15} * style.font_size;
    } else {
      place.rise.distance += resolve(style.raised, line_height_of(style));
    }
    if (is_shifted || box.role() == css::Role::annotation ||
        (align != css::Alignment::baseline && align != css::Alignment::center))
      ++place.rise.drifts;
  }

  // The parts of a table and a legend are painted in the order in which they are laid out. What is
  // positioned in them stays in the document's order.
  void add_in_order(const Box& box, const std::vector<Box*>& order, const Place& place) {
    std::vector<Step>& steps = place.stack->steps;
    std::unordered_map<const Box*, std::vector<Step>> in_flow;
    for (Box* child : box.contents) {
      const auto first = std::ssize(steps);
      add(*child, place);
      const auto own =
          std::stable_partition(steps.begin() + first, steps.end(), [](const Step& step) {
            return step.phase == Phase::below || step.phase >= Phase::flow_layers;
          });
      budget_.spend(static_cast<std::size_t>(std::ssize(steps) - first) / 8);
      in_flow[child].assign(own, steps.end());
      steps.erase(own, steps.end());
    }
    for (const Box* child : order) std::ranges::copy(in_flow[child], std::back_inserter(steps));
  }

  void add_contents(const Box& box, const Place& place) {
    if (const auto order = reordered_contents(box); order && *order != box.contents) {
      if (box.layout() != css::Layout::flex && box.layout() != css::Layout::grid)
        return add_in_order(box, *order, place);
      for (Box* item : *order) add(*item, place);
    } else {
      for (Box* child : box.contents) add(*child, place);
    }
  }

  void add(Box& box, const Place& outer) {
    if (box.hidden) return;
    if (box.is_text()) return add_text(box, outer);
    const css::Style& style = *box.style;
    Place place = outer;
    place.is_in_doubt = !box.doubt.reason.empty();
    place.decoration = std::max(
        place.decoration,
        style.decoration_thickness * (style.struck ? 0.5 : 1) +
            (style.struck && style.decoration_thickness > style.font_size / 4 ? style.font_size / 8
                                                                              : 0));
    if (box.layout() == css::Layout::contents) {
      for (Box* child : box.contents) add(*child, place);
      return;
    }
    const Phase phase = enter(box, place);
    if (box.is_inline()) return add_inline(box, place);
    if (box.is_row_or_group()) paint_rows(box, box, place);
    place.shift = {};
    place.scale = std::min(place.scale * greatest_scale(style), kUnknown);
    if (box.frame != nullptr && box.frame->box != nullptr) {
      rise(box, box.frame->shift_x != Range{} || box.frame->shift_y != Range{}, place);
      add_box_patches(*box.frame, &box != canvas_, under_);
      paint(under_, box.frame->patches, place, phase);
      add_pictures(box, place, phase);
    }
    paint_columns(box, place);
    add_contents(box, place);
    if (box.frame == nullptr || box.frame->box == nullptr) return;
    add_outline(*box.frame, over_);
    paint(over_, box.frame->patches, place, Phase::outlines);
  }

  Scene& scene_;
  Frames& frames_;
  css::Budget& budget_;
  bool quirks_;
  const Box* canvas_ = nullptr;
  std::deque<Stack> stacks_;
  Patches under_;
  Patches over_;
};

}  // namespace

std::span<Word> take_run(std::span<Word>& words) {
  const auto end =
      std::ranges::find_if(words, [&](const Word& word) { return word.line != words[0].line; });
  const std::span<Word> run(words.begin(), end);
  words = words.subspan(run.size());
  return run;
}

Spot cores_of(std::span<const Word> run) {
  Spot spot{run[0].core, true};
  for (const Word& word : run) {
    spot.region = spot.region.joined(word.core);
    spot.is_packed &= word.is_apart;
  }
  return spot;
}

void set_scene(Box& root, Layout& layout, Scene& scene) {
  Setter(scene, layout).set(root);
}

}  // namespace postern::mime
