// Which of the visible GPUs this process computes on.
#pragma once

namespace dynascope {

// Processes take the GPUs in turn. Call it before any use of the GPU; otherwise the process has the first.
void take_gpu_in_turn(int turn);
// CUDA's number for it.
int chosen_gpu();
// CUDA keeps its current device for each thread, so a thread calls this before its first use of the GPU. An
// executor's own functions do so too.
void use_chosen_gpu() noexcept;
// Until all of its streams are idle, also those of other libraries in this process.
void wait_for_chosen_gpu();

}  // namespace dynascope
