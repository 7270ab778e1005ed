#include "render/shared_resource.h"

#if DYNASCOPE_CUDA
#include <cuda_gl_interop.h>
#endif

#include <algorithm>
#include <cstdlib>

#include "kernels/core/buffer.h"
#include "kernels/core/cuda_check.h"
#include "kernels/core/gpu_choice.h"
#include "kernels/core/launch.h"
#include "kernels/core/surface.h"

namespace dynascope {

const char* DisplayPath::name() const {
  if (kind == Kind::Interop) return "interop";
  return kind == Kind::HostCopy ? "host-copy" : "cpu";
}

DisplayPath choose_display_path(Backend backend) {
  using enum DisplayPath::Kind;
  if (backend == Backend::Cpu) return {Cpu, gpu_info().usable ? "the CPU back end was asked for" : gpu_info().why_not};
  if (std::getenv("DYNASCOPE_NO_INTEROP") != nullptr) return {HostCopy, "DYNASCOPE_NO_INTEROP is set"};
#if DYNASCOPE_CUDA
  unsigned count = 0;
  int device = -1;
  use_chosen_gpu();
  cudaError_t status = cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll);
  if (status != cudaSuccess || count == 0 || device != chosen_gpu()) {
    cudaGetLastError();
    return {HostCopy, "OpenGL runs on " + gl_renderer() + ", which CUDA cannot share memory with"};
  }
  const GlObject trial = make_buffer(256);
  cudaGraphicsResource* resource = nullptr;
  status = cudaGraphicsGLRegisterBuffer(&resource, trial, cudaGraphicsRegisterFlagsWriteDiscard);
  if (status != cudaSuccess) {
    cudaGetLastError();
    return {HostCopy, std::string("CUDA cannot share OpenGL's memory: ") + cudaGetErrorString(status)};
  }
  cudaGraphicsUnregisterResource(resource);
#endif
  return {Interop, "CUDA writes straight into OpenGL's memory"};
}

SharedResource::~SharedResource() { unregister(); }

void SharedResource::unregister() noexcept {
#if DYNASCOPE_CUDA
  if (resource_ != nullptr) cudaGraphicsUnregisterResource(std::exchange(resource_, nullptr));
#endif
}

std::optional<Statistics> SharedResource::write_field(Executor& executor, const FieldView& field, int channels) {
  wanted_ = {field.grid.points, channels};
  if (interop_) {
    if constexpr (kCudaBuilt) {
      if (wanted_ == allocated_) return write_surface(executor, surface_, channels, field.grid.points, field.samples);
    }
    return std::nullopt;
  }
  const Index count = cell_count(field.grid.points);
  staged_.resize(count * channels);
  const Buffer<float> packed(executor, executor.on_gpu() ? std::ssize(staged_) : 0);
  for_each(executor, count, PackTexels{field.samples, channels, executor.on_gpu() ? packed.data() : staged_.data()});
  executor.download(staged_.data(), packed.data(), packed.bytes());
  return reduce(executor, count, GatherStatistics{field.samples});
}

// Registering is slow, so a buffer grows well ahead of its contents.
void SharedResource::want_bytes(std::size_t bytes) {
  constexpr std::size_t kMegabyte = 1U << 20U;
  if (wanted_.bytes == 0 || bytes > wanted_.bytes) wanted_.bytes = bytes + std::clamp(bytes, kMegabyte, 32 * kMegabyte);
}

bool SharedResource::write_points(Executor& executor, const Double3* points, Index count,
                                  const DomainTransform& transform) {
  const auto stage = [&](void* out) {
    for_each(executor, count, NormalisePoints{points, transform.centre, transform.scale, static_cast<Float3*>(out)});
  };
  if (!interop_) {
    const Buffer<Float3> staged(executor, count);
    stage(staged.data());
    return write_bytes(executor, staged.data(), staged.bytes());
  }
  want_bytes(count * sizeof(Float3));
  if (wanted_ == allocated_) stage(mapped_);
  return wanted_ == allocated_;
}

bool SharedResource::write_bytes(Executor& executor, const void* data, std::size_t bytes) {
  want_bytes(bytes);
  if (interop_) {
    if (!(wanted_ == allocated_)) return false;
    executor.copy(mapped_, data, bytes);
    return true;
  }
  staged_.resize(bytes / sizeof(float));
  executor.download(staged_.data(), data, bytes);
  return true;
}

void SharedResource::prepare() {
  if (wanted_ == allocated_) return;
  unregister();
  allocated_ = {};
  const Int3 cells = wanted_.cells;
  object_ = wanted_.channels == 0
                ? make_buffer(wanted_.bytes)
                : make_texture(wanted_.channels == 1 ? GL_R32F : GL_RGBA32F, glm::ivec3(cells.x, cells.y, cells.z));
#if DYNASCOPE_CUDA
  if (interop_) {
    check_cuda(wanted_.channels == 0
                   ? cudaGraphicsGLRegisterBuffer(&resource_, object_, cudaGraphicsRegisterFlagsWriteDiscard)
                   : cudaGraphicsGLRegisterImage(&resource_, object_, GL_TEXTURE_3D,
                                                 cudaGraphicsRegisterFlagsSurfaceLoadStore),
               "sharing memory with OpenGL");
  }
#endif
  allocated_ = wanted_;
}

void SharedResource::map([[maybe_unused]] std::span<SharedResource* const> slots,
                         [[maybe_unused]] CUstream_st* stream) {
#if DYNASCOPE_CUDA
  if (slots.empty()) return;
  std::vector<cudaGraphicsResource*> resources;
  for (const SharedResource* slot : slots) resources.push_back(slot->resource_);
  const char* action = "mapping OpenGL's memory";
  check_cuda(cudaGraphicsMapResources(static_cast<int>(resources.size()), resources.data(), stream), action);
  for (SharedResource* slot : slots) {
    if (std::size_t bytes = 0; slot->allocated_.channels == 0) {
      check_cuda(cudaGraphicsResourceGetMappedPointer(&slot->mapped_, &bytes, slot->resource_), action);
      continue;
    }
    cudaResourceDesc description{};
    description.resType = cudaResourceTypeArray;
    check_cuda(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, slot->resource_, 0, 0), action);
    check_cuda(cudaCreateSurfaceObject(&slot->surface_, &description), action);
  }
#endif
}

void SharedResource::unmap([[maybe_unused]] std::span<SharedResource* const> slots,
                           [[maybe_unused]] CUstream_st* stream) noexcept {
#if DYNASCOPE_CUDA
  if (slots.empty()) return;
  std::vector<cudaGraphicsResource*> resources;
  for (SharedResource* slot : slots) {
    resources.push_back(slot->resource_);
    if (slot->surface_ != 0) cudaDestroySurfaceObject(std::exchange(slot->surface_, 0));
  }
  cudaGraphicsUnmapResources(static_cast<int>(resources.size()), resources.data(), stream);
#endif
}

void SharedResource::finish() {
  if (interop_) return;
  prepare();
  if (const Int3 cells = allocated_.cells; allocated_.channels > 0) {
    glTextureSubImage3D(object_, 0, 0, 0, 0, cells.x, cells.y, cells.z, allocated_.channels == 1 ? GL_RED : GL_RGBA,
                        GL_FLOAT, staged_.data());
  } else {
    glNamedBufferSubData(object_, 0, static_cast<GLsizeiptr>(staged_.size() * sizeof(float)), staged_.data());
  }
}

}  // namespace dynascope
