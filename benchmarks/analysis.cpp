
#include <random>

#include "benchmarks/benchmark.h"
#include "benchmarks/peer.h"
#include "benchmarks/timing.h"
#include "kernels/analysis/histogram.h"
#include "kernels/analysis/labelling.h"
#include "sim/analysis/measures.h"

namespace dynascope {
namespace {

constexpr Int3 kCells{512, 512, 512};

std::vector<float> noise() {
  std::vector<float> values(cell_count(kCells));
  std::mt19937 random(1);  // NOLINT(*-msc*, *-random-generator-seed): the same case every time
  for (float& value : values) value = static_cast<float>(random() >> 8U) * 0x1p-24F;
  return values;
}

double median_seconds(Executor& executor, const std::function<void()>& work) {
  std::vector<double> seconds(executor.on_gpu() ? 21 : 3);
  for (double& each : seconds) {
    each = seconds_taken([&] {
      work();
      executor.wait();
    });
  }
  return median(seconds);
}

// Cells at random: at 30% they are close to percolating, which is the hardest case.
std::vector<Measurement> labelling(Executor& executor) {
  constexpr float kFilled = 0.3F;
  const std::vector<float> values = noise();
  Buffer<float> field(executor);
  field.assign(values);
  const Buffer<int> labels(executor, field.size());
  analysis::Labelling found(executor);
  const auto label = [&](analysis::Neighbourhood around) {
    return 1000 * median_seconds(executor, [&] {
             found.label({{field.data(), 1}, kCells}, {kFilled, true}, around);
             found.write(labels.data());
           });
  };
  const double periodic = label({{1, 1, 1}});
  const double ours = label({});
  std::vector<Measurement> rows = {{"from values to a label for each cell", ours, "ms"},
                                   {"with periodic faces", periodic, "ms"},
                                   {"components", static_cast<double>(found.count()), ""}};
  if (!executor.on_gpu()) return rows;
  const AtomicFile file(std::filesystem::temp_directory_path() / "dynascope-mask");  // never committed
  std::string mask(values.size(), 0);
  std::ranges::transform(values, mask.begin(), [](float value) { return static_cast<char>(value < kFilled); });
  write_file(file.temporary(), mask);
  if (const auto seconds =
          run_peer("label_cupy.py", {file.temporary(), std::to_string(kCells.x), std::to_string(found.count())}))
    rows.push_back({"CuPy, from a mask", 1000 * *seconds, "ms"});
  return rows;
}

std::vector<Measurement> histograms(Executor& executor) {
  std::vector<float> values = noise();
  Buffer<float> field(executor);
  const analysis::Bins bins(0, 1, 256);
  analysis::Histogram counter(executor);
  const double bandwidth = copy_bandwidth(executor);
  std::vector<Measurement> rows;
  for (const std::string kind : {"noise", "one value"}) {
    field.assign(values);
    const double seconds = median_seconds(
        executor, [&] { histogram(counter, {{field.data(), 1}, kCells}, bins.count, Range{bins.low, bins.high}); });
    rows.push_back({kind + ", time", 1000 * seconds, "ms"});
    rows.push_back(
        {kind + ", share of copy bandwidth", 100 * static_cast<double>(field.bytes()) / seconds / bandwidth, "%"});
    std::ranges::fill(values, 0.5F);
  }
  return rows;
}

}  // namespace

std::vector<Benchmark> analysis_benchmarks() { return {{"labelling-512", labelling}, {"histogram-512", histograms}}; }

}  // namespace dynascope
