// Time and memory of reading one HTML mail, at three sizes. Rules grow with the size, as elements
// do.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <malloc.h>

#include <fstream>

#include "mime/message/read.hpp"
#include "mime/message/write.hpp"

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

double megabytes_of(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

void sanitise(benchmark::State& state) {
  const std::string raw = newsletter(state.range(0) * 1000);
  read_inbound(newsletter(1000), {});  // tables that are built once
  ::malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const double before = megabytes_of("VmRSS:");
  read_inbound(raw, {});
  state.counters["peak_MB"] = megabytes_of("VmHWM:") - before;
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
    ->MinTime(3);

}  // namespace
}  // namespace postern::mime

BENCHMARK_MAIN();
