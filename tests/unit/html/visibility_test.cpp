// Each line of tests/unit/html/pages/*.txt is a page in which every SEEN must be read and no GONE.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "mime/css/properties.hpp"
#include "mime/html/text.hpp"

namespace postern::mime {
namespace {

int count(std::string_view text, std::string_view word) {
  int found = 0;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    ++found;
  return found;
}

class Pages : public testing::TestWithParam<const char*> {};

TEST_P(Pages, ShowWhatAPersonSees) {
  std::ifstream file(std::filesystem::path(TEST_DIR) / "unit/html/pages" /
                     (GetParam() + std::string(".txt")));
  ASSERT_TRUE(file.is_open());
  for (std::string page; std::getline(file, page);) {
    if (page.empty() || page.starts_with('#')) continue;
    Remarks remarks;
    const std::string text =
        visible_text(page.starts_with("<quirks>") ? page : "<!doctype html>" + page, {}, remarks);
    EXPECT_GT(count(page, "SEEN") + count(page, "GONE"), 0) << page;
    EXPECT_EQ(count(text, "SEEN"), count(page, "SEEN")) << page;
    EXPECT_EQ(count(text, "GONE"), 0) << page;
  }
}

INSTANTIATE_TEST_SUITE_P(, Pages,
                         testing::Values("cascade", "values", "geometry", "elements", "unworked",
                                         "differential", "bounds", "paint", "conditions", "traps",
                                         "reach", "ordinary"),
                         [](const auto& test) { return test.param; });

// `./run differential` checks that the list has all that Chromium has.
TEST(Properties, AllHaveAClass) {
  std::ifstream file(std::filesystem::path(TEST_DIR) / "unit/html/properties.txt");
  int names = 0;
  for (std::string name; file >> name; ++names) EXPECT_TRUE(css::is_known_property(name)) << name;
  EXPECT_GT(names, 700);
  EXPECT_FALSE(css::is_known_property("mso-hide"));
}

}  // namespace
}  // namespace postern::mime
