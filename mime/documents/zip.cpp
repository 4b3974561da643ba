#include "mime/documents/zip.hpp"

#include <fmt/format.h>

#include <set>

#include "mime/documents/transcript.hpp"
#include "mime/text/clean.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr zip_int64_t kMaxEntries = 10'000;
constexpr std::size_t kMaxFileSize = 50 << 20;
constexpr std::size_t kMaxUnpackedSize = 100 << 20;
constexpr std::size_t kMaxMembers = 100;
constexpr std::size_t kLongestName = 255;

}  // namespace

Zip::Zip(std::string_view bytes) : room_(kMaxUnpackedSize) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    throw Unreadable("it is damaged");
  }
  if (zip_get_num_entries(archive_.get(), 0) > kMaxEntries)
    throw Unreadable(fmt::format("it has more than {} files", kMaxEntries));
  // Programs differ on which of two files with one name they show.
  const std::vector<std::string> all = names();
  if (std::set(all.begin(), all.end()).size() < all.size())
    throw Unreadable("two of its files have the same name");
}

std::vector<std::string> Zip::names() const {
  std::vector<std::string> all;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) all.emplace_back(name);
  }
  return all;
}

std::string Zip::comments() const {
  std::string all;
  const auto add = [&](const char* comment) { (all += comment == nullptr ? "" : comment) += '\n'; };
  add(zip_get_archive_comment(archive_.get(), nullptr, 0));
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index)
    add(zip_file_get_comment(archive_.get(), index, nullptr, 0));
  return all;
}

bool Zip::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

std::string Zip::read(const std::string& name) {
  zip_stat_t entry{};
  if (zip_stat(archive_.get(), name.c_str(), 0, &entry) != 0) return "";
  if (entry.encryption_method != ZIP_EM_NONE) throw Unreadable("it is encrypted");
  if (entry.size > std::min(kMaxFileSize, room_)) {
    throw Unreadable(fmt::format("it unpacks to more than {} MB a file or {} MB in all",
                                 kMaxFileSize >> 20, kMaxUnpackedSize >> 20));
  }
  room_ -= entry.size;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
  // One byte more than it claims, to find a size that lies.
  std::string content(entry.size + 1, '\0');
  if (!file ||
      std::cmp_not_equal(zip_fread(file.get(), content.data(), content.size()), entry.size))
    throw Unreadable("it is damaged");
  content.pop_back();
  return content;
}

Document read_archive(Zip& zip, const ReadOptions& options) {
  Transcript listing(options);
  Remarks remarks;
  std::vector<Attachment> members;
  std::string trouble;
  for (const std::string& name : zip.names()) {
    // Folders, and what macOS adds and hides.
    if (name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store"))
      continue;
    if (members.size() == kMaxMembers) {
      listing.mark_cut();
      break;
    }
    const std::string shown = clean_line(name, kLongestName, remarks);
    try {
      members.push_back({.name = shown, .content = zip.read(name)});
    } catch (const Unreadable& error) {
      trouble = error.what();
      listing.add("Not read: " + shown + "\n");
    }
  }
  Document document = listing.finish("application/zip");
  document.unreadable =
      trouble.empty() || members.empty() ? trouble : "for some of its files, " + trouble;
  document.members = std::move(members);
  return document;
}

}  // namespace postern::mime
