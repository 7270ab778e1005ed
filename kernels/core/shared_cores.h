// Keeps OpenMP's threads from spinning on cores that others need.
//
// GCC's threads spin for milliseconds as they wait for each other. On idle cores that is fastest. On shared ones it
// takes the very time that the awaited thread needs, and no fixed count of spins suits both. But they hardly spin while
// the process has more OpenMP threads than cores (see GOMP_SPINCOUNT in its manual). So a watcher keeps a few more,
// asleep, for as long as the process has to queue for cores.
#pragma once

namespace dynascope {

// For work on this many threads. The first call starts the watcher, which lasts as long as the process.
void watch_for_shared_cores(int threads);
[[nodiscard]] bool cores_are_shared();

}  // namespace dynascope
