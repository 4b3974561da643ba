// What this process has counted since it started, for Prometheus.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "policy/verdict.hpp"

namespace postern::metrics {

void count_message(policy::Direction direction, std::string_view fate,
                   const policy::Verdict& verdict, std::chrono::duration<double> time);

struct Gauge {
  std::string name;
  std::string help;
  double value = 0;
  std::map<std::string, std::string> labels;
};

// In the text format, with gauges that the caller has just read.
std::string exposition(const std::vector<Gauge>& gauges);

}  // namespace postern::metrics
