// [MS-OXTNEF] 2.1.3
#include <boost/endian/conversion.hpp>
#include <cstdint>

#include "mime/documents/formats.hpp"
#include "mime/text/charset.hpp"
#include "mime/text/clean.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kStreamHeader = 6;     // signature and key
constexpr std::size_t kAttributeHeader = 9;  // level, ID and length
constexpr std::size_t kChecksum = 2;
constexpr std::size_t kMaxFiles = 1000;

constexpr std::uint32_t kCodePage = 0x00069007;
constexpr std::uint32_t kStartOfFile = 0x00069002;
constexpr std::uint32_t kFileName = 0x00018010;
constexpr std::uint32_t kFileData = 0x0006800F;

std::uint32_t number_at(std::string_view bytes, std::size_t at) {
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes.data()) + at);
}

}  // namespace

std::vector<Attachment> files_in_tnef(std::string_view bytes) {
  std::vector<Attachment> files;
  std::string charset = "windows-1252";
  Remarks ignored;
  bytes.remove_prefix(std::min(bytes.size(), kStreamHeader));
  while (bytes.size() >= kAttributeHeader + kChecksum) {
    const std::uint32_t id = number_at(bytes, 1);
    const std::size_t size = number_at(bytes, 5);
    if (size > bytes.size() - kAttributeHeader - kChecksum) throw Unreadable("it is damaged");
    const std::string_view value = bytes.substr(kAttributeHeader, size);
    bytes.remove_prefix(kAttributeHeader + size + kChecksum);

    if (id == kCodePage && size >= 4) charset = "windows-" + std::to_string(number_at(value, 0));
    if (id == kStartOfFile) files.emplace_back();
    if (files.size() > kMaxFiles) throw Unreadable("it has too many files");
    if (id == kFileData && !files.empty()) files.back().content = value;
    if (id == kFileName && !files.empty())
      files.back().name = clean_line(to_utf8(value, charset), 255, ignored);
  }
  return files;
}

}  // namespace postern::mime
