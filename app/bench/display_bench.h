// The benchmark of the whole live path: solver thread, hand-over to OpenGL, and drawing.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope {

std::vector<Benchmark> display_benchmarks();

}  // namespace dynascope
