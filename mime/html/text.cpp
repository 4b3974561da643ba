#include "mime/html/text.hpp"

#include "mime/html/links.hpp"
#include "mime/html/removals.hpp"
#include "mime/html/text_writer.hpp"
#include "mime/html/words.hpp"
#include "mime/remarks.hpp"
#include "mime/text/codec.hpp"

namespace postern::mime {
namespace {

bool has_class(const Box& box, const WordList& names) {
  return std::ranges::any_of(box.classes,
                             [&](std::string_view name) { return is_one_of(name, names); });
}

// A <blockquote> alone is often just indented text.
bool is_quote(const Box& box) {
  if (box.name != "blockquote") return false;
  return iequals(box.attribute("type").value_or(""), "cite") || box.style->has_border[css::kLeft] ||
         has_class(box, "gmail_quote protonmail_quote");
}

bool is_signature(const Box& box) {
  return has_class(box, "gmail_signature moz-signature protonmail_signature_block") ||
         is_one_of(to_lower(box.id), "signature applemailsignature");
}

// Whether a cell holds no more than a line or so, as one in a table of data does.
bool is_simple(const Box& box, int& blocks) {
  if (box.hidden || box.is_text()) return true;
  if (box.name == "br" || box.layout() == css::Layout::table ||
      (!box.style->display.on_a_line && ++blocks > 1))
    return false;
  return std::ranges::all_of(box.contents,
                             [&](const Box* child) { return is_simple(*child, blocks); });
}

bool has_visible_words(const Box& box) {
  return !box.hidden &&
         (std::ranges::any_of(box.words,
                              [](const Word& word) { return !word.hidden && !word.is_blank; }) ||
          std::ranges::any_of(box.contents,
                              [](const Box* child) { return has_visible_words(*child); }));
}

// Rows of data have as many cells as the first, and there an empty one holds a value's place.
bool is_in_a_grid(const Box& row) {
  const css::Element* group = row.parent;
  if (group == nullptr || group->children.empty()) return false;  // generated rows are no children
  const bool has_others = group->children.size() > 1 || group->index > 0;
  return has_others && group->children.front()->children.size() == row.children.size();
}

// Gmail sends an emoji as a picture, with the emoji itself as its text.
bool is_emoji_image(const Box& box) {
  constexpr std::size_t kLongestEmoji = 8;
  const std::string_view alt = box.name == "img" ? box.attribute("alt").value_or("") : "";
  return alt.size() <= kLongestEmoji && (alt.starts_with("\xF0\x9F") || alt.starts_with("\xE2")) &&
         box.style->visible && std::ranges::none_of(alt, is_alnum);
}

class Renderer {
 public:
  Renderer(const ReadOptions& options, Remarks& remarks) : options_(options), remarks_(remarks) {}

  std::string render(const Box& root) {
    add(root);
    return out_.text();
  }

 private:
  void add_gap(std::string_view gap, const css::Style& style) {
    while (style.keeps_lines && contains(gap, '\n')) {
      out_.break_line();
      gap.remove_prefix(gap.find('\n') + 1);
      if (style.keeps_spaces && !gap.empty() && !contains(gap, '\n')) return out_.word(gap);
    }
    if (!gap.empty()) out_.separate(style.keeps_spaces ? gap : " ");
  }

  void add_apart(std::string_view word) {
    out_.space();
    out_.word(word);
    out_.space();
  }

  // Without a mark, "19<sup>99</sup>" and a struck-out amount would say something else.
  void add_inline(const Box& box) {
    const bool struck = box.style->struck && has_visible_words(box);
    const std::string& before = out_.text();
    if (box.name == "sup" && !before.empty() && is_digit(before.back()) && has_visible_words(box) &&
        is_digit(trim(text_within(box)).front())) {
      out_.word("^");
    }
    if (struck) out_.word("~~");
    add_contents(box);
    if (struck) out_.word("~~");
  }

  // A value that is cut short must not read as a whole one. Lines with nothing seen get no mark.
  void mark_cut(const Word& word) {
    if (word.is_blank) return;
    const bool is_cut = word.hidden == kClipped || word.hidden == kMayBeClipped;
    if (word.hidden && !is_cut) return;
    if (word.line != line_) {
      is_marked_ = false;
    } else if (is_cut != was_cut_) {
      if (is_cut || !is_marked_) out_.word("…");
      is_marked_ = true;
    }
    line_ = word.line;
    was_cut_ = is_cut;
  }

  void add_text(const Box& text) {
    bool follows_word = false;
    for (const Word& word : text.words) {
      add_gap(word.gap, *text.style);
      mark_cut(word);
      // A no-break space between two words stays what it is.
      const bool joins = word.is_blank && follows_word && word.gap.empty() && word.text == "\u00A0";
      follows_word = !word.hidden && !word.is_blank;
      if (follows_word || joins) {
        const std::string_view sign = sign_for(word, *text.style);
        out_.word(sign.empty() ? word.text : sign);
      } else if (word.width.most > 1) {
        out_.space();
      }
    }
    add_gap(text.last_gap(), *text.style);
  }

  static bool shows_a_picture(const Box& box) {
    return !box.hidden &&
           (box.name == "img" || std::ranges::any_of(box.contents, [](const Box* child) {
              return child->name != "a" && shows_a_picture(*child);
            }));
  }

  void add_contents(const Box& box) {
    const std::size_t start = out_.text().size();
    const int outer_item =
        box.name == "ol"
            ? std::exchange(item_, number_or<short>(box.attribute("start").value_or(""), 1))
            : 0;
    for (const Box* child : box.contents) add(*child);
    if (box.name == "ol") item_ = outer_item;

    const auto target = box.name == "a" ? box.attribute("href") : std::nullopt;
    if (target && shows_a_picture(box)) note_link_target(remarks_, trim(*target));
    if (!target || out_.text().size() == start) return;
    const std::string note =
        describe_link(std::string_view(out_.text()).substr(start), *target, options_, remarks_);
    if (note.empty()) return;
    out_.space();
    out_.word(note);
  }

  void add_row(const Box& row) {
    const bool simple = std::ranges::all_of(row.contents, [](const Box* cell) {
      int blocks = 0;
      return is_simple(*cell, blocks);
    });
    out_.end_line();
    in_simple_row_ = simple;
    const bool keeps_columns = simple && is_in_a_grid(row);
    int bars = -1;
    for (const Box* cell : row.contents) {
      if (cell->is_text() || cell->hidden) {
        add(*cell);
        continue;
      }
      const bool empty = !has_visible_words(*cell);
      if (keeps_columns || !empty) ++bars;
      if (!simple) out_.end_line();
      for (; simple && !empty && bars > 0; --bars) add_apart("|");
      add_contents(*cell);
    }
    in_simple_row_ = false;
    out_.end_line();
  }

  void add_block(const Box& box) {
    const auto end_line = [&](css::Side side) {
      const bool spaced =
          box.style->margin.at(side).value_or(css::Length{}).pixels >= box.style->font_size / 2;
      out_.end_line(spaced || is_one_of(box.name, "h1 h2 h3") ? 1 : 0);
    };
    const bool listed = box.layout() == css::Layout::list_item && box.style->list_markers;
    const bool quote = is_quote(box);
    end_line(css::kTop);
    if (box.name == "hr") out_.word("-----");
    if (is_signature(box) && !trim(text_within(box)).empty() &&
        !trim(text_within(box)).starts_with("--") && !out_.text().ends_with("--")) {
      out_.word("--");
      out_.end_line();
    }
    if (quote) out_.push_prefix("> ", "> ");
    const bool numbered = box.parent != nullptr && box.parent->name == "ol";
    if (listed) out_.push_prefix(numbered ? std::to_string(item_++) + ". " : "- ", "  ");
    add_contents(box);
    if (listed) out_.pop_prefix();
    if (quote) out_.pop_prefix();
    end_line(css::kBottom);
  }

  void add(const Box& box) {
    if (box.hidden) return;
    if (box.is_text()) return add_text(box);
    if (box.name == "br") return out_.break_line();
    if (box.is_inline()) return add_inline(box);
    if (is_emoji_image(box)) return add_apart(*box.attribute("alt"));
    if (box.layout() == css::Layout::row) return add_row(box);
    if (!box.style->display.on_a_line && !in_simple_row_) return add_block(box);
    // A single letter in a box of its own, such as a drop cap, belongs to the word beside it.
    const bool apart = box.is_replaced || box.widest.most > 2 * box.style->font_size ||
                       !box.style->display.on_a_line;
    if (apart) out_.space();
    add_contents(box);
    if (apart) out_.space();
  }

  const ReadOptions& options_;
  Remarks& remarks_;
  TextWriter out_;
  const Frame* line_ = nullptr;  // of the last word that was seen or cut
  bool was_cut_ = false;
  bool is_marked_ = false;
  int item_ = 1;
  bool in_simple_row_ = false;
};

}  // namespace

VisibleHtml read_html(std::string_view html, const ReadOptions& options, Remarks& remarks) {
  const Page page(html);
  note_removed_text(page, remarks);
  VisibleHtml visible{Renderer(options, remarks).render(page.root())};
  visible.pictures.reserve(page.pictures().size());
  for (const SeenPicture& picture : page.pictures()) {
    const std::string_view url = trim(picture.url);
    visible.pictures.push_back({decode_percent(url.substr(url.find(':') + 1)), picture.width,
                                picture.height, picture.placement});
  }
  return visible;
}

std::string visible_text(std::string_view html, const ReadOptions& options, Remarks& remarks) {
  return read_html(html, options, remarks).text;
}

}  // namespace postern::mime
