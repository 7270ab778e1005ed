#include "benchmarks/benchmark.h"

#include "validation/case_groups.h"

namespace dynascope {

std::vector<Benchmark> all_benchmarks(bool is_on_ranks) {
  if (is_on_ranks) return named_by_group<Benchmark>({{"ranks", rank_benchmarks()}});
  return named_by_group<Benchmark>({{"angiogenesis", angiogenesis::benchmarks()},
                                    {"angiogenesis", angiogenesis::coupled_benchmarks()},
                                    {"fluid", fluid::benchmarks()},
                                    {"reaction", reaction::benchmarks()},
                                    {"geometry", geometry::benchmarks()},
                                    {"granular", granular::benchmarks()},
                                    {"neural-gas", neural_gas::benchmarks()},
                                    {"display", display_benchmarks()},
                                    {"analysis", analysis_benchmarks()},
                                    {"analysis", measuring_benchmarks()},
                                    {"sweep", sweep::benchmarks()},
                                    {"python", python_benchmarks()},
                                    {"system", system_benchmarks()},
                                    {"ranks", rank_benchmarks()}});
}

}  // namespace dynascope
