#include "mime/html/styles.hpp"

#include <boost/container_hash/hash.hpp>

#include "mime/css/properties.hpp"
#include "mime/html/elements.hpp"

namespace postern::mime {
namespace {

using css::Pseudo;

constexpr std::size_t kUsesKept = 8;
constexpr std::string_view kInnerPart = "a style for an inner part";

// The room that a first letter or a marker may take, across or down.
double room_for(const css::Style& part) {
  double room = std::max(2 * part.glyph_size(),
                         part.line_height.pixels + part.line_height.factor * part.font_size) +
                std::abs(part.letter_spacing) + std::abs(part.raised.of(part.font_size));
  for (const css::Side side : {css::kTop, css::kRight, css::kBottom, css::kLeft}) {
    room += part.padding.at(side).of(css::Pane{}.width) + part.border(side) +
            std::abs(part.margin.at(side).value_or(css::Length{}).of(css::Pane{}.width));
  }
  return room;
}

bool pulls(const css::Style& part) {
  return std::ranges::any_of(part.margin,
                             [](const css::Size& one) { return one && one->of(1) < 0; });
}

bool may_paint_elsewhere(const css::Style& part) {
  return part.content &&
         (part.position != css::Position::in_flow || part.has_transform() || pulls(part) ||
          !part.shadows.empty() || part.has_outline || !part.doubt.reason.empty());
}

bool paints_beyond_its_line(const css::Style& part) {
  const auto is_thick = [&](css::Side side) {
    const double padding = part.has_background() ? part.padding.at(side).of(css::Pane{}.width) : 0;
    return part.border(side) + padding > css::kSlightPaint;
  };
  return !part.shadows.empty() || (!part.floats && (is_thick(css::kTop) || is_thick(css::kBottom)));
}

// Only another colour, a little more weight and a larger first letter are worked out.
void restyle_first(css::Style& style, const css::Style& first, Pseudo pseudo) {
  constexpr std::string_view kReason = "a style for its first line or letter";
  const bool recoloured = first.color != style.color || first.fill != style.fill;
  if (first.has_background() || !first.doubt.reason.empty())
    style.doubt.add(kReason, css::kPaints | first.doubt.reach);
  if (paints_beyond_its_line(first) || first.text_shadows != style.text_shadows)
    style.doubt.add(kReason, css::kPaints | css::kMoves);
  if (first.glyph_size() < style.glyph_size() * 0.8 || first.opacity < 1 || !first.visible ||
      first.stroke != style.stroke || first.decoration_thickness > 0 ||
      first.glyphs != style.glyphs || (recoloured && style.first_color)) {
    style.doubt.add(kReason, css::kOwnText);
  }
  if (recoloured) style.first_color = first.fill.value_or(first.color);
  if (pseudo == Pseudo::first_letter) {
    style.lead_in += room_for(first);
    if (pulls(first)) style.doubt.add(kReason, css::kResizes);
  } else if (std::abs(first.glyph_size() - style.glyph_size()) > style.glyph_size() * 0.1 ||
             first.line_height != style.line_height || first.raised != css::Length{} ||
             first.letter_spacing != style.letter_spacing ||
             first.word_spacing != style.word_spacing) {
    style.doubt.add(kReason, css::kResizes);
  }
}

// Pictures and controls stay one box, whatever their `display` (CSS Display 3, appendix B).
void keep_whole(css::Style& style, std::string_view name) {
  css::Display& display = style.display;
  const bool is_picture = is_replaced(name) || style.content_image;
  if (display.layout == css::Layout::contents &&
      (is_replaced(name) || is_one_of(name, "br wbr object canvas")))
    display = {css::Layout::none};
  if (is_one_of(name, "br wbr") && display.layout != css::Layout::none && !style.is_out_of_flow())
    display = {};
  if (display.layout <= css::Layout::contents) return;
  if (name == "legend") {
    if (display.layout == css::Layout::text || display.layout > css::Layout::table)
      display = {css::Layout::block};
    display.on_a_line = style.floats.has_value();
  }
  if (!is_picture && !is_one_of(name, "button fieldset")) return;
  const auto pulls = [](const css::Size& margin) {
    return margin && std::min(margin->pixels, margin->percent) < 0;
  };
  // A browser may leave it on its line, or make a block of it.
  if (display.layout > css::Layout::table || display.role == css::Role::caption) {
    const bool is_contained = is_picture && std::ranges::none_of(style.margin, pulls);
    style.doubt.add("a picture or a control as a part of a table",
                    is_contained ? css::kResizes : css::kResizes | css::kPulls);
    display = {css::Layout::block, is_contained || style.floats};
  }
  if (is_picture || (display.layout != css::Layout::flex && display.layout != css::Layout::grid))
    display = {css::Layout::block, display.on_a_line};
}

}  // namespace

std::size_t Styles::Hash::operator()(const Kind& kind) const {
  const css::Sources& sources = kind.sources;
  std::size_t hash = std::hash<std::string_view>()(kind.name);
  boost::hash_combine(hash, sources.hints);
  boost::hash_combine(hash, sources.inline_style);
  for (const css::Match& match : sources.authored) boost::hash_combine(hash, match.selector);
  return hash;
}

css::Style Styles::compute(const Kind& kind, const css::Style& parent) {
  const auto& [name, sources] = kind;
  css::Style own = cascade_.compute(sources, Pseudo::none, parent);
  for (const Pseudo pseudo : {Pseudo::first_line, Pseudo::first_letter}) {
    if (sources.style(pseudo)) restyle_first(own, cascade_.compute(sources, pseudo, own), pseudo);
  }
  if (sources.style(Pseudo::details_content) && name == "details")
    own.doubt.add("a style for its details", css::kResizes | css::kPaints | css::kMoves);
  if (sources.style(Pseudo::marker) && own.display.layout == css::Layout::list_item) {
    const css::Style marker = cascade_.compute(sources, Pseudo::marker, own);
    own.lead_in += room_for(marker) * static_cast<double>(1 + marker.content.value_or("").size());
    if (css::may_cover_as_a_marker(marker.content.value_or("")))
      own.doubt.add("a long marker", css::kPaints | css::kMoves);
    own.marker_picture |= marker.content_image || !marker.doubt.reason.empty();
  }
  // A picture that is not loaded has generated boxes, and so have some controls.
  for (const Pseudo pseudo : {Pseudo::before, Pseudo::after}) {
    if (sources.style(pseudo) && is_replaced(name) &&
        may_paint_elsewhere(cascade_.compute(sources, pseudo, own)))
      own.doubt.add(kInnerPart, css::kPaints | css::kMoves);
  }
  const bool is_control = is_replaced(name) && !is_one_of(name, "img svg iframe embed");
  if ((is_control && sheet_.inner_parts.may_move) ||
      (own.scrolls() && sheet_.inner_parts.have_content))
    own.doubt.add(kInnerPart, css::kPaints | css::kMoves);
  keep_whole(own, name);
  // A table undoes <center> and align attributes for its text (HTML 15.3.8).
  if (name == "table" && own.aligns_blocks) {
    own.align.reset();
    own.aligns_blocks = false;
  }
  // They fill the pane in quirks mode only if nothing says otherwise (Quirks Mode 3.6).
  if (sheet_.quirks && is_one_of(name, "html body") && (own.height || own.max_height))
    own.min_height.reset();
  // With items in it, Chromium makes it exactly as high as the pane.
  if (sheet_.quirks && is_one_of(name, "html body") && !own.height &&
      (own.display.layout == css::Layout::flex || own.display.layout == css::Layout::grid))
    own.height = css::Length{.fit = css::Fit::room};
  return own;
}

Styles::Found Styles::of_element(std::string_view name, css::Sources sources,
                                 const css::Style& parent) {
  auto& [kind, uses] = *latest_uses_.try_emplace({name, std::move(sources)}).first;
  if (const auto use = std::ranges::find(uses, &parent, &Use::parent); use != uses.end())
    return {*use->style, kind.sources};
  // Below another parent it is often the same, and then what is below it can be shared too.
  css::Style computed = compute(kind, parent);
  const auto twin =
      std::ranges::find_if(uses, [&](const Use& use) { return *use.style == computed; });
  const css::Style& style =
      twin == uses.end() ? styles_.emplace_back(std::move(computed)) : *twin->style;
  if (uses.size() == kUsesKept) uses.erase(uses.begin());
  uses.push_back({&parent, &style});
  return {style, kind.sources};
}

const css::Style& Styles::of_generated(const css::Sources& sources, Pseudo pseudo,
                                       const css::Style& parent) {
  css::Style& style = styles_.emplace_back(cascade_.compute(sources, pseudo, parent));
  if (style.display.layout == css::Layout::list_item && sheet_.inner_parts.have_content)
    style.doubt.add(kInnerPart, css::kPaints | css::kMoves);
  keep_whole(style, "");
  return style;
}

const css::Style& Styles::used(const css::Style& computed) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): styles live as long as the page
  if (computed.zoomed == 1) return computed;
  const auto known = zoomed_.find(&computed);
  return known != zoomed_.end() ? known->second : zoomed_[&computed] = css::zoomed(computed);
}

}  // namespace postern::mime
