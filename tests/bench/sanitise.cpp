// Time and memory of reading one HTML mail, at three sizes. Rules grow with the size, as elements
// do.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "mime/message/read.hpp"
#include "mime/message/write.hpp"

namespace {

std::size_t live_bytes = 0;
std::size_t peak_bytes = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  live_bytes += ::malloc_usable_size(block);
  peak_bytes = std::max(peak_bytes, live_bytes);
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  live_bytes -= ::malloc_usable_size(block);
  std::free(block);
}

// Nothing here asks for more alignment than malloc gives.
void* operator new(std::size_t size, std::align_val_t /*alignment*/) {
  return operator new(size);
}
void operator delete(void* block, std::size_t /*size*/) noexcept {
  operator delete(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  operator delete(block);
}

namespace postern::mime {
namespace {

std::string newsletter(std::size_t size) {
  std::string rules;
  std::string rows;
  for (int n = 0; rules.size() + rows.size() < size; ++n) {
    rules += fmt::format(
        ".item{0} p{{color:#{1:03x};margin:4px}}@media "
        "(max-width:480px){{.item{0}{{display:none}}}}\n",
        n, n % 0x800);
    rows += fmt::format(
        R"(<tr class="item{0}"><td width="120" bgcolor="#eeeeee"><img src="https://shop.example/{0}.png" alt="Lamp" width="100"></td>
<td style="padding:{1}px;font:14px/1.4 Arial,sans-serif"><h2>Lamp {0}</h2><p>A reading lamp in brass, with a linen shade and a switch on the cord.
It ships within two days, and can be sent back for a month.</p><span style="font-size:0">spacer {0}</span>
<a href="https://shop.example/{0}" style="background:#036;color:#fff;padding:8px;display:inline-block">Order now</a></td></tr>
)",
        n, n % 20);
  }
  return write_message(
      {.headers = {.from = {{"", "news@shop.example"}}},
       .html = "<!doctype html><style>" + rules + "</style><table width=600>" + rows + "</table>"});
}

void sanitise(benchmark::State& state) {
  const std::string raw = newsletter(state.range(0) * 1000);
  read_inbound(newsletter(1000), {});  // tables that are built once
  const std::size_t before = peak_bytes = live_bytes;
  read_inbound(raw, {});
  state.counters["peak_MB"] = static_cast<double>(peak_bytes - before) / 1e6;
  while (state.KeepRunning()) {
    // As in the sandbox, where each message starts with no memory of its own.
    state.PauseTiming();
    ::malloc_trim(0);
    state.ResumeTiming();
    benchmark::DoNotOptimize(read_inbound(raw, {}));
  }
}

BENCHMARK(sanitise)
    ->ArgName("KB")
    ->Arg(30)
    ->Arg(300)
    ->Arg(3000)
    ->Unit(benchmark::kMillisecond)
    ->MinTime(1)
    ->Repetitions(7)
    ->ReportAggregatesOnly();

}  // namespace
}  // namespace postern::mime

BENCHMARK_MAIN();
