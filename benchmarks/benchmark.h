// The cases of `dynascope bench`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/core/executor.h"

namespace dynascope {

struct Measurement {
  std::string name;
  double value;
  std::string unit;
};

struct Benchmark {
  std::string name;
  std::function<std::vector<Measurement>(Executor&)> run;
  bool needs_gpu = false;
};

// Each is named "group/case". Under mpirun there are only those that split a run.
std::vector<Benchmark> all_benchmarks(bool is_on_ranks);

std::vector<Benchmark> analysis_benchmarks();
std::vector<Benchmark> display_benchmarks();
std::vector<Benchmark> measuring_benchmarks();
std::vector<Benchmark> python_benchmarks();
std::vector<Benchmark> rank_benchmarks();
std::vector<Benchmark> system_benchmarks();
namespace angiogenesis {
std::vector<Benchmark> benchmarks();
std::vector<Benchmark> coupled_benchmarks();
}  // namespace angiogenesis
namespace fluid {
std::vector<Benchmark> benchmarks();
}  // namespace fluid
namespace geometry {
std::vector<Benchmark> benchmarks();
}  // namespace geometry
namespace granular {
std::vector<Benchmark> benchmarks();
}  // namespace granular
namespace neural_gas {
std::vector<Benchmark> benchmarks();
}  // namespace neural_gas
namespace reaction {
std::vector<Benchmark> benchmarks();
}  // namespace reaction
namespace sweep {
std::vector<Benchmark> benchmarks();
}  // namespace sweep

}  // namespace dynascope
