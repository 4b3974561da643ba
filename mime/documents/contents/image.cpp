// An image's metadata, and whatever follows its end. The picture itself is not read.
#include <zlib.h>

#include "mime/documents/contents/contents.hpp"
#include "mime/documents/sniff.hpp"
#include "mime/text/charset.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

std::string_view take(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) throw Unreadable("it is damaged");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

std::size_t take_number(std::string_view& bytes, std::size_t size) {
  std::size_t number = 0;
  for (const unsigned char byte : take(bytes, size)) number = number << 8 | byte;
  return number;
}

std::string_view take_field(std::string_view& bytes) {
  const std::string_view field = take(bytes, bytes.find('\0'));
  take(bytes, 1);
  return field;
}

std::string inflated(std::string_view bytes) {
  uLongf size = std::min<std::size_t>(4 << 20, 1100 * bytes.size());  // deflate's greatest ratio
  std::string plain(size, '\0');
  if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                 reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK)
    throw Unreadable("its metadata is damaged or larger than 4 MB");
  plain.resize(size);
  return plain;
}

void add_metadata(Contents& contents, std::string_view bytes) {
  const std::size_t xmp = std::min(bytes.find("<?xpacket"), bytes.find("<x:xmpmeta"));
  if (xmp != std::string_view::npos && add_xml(contents, bytes.substr(xmp))) {
    add_line(contents.data, strings_in(bytes.substr(0, xmp)));
  } else {
    add_line(contents.text, contains(bytes, '\0') ? strings_in(bytes) : to_utf8(bytes, ""));
  }
}

// PNG 11.3.4
void add_png_text(Contents& contents, std::string_view type, std::string_view chunk) {
  const std::string keyword = to_utf8(take_field(chunk), "");
  const bool is_packed = type == "zTXt" || (type == "iTXt" && take_number(chunk, 1) != 0);
  if (type != "tEXt") take(chunk, 1);
  add_line(contents.data, keyword);
  for (int field = 0; type == "iTXt" && field < 2; ++field)
    add_line(contents.text, to_utf8(take_field(chunk), ""));
  const std::string value = is_packed ? inflated(chunk) : std::string(chunk);
  names_a_tool(keyword) ? add_line(contents.data, to_utf8(value, ""))
                        : add_metadata(contents, value);
}

void add_png(Contents& contents, std::string_view& bytes) {
  take(bytes, 8);
  for (std::string_view type; type != "IEND"; take(bytes, 4)) {
    const std::size_t size = take_number(bytes, 4);
    type = take(bytes, 4);
    std::string_view chunk = take(bytes, size);
    if (is_one_of(type, "tEXt zTXt iTXt")) {
      add_png_text(contents, type, chunk);
    } else if (type == "iCCP") {
      add_line(contents.data, to_utf8(take_field(chunk), ""));
      take(chunk, 1);
      add_line(contents.data, strings_in(inflated(chunk)));
    } else if (!is_one_of(type, "IDAT fdAT PLTE tRNS")) {
      add_line(contents.text, strings_in(chunk));
    }
  }
}

// ITU-T T.81 B.1.1
void add_jpeg(Contents& contents, std::string_view& bytes) {
  constexpr std::size_t kEnd = 0xD9, kScan = 0xDA, kProfile = 0xE2;
  for (std::size_t marker = 0; marker != kEnd;) {
    const std::string_view between = take(bytes, bytes.find('\xFF'));
    if (marker != 0 && (marker < 0xD0 || marker > kScan))
      add_line(contents.text, strings_in(between));
    take(bytes, bytes.find_first_not_of('\xFF'));
    marker = take_number(bytes, 1);
    if (marker <= 1 || (marker >= 0xD0 && marker <= kEnd)) continue;
    const std::string_view segment = take(bytes, take_number(bytes, 2) - 2);
    if (marker == kProfile) {
      add_line(contents.data, strings_in(segment));
    } else if (marker >= 0xE0) {  // application data and comments
      add_metadata(contents, segment);
    }
  }
}

// GIF89a 15 to 27
void add_gif(Contents& contents, std::string_view& bytes) {
  const auto skip_colours = [&](std::size_t flags) {
    if ((flags & 0x80) != 0) take(bytes, 3U << ((flags & 7) + 1));
  };
  const auto take_blocks = [&] {
    std::string joined;
    while (const std::size_t size = take_number(bytes, 1)) joined += take(bytes, size);
    return joined;
  };
  skip_colours(static_cast<unsigned char>(take(bytes, 13)[10]));
  for (char kind = 0; (kind = take(bytes, 1)[0]) != ';';) {
    if (kind != '!' && kind != ',') throw Unreadable("it is damaged");
    if (kind == ',') skip_colours(static_cast<unsigned char>(take(bytes, 9)[8]));
    take(bytes, 1);
    // XMP is not cut into blocks, but is padded so that it can be skipped as if it were.
    const std::string_view start = bytes;
    const std::string blocks = take_blocks();
    const std::string_view raw = start.substr(0, start.size() - bytes.size());
    if (kind == '!')
      add_metadata(contents, blocks.starts_with("XMP DataXMP")
                                 ? raw.substr(0, raw.rfind("\x01\xFF\xFE"))
                                 : blocks);
  }
}

}  // namespace

bool add_image(Contents& contents, std::string_view bytes) {
  const std::string_view type = binary_type(bytes);
  if (!is_one_of(type, "image/png image/jpeg image/gif")) return false;
  (type == "image/png" ? add_png : (type == "image/gif" ? add_gif : add_jpeg))(contents, bytes);
  // Phones append further pictures.
  if (!binary_type(bytes).empty()) {
    add_member(contents, "", std::string(bytes));
  } else if (contains(bytes, "PK\x05\x06")) {
    throw Unreadable("an archive follows the picture");
  } else {
    add_line(contents.text, strings_in(bytes));
  }
  return true;
}

}  // namespace postern::mime
