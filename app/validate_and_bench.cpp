// validate and bench.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/ranks.h"
#include "benchmarks/benchmark.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "validation/validation.h"

namespace dynascope {
namespace {

using Json = nlohmann::ordered_json;

// A name picks the cases that it begins, up to a slash or a dash. A case's whole name picks it alone.
template <class Case>
std::vector<Case> picked(const std::vector<Case>& all, const std::vector<std::string>& names) {
  if (names.empty()) return all;
  std::vector<std::string> known(all.size());
  std::ranges::transform(all, known.begin(), &Case::name);
  const auto picks = [&](const std::string& name, const std::string& full) {
    if (std::ranges::count(known, name) > 0) return name == full;
    return full.starts_with(name + "/") || full.starts_with(name + "-");
  };
  for (const std::string& name : names) {
    if (std::ranges::none_of(known, [&](const std::string& full) { return picks(name, full); })) {
      throw InputError(fmt::format("there is no case {}. {}", quote(name), suggest(name, known)));
    }
  }
  std::vector<Case> cases = all;
  std::erase_if(cases, [&](const Case& one) {
    return std::ranges::none_of(names, [&](const std::string& name) { return picks(name, one.name); });
  });
  return cases;
}

// Rows appear as they are measured. With --json they are progress, and go to stderr.
void show(bool json, const std::string& row) {
  if (ranks() == nullptr || (is_first_rank() && !json)) fmt::print(json ? stderr : stdout, "{}\n", row);
  std::fflush(stdout);
}

// Each job takes the next case that is left. After a failure, none is begun.
std::vector<std::vector<Check>> run_cases(const std::vector<Validation>& cases, Backend backend, int jobs,
                                          const std::function<void(const Check&)>& report) {
  std::vector<std::vector<Check>> results(cases.size());
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  const auto work = [&] {
    try {
      Executor executor(backend, std::max(default_cpu_threads() / jobs, 1));
      for (std::size_t i = next++; i < cases.size(); i = next++) {
        results[i] = cases[i].run(executor);
        const std::lock_guard lock(reporting);
        for (Check& check : results[i]) {
          check.name = cases[i].name + ": " + check.name;
          report(check);
        }
      }
    } catch (...) {
      next = cases.size();
      throw;
    }
  };
  std::vector<std::future<void>> others(jobs - 1);
  for (std::future<void>& other : others) other = std::async(std::launch::async, work);
  work();
  for (std::future<void>& other : others) other.get();
  return results;
}

}  // namespace

int validate_command(const std::vector<std::string>& names, const std::string& backend, bool full, int jobs,
                     bool json) {
  std::vector<Validation> cases = picked(all_validations(), names);
  std::erase_if(cases, [&](const Validation& validation) {
    return validation.is_long && !full && std::ranges::count(names, validation.name) == 0;
  });
  const auto status_of = [](const Check& check) {
    if (check.passes()) return "pass";
    return check.is_known_miss() ? "miss" : "fail";
  };
  const auto report = [&](const Check& check) {
    show(json, fmt::format("{:<84}{:>11}{:>11}{:>11}  {}", check.name, format_number(check.value),
                           format_number(check.reference), format_number(check.tolerance, 3), status_of(check)));
  };
  const Backend chosen = choose_backend(backend);
  jobs = std::clamp(static_cast<int>(cases.size()), 1, jobs);
  show(json, fmt::format("{:<84}{:>11}{:>11}{:>11}", "", "computed", "reference", "tolerance"));
  Json rows = Json::array();
  std::map<std::string, int> counts;
  for (const std::vector<Check>& checks : run_cases(cases, chosen, jobs, report)) {
    for (const Check& check : checks) {
      ++counts[status_of(check)];
      rows.push_back({{"name", check.name},
                      {"value", check.value},
                      {"reference", check.reference},
                      {"tolerance", check.tolerance},
                      {"status", status_of(check)}});
    }
  }
  const int missed = counts["miss"];
  show(json, fmt::format("{} passed, {} failed{}", counts["pass"], counts["fail"],
                         missed > 0 ? fmt::format(", {} missed as they are known to", missed) : ""));
  if (json) fmt::print("{}\n", rows.dump(2));
  return counts["fail"] == 0 ? Success : ValidationFailed;
}

int bench_command(const std::vector<std::string>& names, const std::string& backend, bool json) {
  const std::vector<Benchmark> cases = picked(all_benchmarks(ranks() != nullptr), names);
  Executor executor(choose_backend(backend), 0, ranks());
  if (ranks() == nullptr)
    fmt::print(stderr, "On {}\n",
               executor.on_gpu() ? gpu_info().name
                                 : fmt::format("{} CPU threads with {}", executor.threads(), isa_name(vector_isa())));
  Json rows = Json::array();
  for (const Benchmark& benchmark : cases) {
    if (benchmark.needs_gpu && !executor.on_gpu()) {
      fmt::print(stderr, "{}: skipped, it needs a GPU\n", benchmark.name);
      continue;
    }
    try {
      for (const Measurement& measured : benchmark.run(executor)) {
        const std::string name = benchmark.name + ": " + measured.name;
        rows.push_back({{"name", name}, {"value", measured.value}, {"unit", measured.unit}});
        show(json, fmt::format("{:<62}{:>10} {}", name, format_number(measured.value), measured.unit));
      }
    } catch (const TooLargeError& error) {
      fmt::print(stderr, "{}: skipped, {}\n", benchmark.name, error.what());
    }
  }
  if (json && is_first_rank()) fmt::print("{}\n", rows.dump(2));
  return Success;
}

}  // namespace dynascope
