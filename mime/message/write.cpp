#include "mime/message/write.hpp"

#include <fmt/format.h>

#include "mime/message/address.hpp"
#include "mime/message/date.hpp"
#include "mime/message/encoded_words.hpp"
#include "mime/message/transfer.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kFoldAt = 78;        // RFC 5322 2.1.1
constexpr std::size_t kLongestWord = 700;  // leaves room for a name within 998

// RFC 5322 2.2.3. Whatever `value` holds, it stays one field.
std::string field(std::string_view name, std::string value) {
  std::ranges::replace_if(value, [](unsigned char c) { return c < ' '; }, ' ');
  std::string folded = std::string(name) + ':';
  std::size_t column = folded.size();
  bool first = true;
  for (const std::string_view word : split(value, ' ')) {
    if (word.empty()) continue;
    if (!std::exchange(first, false) && column + 1 + word.size() > kFoldAt) {
      folded += "\r\n";
      column = 0;
    }
    (folded += ' ') += word;
    column += 1 + word.size();
  }
  return folded + "\r\n";
}

std::string text_field(std::string_view name, const std::string& text) {
  const auto words = split(text, ' ');
  const bool plain =
      is_ascii(text) && !contains(text, "=?") &&
      std::ranges::none_of(words, [](auto word) { return word.size() > kLongestWord; });
  return field(name, plain ? text : encode_words(text));
}

std::string address_field(std::string_view name, const std::vector<Mailbox>& mailboxes) {
  std::vector<std::string> written;
  std::ranges::transform(mailboxes, std::back_inserter(written), write_mailbox);
  return written.empty() ? "" : field(name, fmt::to_string(fmt::join(written, ", ")));
}

std::string id_field(std::string_view name, const std::vector<std::string>& ids) {
  return ids.empty() ? "" : field(name, fmt::format("<{}>", fmt::join(ids, "> <")));
}

std::string text_part(std::string_view type, std::string_view text) {
  return fmt::format(
      "Content-Type: {}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{}",
      type, encode_quoted_printable(text));
}

// RFC 2231 4
std::string name_parameter(std::string_view name) {
  if (name.empty()) return "";
  const auto is_plain = [](char c) { return is_alnum(c) || contains(".-_", c); };
  if (std::ranges::all_of(name, is_plain)) return fmt::format("; filename=\"{}\"", name);
  std::string parameter = "; filename*=utf-8''";
  for (const char c : name) {
    parameter +=
        is_plain(c) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return parameter;
}

std::string file_part(const Attachment& file) {
  // These may not be in base64 (RFC 2045 6.4).
  const bool composite = file.type.starts_with("multipart/") || file.type.starts_with("message/");
  std::string type = composite || file.type.empty() ? "application/octet-stream" : file.type;
  if (!file.charset.empty() &&
      std::ranges::all_of(file.charset, [](char c) { return is_alnum(c) || contains("-_", c); })) {
    type += "; charset=" + file.charset;
  }
  const std::string disposition = file.content_id.empty() ? "attachment" : "inline";
  return field("Content-Type", type) +
         field("Content-Disposition", disposition + name_parameter(file.name)) +
         (file.content_id.empty() ? "" : id_field("Content-ID", {file.content_id})) +
         "Content-Transfer-Encoding: base64\r\n\r\n" + encode_base64_lines(file.content);
}

std::string multipart(std::string_view subtype, const std::vector<std::string>& parts) {
  if (parts.size() == 1) return parts.front();
  // Neither quoted-printable nor base64 can hold "=_" (RFC 2045 6.7).
  const std::string boundary = fmt::format("=_{}", subtype);
  std::string out =
      fmt::format("Content-Type: multipart/{}; boundary=\"{}\"\r\n", subtype, boundary);
  for (const std::string& part : parts) (out += "\r\n--" + boundary + "\r\n") += part;
  return out += "\r\n--" + boundary + "--\r\n";
}

}  // namespace

std::string write_headers(const Headers& headers) {
  std::string out;
  for (const auto& [name, value] : headers.other) out += text_field(name, value);
  if (headers.date) out += field("Date", write_date(*headers.date));
  out += address_field("From", headers.from) + address_field("Reply-To", headers.reply_to);
  out += address_field("To", headers.to) + address_field("Cc", headers.cc);
  out += text_field("Subject", headers.subject);
  if (!headers.message_id.empty()) out += id_field("Message-ID", {headers.message_id});
  out += id_field("In-Reply-To", headers.in_reply_to) + id_field("References", headers.references);
  return out + "MIME-Version: 1.0\r\n";
}

std::string write_content(const Draft& draft) {
  std::vector<std::string> bodies;
  if (draft.text || !draft.html) bodies.push_back(text_part("text/plain", draft.text.value_or("")));
  if (draft.html) bodies.push_back(text_part("text/html", *draft.html));
  std::vector<std::string> parts{multipart("alternative", bodies)};
  std::ranges::transform(draft.attachments, std::back_inserter(parts), file_part);
  return multipart("mixed", parts);
}

std::string write_message(const Draft& draft) {
  return write_headers(draft.headers) + write_content(draft);
}

}  // namespace postern::mime
