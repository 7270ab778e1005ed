// Which processors this machine offers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace dynascope {

enum class Backend : std::uint8_t { Cpu, Cuda };

struct Device {
  Backend backend = Backend::Cpu;
  int index = 0;  // CUDA's number for a GPU

  bool operator==(const Device&) const = default;
};

constexpr bool kCudaBuilt = DYNASCOPE_CUDA != 0;

struct GpuInfo {
  bool usable = false;
  std::string why_not;
  std::string name;
  std::size_t memory = 0;
  std::size_t shared_memory = 0;  // the most for a block
  int multiprocessors = 0;
  int compute_capability = 0;  // 90 for sm_90
  int driver_version = 0;      // 13000 for 13.0
  int runtime_version = 0;
};

// Probes on first use, and never fails: with no driver it says so.
const GpuInfo& gpu_info();

const char* backend_name(Backend backend);
int default_cpu_threads();
std::size_t free_memory(Backend backend);

// Widest vector instructions that the CPU back end uses here.
enum class VectorIsa : std::uint8_t { Baseline, Avx2, Avx512 };
VectorIsa vector_isa();
const char* isa_name(VectorIsa isa);

}  // namespace dynascope
