#include "mime/documents/pdf/read_pdf.hpp"

#include <GlobalParams.h>
#include <TextOutputDev.h>

#include <cmath>
#include <set>

#include "mime/documents/pdf/canvas.hpp"
#include "mime/documents/pdf/load.hpp"
#include "mime/documents/transcript.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

constexpr int kMaxPages = 40;
constexpr double kDpi = 96;
constexpr double kLongestSide =
    2400;  // in pixels; a larger page is drawn smaller, as a viewer does
constexpr double kSmallestGlyph = 4.5;
constexpr int kMostCovers = 4;
// Thin strokes are drawn paler than their ink.
constexpr double kLeastDrawnContrast = 1.1;

using Place = std::tuple<long, long, std::string>;

Place place_of(double x, double y, std::string text) {
  return {std::lround(x * 8), std::lround(y * 8), std::move(text)};
}

// poppler's reading order, over the glyphs that are seen and nothing else.
class SeenText final : public TextOutputDev {
 public:
  SeenText() : TextOutputDev(append, &text, false, 0, false) {}

  void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x,
                double origin_y, CharCode code, int size, const Unicode* letters,
                int length) override {
    ++glyphs;
    double page_x = 0, page_y = 0;
    state->transform(x, y, &page_x, &page_y);
    const std::string utf8 = utf8_of(letters, length);
    if (!seen.empty() && (utf8 == " " || seen.contains(place_of(page_x, page_y, utf8)))) {
      TextOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, size, letters, length);
    }
  }

  // /ActualText would replace what is drawn.
  void beginActualText(GfxState* /*state*/, const GooString* /*text*/) override {}
  void endActualText(GfxState* /*state*/) override {}

  std::set<Place> seen;
  std::size_t glyphs = 0;
  std::string text;

 private:
  static void append(void* into, const char* bytes, int size) {
    static_cast<std::string*>(into)->append(bytes, size);
  }
};

css::Color pixel(SplashBitmap& picture, int x, int y) {
  const unsigned char* rgb =
      picture.getDataPtr() + static_cast<std::ptrdiff_t>(y) * picture.getRowSize() + 3L * x;
  return {rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0};
}

// Whether `ink` gives enough contrast against the blank page at any point of the box.
template <typename Ink>
bool shows_in(const Rect& box, SplashBitmap& blank, double least, const Ink& ink) {
  const Rect area = box & Rect{0, 0, static_cast<double>(blank.getWidth()),
                               static_cast<double>(blank.getHeight())};
  for (int y = static_cast<int>(area.y); area.height > 0 && y < area.bottom(); ++y) {
    for (int x = static_cast<int>(area.x); area.width > 0 && x < area.right(); ++x) {
      const css::Color paper = pixel(blank, x, y);
      const css::Color inked = ink(x, y, paper);
      if (inked != paper && css::contrast(inked, paper) >= least) return true;
    }
  }
  return false;
}

std::string_view why_never_seen(const Glyph& glyph, SplashBitmap& blank) {
  if (!glyph.inked) return "not drawn, or off the page";
  if (!(glyph.size >= kSmallestGlyph)) return "too small to read";
  if (glyph.covers > kMostCovers) return "covered";
  const Rect core = glyph.box.grown(-glyph.box.width / 3, -glyph.box.height / 3);
  const auto ink = [&](int, int, const css::Color& paper) { return css::over(glyph.color, paper); };
  return shows_in(core, blank, css::kLeastContrast, ink) ? "" : "too little contrast";
}

std::vector<Glyph> judge_glyphs(Canvas& canvas, int page, double dpi) {
  std::vector<Glyph> glyphs;
  const auto blank = canvas.draw_blank(page, dpi, glyphs);
  for (Glyph& glyph : glyphs) glyph.hidden = why_never_seen(glyph, *blank);
  // Text below a shape is drawn apart from text above it, whose ink would be taken for its own.
  for (int covers = 0; covers <= kMostCovers; ++covers) {
    const auto in_turn = [&](const Glyph& glyph) {
      return glyph.hidden.empty() && glyph.covers == covers;
    };
    if (std::ranges::none_of(glyphs, in_turn)) continue;
    const auto drawn = canvas.draw(page, dpi, [&](std::size_t index) {
      return index < glyphs.size() && in_turn(glyphs[index]);
    });
    const auto ink = [&](int x, int y, const css::Color&) { return pixel(*drawn, x, y); };
    for (Glyph& glyph : glyphs) {
      if (in_turn(glyph) && !shows_in(glyph.box, *blank, kLeastDrawnContrast, ink))
        glyph.hidden = "covered";
    }
  }
  return glyphs;
}

void read_page(PDFDoc& document, Canvas& canvas, int page, Transcript& transcript) {
  const double longest =
      std::max({document.getPageCropWidth(page), document.getPageCropHeight(page), 1.0});
  const double dpi = std::min(kDpi, 72 * kLongestSide / longest);
  SeenText text;
  document.displayPage(&text, page, dpi, dpi, 0, false, true, false);
  if (text.glyphs == 0) return;  // a scan is not worth drawing
  std::string_view reason;       // a space has no ink, and goes with the glyph before it
  for (const Glyph& glyph : judge_glyphs(canvas, page, dpi)) {
    if (!trim(glyph.text).empty()) reason = glyph.hidden;
    if (glyph.hidden.empty()) text.seen.insert(place_of(glyph.x, glyph.y, glyph.text));
    if (!reason.empty()) transcript.add(glyph.text, {reason});
  }
  document.displayPage(&text, page, dpi, dpi, 0, false, true, false);
  // Ligatures and Arabic presentation forms become letters.
  std::string letters;
  for (std::size_t at = 0; at < text.text.size();) {
    const std::size_t start = at;
    const char32_t c = next_code_point(text.text, at);
    const std::string_view one = std::string_view(text.text).substr(start, at - start);
    letters += c >= 0xFB00 && c <= 0xFEFC ? compatible_form(one) : std::string(one);
  }
  transcript.add(letters);
}

}  // namespace

void prepare_pdf_reader() {
  globalParams = std::make_unique<GlobalParams>();
  globalParams->setErrQuiet(true);
}

Document read_pdf(const Attachment& file, const ReadOptions& options) {
  const std::string type = "application/pdf";
  std::unique_ptr<PDFDoc> loaded;
  try {
    loaded = load_pdf(file.content);
  } catch (const Unreadable& error) {
    return {.type = type, .unreadable = error.what()};
  }
  PDFDoc& document = *loaded;
  Transcript transcript(options);
  Canvas canvas(document);
  for (int page = 1; page <= document.getNumPages(); ++page) {
    if (page > kMaxPages || transcript.is_full()) {
      transcript.mark_cut();
      break;
    }
    if (document.getPage(page) != nullptr) read_page(document, canvas, page, transcript);
  }
  Document read = transcript.finish(type);
  if (read.text.empty()) read.unreadable = "it shows no text, or only pictures of text";
  return read;
}

}  // namespace postern::mime
