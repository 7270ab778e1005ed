// How benchmarks measure.
#pragma once

#include <string>
#include <vector>

#include "sim/base/stopwatch.h"
#include "sim/engine/run.h"

namespace dynascope {

double median(std::vector<double> values);

// Bytes read plus bytes written per second by a copy far larger than any cache: the median of several.
double copy_bandwidth(Executor& executor);

// Steps per second: the median of `windows` stretches of about half a second each, after a warm-up. Whatever a run
// does between steps, such as its checks for divergence, is inside the timing.
double sustained_step_rate(Run& run, int windows = 7);

}  // namespace dynascope
