// The package's speeds, which tests/peers/from_python.py measures from within Python.
#include <fmt/format.h>

#include <sstream>

#include "benchmarks/benchmark.h"
#include "benchmarks/peer.h"
#include "sim/base/programs.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// None, with a note on stderr, if it cannot run.
std::vector<Measurement> measured_in_python(const Executor& executor, const std::vector<std::string>& arguments) {
  const char* python = std::getenv("DYNASCOPE_PYTHON");
  const char* others = std::getenv("PYTHONPATH");
  std::vector<std::string> words = {
      "env", fmt::format("PYTHONPATH={}:{}", own_program("python").string(), others != nullptr ? others : ""),
      python != nullptr ? python : "/usr/bin/python3", find_peer("from_python.py"), backend_name(executor.backend())};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::istringstream lines(output_of(words));
  std::vector<Measurement> rows;
  for (std::string name, value, unit;
       std::getline(lines, name, '\t') && std::getline(lines, value, '\t') && std::getline(lines, unit);)
    rows.push_back({name, parse_number(value).value_or(0), unit});
  if (rows.empty()) fmt::print(stderr, "{} is skipped: it cannot run in {}.\n", arguments[0], words[2]);
  return rows;
}

Benchmark python_case(const std::string& name, const std::vector<std::string>& arguments, bool needs_gpu = false) {
  return {name, [=](Executor& executor) { return measured_in_python(executor, arguments); }, needs_gpu};
}

std::vector<Measurement> gray_scott_from_python(Executor& executor) {
  const std::string side = executor.on_gpu() ? "4096" : "1024";
  std::vector<Measurement> rows = measured_in_python(executor, {"gray_scott", side});
  if (rows.empty()) return rows;
  const std::string name = executor.on_gpu() ? "JAX" : "py-pde";
  const double own = rows[0].value;
  if (const auto peer =
          executor.on_gpu() ? run_peer("gray_scott_jax.py", {"2", side}) : run_peer("gray_scott_pde.py", {side}))
    rows.insert(rows.end(), {{name, *peer / 1e9, "G updates/s"}, {"over " + name, 1e9 * own / *peer, "times"}});
  return rows;
}

}  // namespace

std::vector<Benchmark> python_benchmarks() {
  std::vector<Benchmark> all = {python_case("import", {"importing"}),
                                python_case("overhead", {"overhead"}),
                                {"gray-scott", gray_scott_from_python},
                                python_case("delaunay-10m", {"delaunay", "10000000"}),
                                python_case("delaunay-10m-cupy", {"delaunay_on_gpu", "10000000"}, true)};
  for (const std::string preset : {"angiogenesis/sprouts-2d", "fluid/cylinder", "geometry/moving", "granular/hopper",
                                   "neural-gas/cloud", "reaction/gray-scott"})
    all.push_back(python_case("calls-" + preset.substr(0, preset.find('/')), {"short_calls", preset}));
  return all;
}

}  // namespace dynascope
