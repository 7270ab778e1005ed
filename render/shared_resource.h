// One OpenGL texture or buffer that a solver fills, by whichever path this machine allows.
#pragma once

#include "render/gl.h"

#include <span>
#include <string>
#include <vector>

#include "kernels/core/executor.h"
#include "render/camera.h"
#include "sim/base/outputs.h"

struct cudaGraphicsResource;

namespace dynascope {

struct DisplayPath {
  enum class Kind : std::uint8_t { Interop, HostCopy, Cpu };
  Kind kind;
  std::string why;

  [[nodiscard]] const char* name() const;
};

// For the current GL context. Setting DYNASCOPE_NO_INTEROP forces the copy through the host.
DisplayPath choose_display_path(Backend backend);

// Its life is a cycle: prepare and map on the GL thread, write on the solver's, then unmap and finish on the GL thread.
class SharedResource {
 public:
  explicit SharedResource(bool interop) : interop_(interop) {}
  ~SharedResource();
  SharedResource(const SharedResource&) = delete;
  SharedResource& operator=(const SharedResource&) = delete;

  // These return nothing, or false, if the GL object is not yet the right size. It will be in the next cycle.
  std::optional<Statistics> write_field(Executor& executor, const FieldView& field, int channels);
  bool write_bytes(Executor& executor, const void* data, std::size_t bytes);
  bool write_points(Executor& executor, const Double3* points, Index count, const DomainTransform& transform);

  void prepare();
  static void map(std::span<SharedResource* const> slots, CUstream_st* stream);
  static void unmap(std::span<SharedResource* const> slots, CUstream_st* stream) noexcept;
  void finish();

  [[nodiscard]] GLuint object() const { return object_; }

 private:
  struct Shape {
    Int3 cells;
    int channels = 0;  // 0 for a buffer
    std::size_t bytes = 0;
    bool operator==(const Shape&) const = default;
  };

  void unregister() noexcept;
  void want_bytes(std::size_t bytes);

  bool interop_;
  Shape wanted_;
  Shape allocated_;
  GlObject object_;
  std::vector<float> staged_;
  cudaGraphicsResource* resource_ = nullptr;
  void* mapped_ = nullptr;  // a pointer or a CUDA array
  unsigned long long surface_ = 0;
};

}  // namespace dynascope
