// Lays a grid out as a texture. With one channel a texel is the scalar; with four, the vector and its length.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/statistics.h"

namespace dynascope {

struct PackTexels {
  Samples samples;
  int channels;
  float* out;

  HOST_DEVICE void operator()(Index i) const {
    for (int k = 0; k + 1 < channels; ++k) out[i * channels + k] = samples.vector(i)[k];
    out[(i + 1) * channels - 1] = samples.scalar(i);
  }
};

// Straight into a texture that OpenGL shares. `surface` is a cudaSurfaceObject_t.
void write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples);

}  // namespace dynascope
