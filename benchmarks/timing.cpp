#include "benchmarks/timing.h"

#include <algorithm>

namespace dynascope {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double copy_bandwidth(Executor& executor) {
  const auto bytes = static_cast<Index>(std::min(std::size_t{2} << 30U, free_memory(executor.backend()) / 4));
  Buffer<char> from(executor, bytes);
  Buffer<char> to(executor, bytes);
  from.fill_bytes(0x5A);
  to.fill_bytes(0xA5);
  executor.wait();
  const int copies = executor.on_gpu() ? 10 : 1;
  std::vector<double> rates(7);
  for (double& rate : rates) {
    rate = 2.0 * copies * static_cast<double>(bytes) / seconds_taken([&] {
             for (int i = 0; i < copies; ++i) executor.copy(to.data(), from.data(), from.bytes());
             executor.wait();
           });
  }
  return median(rates);
}

double sustained_step_rate(Run& run, int windows) {
  const auto time_steps = [&](Index steps) {
    return seconds_taken([&] {
      run.advance(steps);
      run.executor().wait();
    });
  };
  Index steps = 2;
  double seconds = time_steps(steps);
  while (seconds < 0.1 && !run.fault()) seconds = time_steps(steps *= 2);
  steps = 2 * std::max<Index>(1, std::llround(0.25 * static_cast<double>(steps) / seconds));
  std::vector<double> rates(windows);
  for (double& rate : rates) rate = static_cast<double>(steps) / time_steps(steps);
  // A wrong answer has no speed.
  return run.check_health() ? median(rates) : kUndefined;
}

}  // namespace dynascope
