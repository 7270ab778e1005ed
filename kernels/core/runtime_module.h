// CUDA code compiled while the program runs. NVRTC and the driver's library are opened on first use, so neither is
// needed to start.
#pragma once

#include <future>
#include <span>
#include <string>

#include "kernels/core/embedded.h"
#include "kernels/core/executor.h"
#include "kernels/core/vec.h"

namespace dynascope {

// Whether NVRTC is there, and knows a GPU such as 90.
bool has_runtime_compiler(int compute_capability);
// Its first use takes half a second longer than the rest. The first call spends that in the background.
std::future<void> wake_runtime_compiler(int compute_capability);

// Machine code for a GPU such as 90, with contraction off and FP32 subnormals flushed. It needs no GPU. The source may
// include `headers`. Recent results are remembered. Throws ResourceError.
std::string compile_for_gpu(const std::string& source, std::span<const EmbeddedFile> headers, int compute_capability);

// A kernel that takes one argument.
class GpuFunction {
 public:
  // `handle` is a CUfunction.
  GpuFunction(void* handle, Int3 threads, int shared_bytes = 0);

  // How many blocks a multiprocessor holds.
  [[nodiscard]] int resident_blocks() const;
  void launch(Executor& executor, Int3 blocks, const void* argument) const;

 private:
  void* handle_;
  Int3 threads_;
  int shared_bytes_;
};

class RuntimeModule {
 public:
  RuntimeModule(Executor& executor, const std::string& machine_code);
  ~RuntimeModule();
  RuntimeModule(const RuntimeModule&) = delete;
  RuntimeModule& operator=(const RuntimeModule&) = delete;

  // A CUfunction.
  [[nodiscard]] void* function(const char* name) const;

 private:
  Executor& executor_;
  void* module_ = nullptr;
};

}  // namespace dynascope
