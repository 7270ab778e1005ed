// Lays results out for OpenGL. In a texture with one channel a texel is the scalar; with four, the vector and its
// length.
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

// Takes one point from the middle of each brick of `stride` points.
struct Downsample {
  Samples samples;
  Int3 points;
  Int3 stride;
  float* out;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    for (int axis = 0; axis < 3; ++axis) p[axis] = p[axis] * stride[axis] + stride[axis] / 2;
    const int components = samples.components;
    for (int k = 0; k < components; ++k)
      out[i * components + k] = samples.values[cell_index(points, p) * components + k];
  }
};

// Positions as floats, from a centre that is taken off first, so that far-off coordinates keep their detail.
struct NormalisePoints {
  const Double3* points;
  Double3 centre;
  double scale;
  Float3* out;

  HOST_DEVICE void operator()(Index i) const { out[i] = ((points[i] - centre) * scale).as<float>(); }
};

// Straight into a texture that OpenGL shares. `surface` is a cudaSurfaceObject_t. It gathers the statistics on the way.
Statistics write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples);

}  // namespace dynascope
