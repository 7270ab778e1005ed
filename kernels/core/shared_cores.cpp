#include "kernels/core/shared_cores.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

namespace dynascope {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

std::atomic<int> min_threads = 0;
std::atomic<bool> is_shared = false;

// How long this process's threads have been ready to run with no core to run on.
std::chrono::nanoseconds time_queued() {
  std::chrono::nanoseconds total{};
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
       task.increment(error)) {
    long long running = 0;
    long long queued = 0;
    if (std::ifstream(task->path() / "schedstat") >> running >> queued) total += std::chrono::nanoseconds(queued);
  }
  return total;
}

// A thread's OpenMP threads stay until it ends.
void keep_extra_threads(std::chrono::milliseconds time) {
  // A region with nothing in it would be compiled away.
#pragma omp parallel num_threads(std::max(omp_get_num_procs() - min_threads, 0) + 2)
  is_shared = true;
  // Waking a thread counts as queueing too, so the only way to learn that the cores are free is to spin again.
  std::this_thread::sleep_for(time);
  is_shared = false;
}

[[noreturn]] void watch() {
  // A passing task should cost little, and so should trying again beside one that stays.
  constexpr std::chrono::milliseconds kShortest = 20ms;
  constexpr std::chrono::milliseconds kLongest = 1280ms;
  for (std::chrono::milliseconds hold = kShortest;;) {
    const Timer::time_point start = Timer::now();
    const std::chrono::nanoseconds before = time_queued();
    const std::clock_t used = std::clock();
    std::this_thread::sleep_for(std::clamp<Timer::duration>(200 * (Timer::now() - start), 20ms, 200ms));
    if (std::clock() - used < CLOCKS_PER_SEC / 500) {
      std::this_thread::sleep_for(100ms);  // the process is at rest
    } else if (3 * (time_queued() - before) > Timer::now() - start) {
      try {
        std::thread(keep_extra_threads, hold).join();
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): with no more threads, it spins as before
      }
      hold = std::min(4 * hold, kLongest);
    } else {
      hold = std::max(hold / 4, kShortest);
    }
  }
}

}  // namespace

void watch_for_shared_cores(int threads) {
  if (threads < 2) return;
  int fewest = min_threads;
  while ((fewest == 0 || threads < fewest) && !min_threads.compare_exchange_weak(fewest, threads)) {
  }
  if (fewest == 0) std::thread(watch).detach();
}

bool cores_are_shared() { return is_shared; }

}  // namespace dynascope
