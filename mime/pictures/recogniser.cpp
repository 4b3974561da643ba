#include "mime/pictures/recogniser.hpp"

#include <fmt/format.h>
#include <tesseract/baseapi.h>
#include <tesseract/resultiterator.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "mime/css/color.hpp"
#include "mime/pictures/lettering.hpp"
#include "mime/pictures/tables.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// In pixels.
constexpr double kSmallestLine = 4;
constexpr double kBestHeight = 20;
constexpr int kMargin = 10;
constexpr double kMaxPagePixels = 9e6;

// Tesseract's confidence, of 100.
constexpr float kSure = 70;
constexpr float kPlausible = 45;

// The lettering, cut to its ink and at the size that Tesseract reads best.
struct Page {
  explicit Page(const Lettering& lettering) {
    Box* box = nullptr;
    pixClipToForeground(owned(pixThresholdToBinary(lettering.page.get(), 200)).get(), nullptr,
                        &box);
    if (box != nullptr) boxGetGeometry(box, &left, &top, nullptr, nullptr);
    const Pixels cut = owned(box == nullptr ? pixClone(lettering.page.get())
                                            : pixClipRectangle(lettering.page.get(), box, nullptr));
    boxDestroy(&box);
    const double room = std::sqrt(kMaxPagePixels / width_of(cut) / height_of(cut));
    const double longest = std::max(width_of(cut), height_of(cut));
    scale = std::min({kBestHeight / lettering.usual_height, 3.0, room, 32'000 / longest});
    if (scale > 0.6 && scale < 1.2) scale = 1;
    scale = std::max(scale, 0.25);
    const auto factor = static_cast<float>(scale);
    const Pixels scaled =
        scale > 1 ? owned(pixScaleGrayLI(cut.get(), factor, factor)) : shrunk(cut, scale);
    pixels = owned(pixAddBorder(scaled.get(), kMargin, 255));
  }

  // In the picture.
  Area area_of(const tesseract::ResultIterator& at) const {
    int x = 0, y = 0, right = 0, bottom = 0;
    at.BoundingBox(tesseract::RIL_WORD, &x, &y, &right, &bottom);
    const auto back = [&](int length) { return static_cast<int>(std::lround(length / scale)); };
    return {left + back(x - kMargin), top + back(y - kMargin), back(right - x), back(bottom - y)};
  }

  // With all else made blank. Tesseract's own SetRectangle() reads much worse.
  Pixels only(const Area& area) const {
    const auto scaled = [&](int length) { return static_cast<int>(std::lround(length * scale)); };
    const int x = kMargin + scaled(area.x - left), y = kMargin + scaled(area.y - top);
    Pixels part = owned(pixCreateTemplate(pixels.get()));
    pixSetAll(part.get());
    pixRasterop(part.get(), x, y, scaled(area.width), scaled(area.height), PIX_SRC, pixels.get(), x,
                y);
    return part;
  }

  Pixels pixels;
  int left = 0;
  int top = 0;
  double scale = 1;
};

std::vector<RecognisedLine> lines_on(const Page& page, const Pixels& pixels,
                                     tesseract::TessBaseAPI& engine, tesseract::PageSegMode mode) {
  using tesseract::RIL_TEXTLINE, tesseract::RIL_WORD;
  engine.SetPageSegMode(mode);
  engine.SetImage(pixels.get());
  engine.SetSourceResolution(200);
  if (engine.Recognize(nullptr) != 0) throw Unreadable("its text cannot be recognised");
  const std::unique_ptr<tesseract::ResultIterator> at(engine.GetIterator());
  std::vector<RecognisedLine> lines(1);
  for (bool has_more = at != nullptr; has_more; has_more = at->Next(RIL_WORD)) {
    if (at->Empty(RIL_WORD)) continue;
    const std::unique_ptr<char[]> text(at->GetUTF8Text(RIL_WORD));
    if (at->IsAtBeginningOf(RIL_TEXTLINE)) lines.emplace_back();
    if (text && !trim(text.get()).empty())
      lines.back().push_back({text.get(), at->Confidence(RIL_WORD), page.area_of(*at)});
  }
  std::erase_if(lines, [](const RecognisedLine& line) { return line.empty(); });
  return lines;
}

// Its brightness, which JPEG keeps sharper than colour; then red, green and blue, if they differ.
std::vector<std::vector<Pixels>> channels_of(const Pixels& colours) {
  std::vector<std::vector<Pixels>> sets(2);
  sets[0].push_back(owned(pixConvertRGBToGray(colours.get(), 0.299F, 0.587F, 0.114F)));
  for (const int colour : {COLOR_RED, COLOR_GREEN, COLOR_BLUE}) {
    Pixels channel = owned(pixGetRGBComponent(colours.get(), colour));
    if (!is_among(channel, sets[1])) sets[1].push_back(std::move(channel));
  }
  if (sets[1].size() == 1) sets.pop_back();
  return sets;
}

bool is_in(const std::vector<Area>& areas, double x, double y) {
  return std::ranges::any_of(areas, [&](const Area& area) {
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
  });
}

void append(std::string& text, std::string_view word) {
  if (!text.empty() && !is_space(text.back())) text += ' ';
  text += word;
}

}  // namespace

struct Recogniser::Attempt : Recognised {
  bool may_be_turned = false;
  int usual_height = 0;
  std::size_t letters = 0;
  std::size_t sure_letters = 0;
  std::vector<Area> marks;  // in the picture as it was given
  std::vector<Area> done;   // the same, of what needs no second look

  // Takes the text of a better attempt on a changed picture.
  void give_way_to(Attempt better) {
    better.unsure += '\n' + text;
    better.done = marks;
    better.marks = std::move(marks);
    *this = std::move(better);
  }

  void note_if_done(const RecognisedLine& line) {
    constexpr std::size_t kShortestLine = 5;
    std::size_t all = 0, sure = 0;
    for (const RecognisedWord& word : line) {
      all += word.letters();
      if (word.confidence >= kSure) sure += word.letters();
    }
    if (sure < kShortestLine || 3 * sure < 2 * all) return;
    for (const RecognisedWord& word : line) {
      const Area& area = word.area;
      done.push_back({area.x - 2, area.y - 2, area.width + 4, area.height + 4});
    }
  }

  void add_line(const RecognisedLine& line, const Pixels& grey, double shown) {
    note_if_done(line);
    const bool is_text = std::ranges::any_of(line, [](const RecognisedWord& word) {
      return word.confidence >= (word.letters() > 4 ? kPlausible : kSure) && word.letters() > 0 &&
             (word.letters() > 1 || is_digit(word.text.front()));
    });
    for (const RecognisedWord& word : line) {
      const Area& area = word.area;
      if (contrast_in(grey, {area.x - 1, area.y - 1, area.width + 2, area.height + 2}) <
              css::kLeastContrast &&
          word.letters() > 0)
        continue;
      letters += word.letters();
      if (word.confidence >= kSure && word.letters() > 2) sure_letters += word.letters();
      // A word such as "one" is lower than its line.
      const double size = std::min(area.height * 1.3, 3.0 * area.width);
      if (!is_text || (word.confidence < kPlausible && word.letters() < 3)) {
        append(unsure, word.text);
      } else if (size * shown < kSmallestLine && word.letters() > 0) {
        append(word.letters() > 2 ? too_small : unsure, word.text);
      } else {
        append(text, word.text);
      }
    }
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
  }
};

Recogniser::Recogniser(const std::string& languages)
    : engine_(std::make_unique<tesseract::TessBaseAPI>()) {
  engine_->SetVariable("debug_file", "/dev/null");
  std::vector<std::string> loaded;
  if (engine_->Init(nullptr, languages.c_str(), tesseract::OEM_LSTM_ONLY) == 0)
    engine_->GetLoadedLanguagesAsVector(&loaded);
  for (const std::string_view language : split(languages, '+')) {
    if (std::ranges::count(loaded, language) > 0) continue;
    std::string package(language);
    std::ranges::replace(package, '_', '-');
    throw std::runtime_error(
        fmt::format("pictures.languages names {}, which needs the package tesseract-ocr-{}",
                    language, package));
  }
  // All lettering is black on white, and upright.
  for (const char* search : {"tessedit_do_invert", "pageseg_apply_music_mask",
                             "textord_tabfind_find_tables", "textord_tabfind_vertical_text"})
    engine_->SetVariable(search, "0");
}

Recogniser::~Recogniser() = default;

Recogniser::Attempt Recogniser::read_as_it_lies(const Lettering& lettering, const Pixels& grey,
                                                double shown) {
  constexpr int kMarksOfAPage = 30;
  if (lettering.marks == 0) return {};
  const Page page(lettering);
  const auto read_in = [&](tesseract::PageSegMode mode) {
    Attempt attempt;
    attempt.marks = lettering.areas;
    attempt.usual_height = lettering.usual_height;
    attempt.may_be_turned = lettering.marks >= kFewMarks && lettering.usual_height >= kFewMarks;
    std::vector<RecognisedLine> lines = lines_on(page, page.pixels, *engine_, mode);
    mend_tables(lines, width_of(grey), [&](const Area& table) {
      return lines_on(page, page.only(table), *engine_, tesseract::PSM_SINGLE_BLOCK);
    });
    for (const RecognisedLine& line : lines) attempt.add_line(line, grey, shown);
    attempt.unsure += '\n' + wrapped_numbers(lines);
    // Among many marks, one or two look like a letter by chance.
    if (attempt.sure_letters == 0 && lettering.marks > kMarksOfAPage)
      attempt.unsure += std::exchange(attempt.text, {});
    return attempt;
  };
  // The search for columns needs a page full of text, and else finds none.
  if (lettering.marks > kMarksOfAPage) {
    Attempt in_columns = read_in(tesseract::PSM_AUTO);
    if (std::cmp_greater(2 * in_columns.letters, lettering.marks)) return in_columns;
  }
  return read_in(tesseract::PSM_SINGLE_BLOCK);
}

Recogniser::Attempt Recogniser::read_level(const Pixels& grey, double shown) {
  const Lettering lettering = find_lettering(grey);
  const float tilt = lettering.marks < kFewMarks / 2 ? 0 : tilt_of(lettering);
  if (tilt == 0) return read_as_it_lies(lettering, grey, shown);
  // It is turned within a square as wide as its diagonal.
  constexpr double kLongestDiagonal = 4400;
  const double factor =
      std::min(1.0, kLongestDiagonal / std::hypot(width_of(grey), height_of(grey)));
  const Pixels fitted = shrunk(grey, factor);
  const Pixels level = owned(pixRotate(fitted.get(), tilt, L_ROTATE_AREA_MAP, L_BRING_IN_WHITE,
                                       width_of(fitted), height_of(fitted)));
  Attempt levelled = read_as_it_lies(find_lettering(level), level, shown / factor);
  std::vector<Area> done = lettering.areas;
  const double cosine = factor * std::cos(tilt), sine = factor * std::sin(tilt);
  std::erase_if(done, [&](const Area& mark) {
    const double x = mark.x + (mark.width - width_of(grey)) / 2.0;
    const double y = mark.y + (mark.height - height_of(grey)) / 2.0;
    return !is_in(levelled.done, width_of(level) / 2.0 + x * cosine - y * sine,
                  height_of(level) / 2.0 + x * sine + y * cosine);
  });
  levelled.marks = lettering.areas;
  levelled.done = std::move(done);
  // A page that reads well is not worth the time of a second reading.
  if (std::cmp_greater(2 * levelled.sure_letters, lettering.marks)) return levelled;
  Attempt best = read_as_it_lies(lettering, grey, shown);
  if (levelled.sure_letters > best.sure_letters) std::swap(best, levelled);
  best.unsure += '\n' + levelled.text;
  return best;
}

Recogniser::Attempt Recogniser::read_any_way(const Pixels& grey, double shown) {
  constexpr int kSmallestSide = 8;

  if (std::min(width_of(grey), height_of(grey)) < kSmallestSide) return {};
  Attempt best = read_level(grey, shown);
  const auto is_poor = [&] { return 3 * best.sure_letters <= best.letters; };
  // Large and soft letters, and those made of dots, show their edges only from further away.
  constexpr int kFurther = 3, kLargeLetter = 30, kLargePicture = 300;
  constexpr std::size_t kFewLetters = 100;
  if (std::min(width_of(grey), height_of(grey)) >= kLargePicture &&
      (is_poor() || best.letters < kFewLetters || best.usual_height > kLargeLetter)) {
    Attempt from_afar = read_level(shrunk(grey, 1.0 / kFurther), shown * kFurther);
    if (from_afar.sure_letters > best.sure_letters) best.give_way_to(std::move(from_afar));
  }
  // A page may have been scanned on its side or upside down, and a person would turn it.
  for (const int quarters : {1, 3, 2}) {
    if (!best.may_be_turned || !is_poor()) break;
    Attempt turned = read_level(owned(pixRotateOrth(grey.get(), quarters)), shown);
    if (turned.sure_letters > 2 * best.sure_letters + kFewMarks)
      best.give_way_to(std::move(turned));
  }
  return best;
}

Recognised Recogniser::read(const Pixels& grey, double shown) {
  return read_any_way(grey, shown);
}

Recognised Recogniser::read_all(const Pixels& colours) {
  constexpr double kAnySize = 100;
  // More than this is the grain of a photo or of paper, which is too slow to try every way.
  constexpr int kMostMarksToTurn = 300;
  const Pixels grey = in_grey(colours);
  Attempt found = read_any_way(grey, kAnySize);
  for (const std::vector<Pixels>& channels : channels_of(colours)) {
    // Of red on green, the grey has only what compression left, and that reads as other letters.
    std::erase_if(found.done, [&](const Area& area) {
      const int span = span_in(grey, area);
      return std::ranges::any_of(
          channels, [&](const Pixels& channel) { return span_in(channel, area) > 3 * span; });
    });
    const Lettering rest = find_any_lettering(channels, found.done);
    if (rest.marks < kFewMarks / 2) continue;
    const Attempt more = rest.marks > kMostMarksToTurn ? read_as_it_lies(rest, rest.page, kAnySize)
                                                       : read_any_way(rest.page, kAnySize);
    found.text += '\n' + more.text;
    found.unsure += '\n' + more.unsure;
    found.done.insert(found.done.end(), more.done.begin(), more.done.end());
  }
  return found;
}

}  // namespace postern::mime
