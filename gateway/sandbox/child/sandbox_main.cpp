// postern-sandbox messages|documents: reads all content but PDF.
#include <string_view>

#include "gateway/sandbox/child/zygote.hpp"
#include "gateway/sandbox/limits.hpp"
#include "gateway/sandbox/wire.hpp"
#include "mime/documents/contents/contents.hpp"
#include "mime/documents/read.hpp"
#include "mime/message/read.hpp"

namespace postern::sandbox {
namespace {

Frames answer(Frames frames) {
  const Request request = to_request(std::move(frames));
  const std::string& content = request.file.content;
  if (request.job == Job::inbound) return to_frames(mime::read_inbound(content, request.options));
  if (request.job == Job::outbound) return to_frames(mime::read_outbound(content));
  if (request.job == Job::source) return to_frames(mime::read_source(content));
  if (request.job == Job::contents) return to_frames(mime::open_file(request.file));
  return to_frames(mime::read_document(request.file, request.options));
}

// Reading one message here builds the libraries' tables once, instead of in every process.
void warm_up() {
  constexpr std::string_view kSample =
      "From: =?iso-8859-1?q?Zo=EB?= <zoe@example.com>\r\n"
      "Date: Tue, 1 Dec 2026 09:00:00 +0000\r\n"
      "Content-Type: text/html; charset=windows-1252\r\n"
      "\r\n"
      "<style>@media (min-width: 1px) { p.a { color: navy; margin: calc(1em + 1px) } }</style>"
      "<p class=a>Gr\xFC\xDF dich&zwnj; <a href=\"https://b\xFC"
      "cher.example/\">www.example.com</a><blockquote>Hello</blockquote>\r\n";
  for (const Job job : {Job::inbound, Job::outbound, Job::document}) {
    answer({to_frame({job}), std::string(kSample)});
  }
}

}  // namespace
}  // namespace postern::sandbox

int main(int argc, char** argv) {
  using namespace postern::sandbox;
  const bool documents = argc > 1 && std::string_view(argv[1]) == "documents";
  return run_zygote({documents ? kDocumentCpuTime : kMessageCpuTime, warm_up, answer});
}
