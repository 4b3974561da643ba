// Draws a page with only some of its glyphs, so that the pictures can be compared.
#pragma once

#include <PDFDoc.h>
#include <SplashOutputDev.h>
#include <splash/SplashBitmap.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mime/css/color.hpp"
#include "mime/documents/pdf/fonts.hpp"
#include "mime/html/box.hpp"
#include "mime/html/geometry.hpp"

namespace postern::mime {

// Places and sizes are in pixels.
struct Glyph {
  std::string text;
  std::string named;  // what the PDF says of it, if that is something else
  double x = 0;       // of its origin
  double y = 0;
  Rect box;
  double size = 0;
  double height = 0;  // of its font, as lines are laid out by it
  double advance = 0;
  double angle = 0;            // of its line, clockwise in radians
  bool is_vertical = false;    // it stands upright in a line that runs down
  bool is_in_pattern = false;  // so its place is not one on the page
  css::Color color;
  bool inked = true;  // its render mode draws it, and it is inside the clip
  bool is_believed = true;
  bool is_blotted = false;  // by the width of its outline
  int covers = 0;           // how many shapes and images are painted over its place later
  std::string_view hidden;
};

inline constexpr std::size_t kMaxGlyphs = 100'000;  // on one page
inline constexpr std::size_t kMaxSquares = 500;

// A small shape that is as wide as it is high, such as a tick box.
struct Square {
  Rect area;
  bool is_rectangle = false;
};

// Beyond an edge, the pixel at the edge.
css::Color pixel(SplashBitmap& picture, int x, int y);

class Canvas final : public SplashOutputDev {
 public:
  Canvas(PDFDoc& document, PdfFonts& fonts);

  // Clockwise, in degrees, for all that is drawn from now on.
  void turn(int degrees) { turn_ = degrees; }

  // What the last draw_blank() met.
  const std::vector<Square>& squares() const { return squares_; }

  // Without any text. Fills `glyphs`.
  std::unique_ptr<SplashBitmap> draw_blank(int page, double dpi, std::vector<Glyph>& glyphs);

  // `wanted` is asked with each glyph's index in what draw_blank() gave.
  std::unique_ptr<SplashBitmap> draw(int page, double dpi, std::function<bool(std::size_t)> wanted);

  void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x,
                double origin_y, CharCode code, int size, const Unicode* text, int length) override;
  bool beginType3Char(GfxState* state, double x, double y, double dx, double dy, CharCode code,
                      const Unicode* text, int length) override;
  void fill(GfxState* state) override;
  void eoFill(GfxState* state) override;
  void stroke(GfxState* state) override;
  void drawImage(GfxState* state, Object* reference, Stream* stream, int width, int height,
                 GfxImageColorMap* colors, bool interpolate, const int* mask_colors,
                 bool inline_image) override;
  bool tilingPatternFill(GfxState* state, Gfx* gfx, Catalog* catalog, GfxTilingPattern* pattern,
                         const double* matrix, int left, int top, int right, int bottom,
                         double step_x, double step_y) override;
  void beginTransparencyGroup(GfxState* state, const double* box, GfxColorSpace* space,
                              bool isolated, bool knockout, bool for_soft_mask) override;
  void endTransparencyGroup(GfxState* state) override;
  void paintTransparencyGroup(GfxState* state, const double* box) override;

 private:
  // Splash draws a transparency group on a bitmap of its own, with an origin of its own.
  struct Group {
    Affine to_page;
    std::size_t first_glyph = 0;
  };

  Affine to_page(const GfxState& state) const;
  void note_side(const Rect& side);
  void note_squares(GfxState* state);
  bool meet(GfxState* state, Glyph glyph, CharCode code, const Unicode* text, int length);
  void note_cover(const Rect& area);
  void note_path(GfxState* state, double width);

  PDFDoc& document_;
  PdfFonts& fonts_;
  std::vector<Glyph>* glyphs_ = nullptr;
  std::function<bool(std::size_t)> wanted_;
  std::size_t index_ = 0;
  int turn_ = 0;
  int open_patterns_ = 0;
  std::vector<Group> groups_{1};  // the page, and those that are open
  Group ended_;
  std::vector<Square> squares_;
  std::vector<Rect> last_sides_;
};

}  // namespace postern::mime
