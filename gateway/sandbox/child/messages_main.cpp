// postern-sandbox: reads messages. It holds nothing else and is linked statically, since every
// mapping makes the fork for each message slower.
#include <link.h>
#include <sys/mman.h>

#include <span>
#include <string_view>

#include "gateway/sandbox/child/zygote.hpp"
#include "gateway/sandbox/limits.hpp"
#include "gateway/sandbox/wire.hpp"
#include "mime/message/read.hpp"

namespace postern::sandbox {
namespace {

Frames answer(Frames frames) {
  const Request request = to_request(std::move(frames));
  const std::string& content = request.file.content;
  if (request.job == Job::inbound) return to_frames(mime::read_inbound(content, request.options));
  if (request.job == Job::outbound) return to_frames(mime::read_outbound(content));
  if (request.job == Job::read_back) return to_frames(mime::read_back(content));
  return to_frames(mime::read_source(content));
}

// A forked process maps the program's code anew, page by page. Where Linux can keep a file in huge
// pages, that takes a few faults. Elsewhere this changes nothing.
void ask_for_huge_code_pages() {
  ::dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t /*size*/, void* /*data*/) {
        constexpr int kCollapse = 25;  // MADV_COLLAPSE, since Linux 6.1
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
          auto* start = reinterpret_cast<void*>(program->dlpi_addr + segment.p_vaddr);
          ::madvise(start, segment.p_memsz, kCollapse);
        }
        return 1;
      },
      nullptr);
}

void warm_up() {
  ask_for_huge_code_pages();
  for (const Job job : {Job::inbound, Job::outbound, Job::read_back})
    answer({to_frame({job}), std::string(kSampleMessage)});
}

}  // namespace
}  // namespace postern::sandbox

int main() {
  using namespace postern::sandbox;
  constexpr std::size_t kHeapMegabytes = 256;  // a page is many small objects
  return run_zygote({kMessageCpuTime, warm_up, answer, kHeapMegabytes});
}
