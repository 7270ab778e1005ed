// The fields that a flow publishes, on every cell or on every few.
#pragma once

#include "kernels/core/heavy_launch.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

// Takes the middle cell of each brick.
struct Thinning {
  Int3 cells;
  int stride;

  [[nodiscard]] HOST_DEVICE Int3 points() const {
    return {max(cells.x / stride, 1), max(cells.y / stride, 1), max(cells.z / stride, 1)};
  }
  [[nodiscard]] HOST_DEVICE Int3 cell(Int3 point) const {
    return lower_corner(point * stride + Int3{stride / 2, stride / 2, stride / 2}, cells - Int3{1, 1, 1});
  }
};

// Boxes of a field's points, which wrap round its faces. Their points are numbered one box after another.
struct Windows {
  static constexpr int kMaxWindows = 32;

  Int3 points;
  int count = 0;
  int starts[kMaxWindows + 1] = {};
  Int3 first[kMaxWindows];
  Int3 size[kMaxWindows];

  // For one at most a field's length outside it.
  [[nodiscard]] HOST_DEVICE Int3 inside(Int3 p) const {
    for (int axis = 0; axis < 3; ++axis)
      p[axis] += p[axis] < 0 ? points[axis] : p[axis] < points[axis] ? 0 : -points[axis];
    return p;
  }
};

// Runs a kernel once on each point that lies in a window.
template <class Kernel>
struct InWindows {
  Kernel kernel;
  Windows windows;

  HOST_DEVICE void operator()(Index i) const {
    int own = 0;
    while (i >= windows.starts[own + 1]) ++own;
    const Int3 size = windows.size[own];
    const int within = static_cast<int>(i) - windows.starts[own];
    const int row = within / size.x;
    const Int3 p = windows.inside(windows.first[own] + Int3{within % size.x, row % size.y, row / size.y});
    for (int earlier = 0; earlier < own; ++earlier) {
      if (contains(windows.size[earlier], windows.inside(p - windows.first[earlier]))) return;
    }
    kernel(p, cell_index(windows.points, p));
  }
};

struct WriteVelocity {
  FlowReader reader;
  Thinning thinning;
  float scale;
  Float3* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = reader.at(thinning.cell(p)).velocity * scale; }
};

struct WritePressure {
  FlowReader reader;
  Thinning thinning;
  float scale;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = reader.at(thinning.cell(p)).density * (scale / 3); }
};

struct WriteSolid {
  Voxels voxels;
  Thinning thinning;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = voxels.solid(thinning.cell(p)) ? 1 : 0; }
};

struct WriteScaled {
  const float* values;
  Thinning thinning;
  float offset;
  float scale;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const {
    out[i] = offset + scale * values[cell_index(thinning.cells, thinning.cell(p))];
  }
};

// By central differences, which are one-sided at the faces.
struct WriteRotation {
  enum class Measure : std::uint8_t { Vorticity, VorticityAlongZ, QCriterion };
  const Float3* velocity;
  Thinning thinning;
  Int3 points;
  Faces faces;
  Voxels voxels;
  float per_point;  // 1 / spacing
  Measure measure;
  float* out;

  [[nodiscard]] HOST_DEVICE Float3 slope(Int3 p, Index i, int axis) const {
    const int size = points[axis];
    const bool periodic = faces.periodic(axis);
    const int before = periodic ? wrapped(p[axis] - 1, size) : max(p[axis] - 1, 0);
    const int after = periodic ? wrapped(p[axis] + 1, size) : min(p[axis] + 1, size - 1);
    const Index stride = cell_index(points, unit_step(axis));
    const Float3 rise = velocity[i + (after - p[axis]) * stride] - velocity[i + (before - p[axis]) * stride];
    return rise * (periodic || after - before == 2 ? 0.5F * per_point : per_point);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Float3 dx = slope(p, i, 0);
    const Float3 dy = slope(p, i, 1);
    const Float3 dz = slope(p, i, 2);
    if (measure == Measure::Vorticity) {
      reinterpret_cast<Float3*>(out)[i] = {dy.z - dz.y, dz.x - dx.z, dx.y - dy.x};
    } else if (measure == Measure::VorticityAlongZ) {
      out[i] = dx.y - dy.x;
    } else if (voxels.touches_body(thinning.cell(p))) {
      out[i] = 0;  // its value on a no-slip wall; a difference across the wall would show the grid's steps
    } else {
      out[i] = -0.5F * (dx.x * dx.x + dy.y * dy.y + dz.z * dz.z) - (dy.x * dx.y + dz.x * dx.z + dz.y * dy.z);
    }
  }
};

// Running means, by Welford's method, which keeps a small fluctuation on a large mean.
struct Averages {
  Float3* velocity;
  float* pressure;
  float* energy;  // half the variance of the velocity
};

struct AddToAverages {
  FlowReader reader;
  Thinning thinning;
  float speed_scale;
  float pressure_scale;
  float share;  // of this sample in the whole
  Averages means;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Sample here = reader.at(thinning.cell(p));
    const Float3 surprise = here.velocity * speed_scale - means.velocity[i];
    means.velocity[i] = means.velocity[i] + surprise * share;
    means.pressure[i] += (here.density * (pressure_scale / 3) - means.pressure[i]) * share;
    means.energy[i] = (1 - share) * (means.energy[i] + 0.5F * share * dot(surprise, surprise));
  }
};

}  // namespace dynascope::fluid
