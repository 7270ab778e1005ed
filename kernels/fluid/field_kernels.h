// The output fields of a flow, at full resolution or subsampled.
#pragma once

#include "kernels/core/capsule.h"
#include "kernels/core/heavy_launch.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

// Samples the middle cell of each block of stride^3 cells.
struct Subsampling {
  Int3 cells;
  int stride;
  CellBox box{{}, cells};  // the part that is sampled

  [[nodiscard]] HOST_DEVICE Int3 points() const {
    return {max(box.cells.x / stride, 1), max(box.cells.y / stride, 1), max(box.cells.z / stride, 1)};
  }
  [[nodiscard]] HOST_DEVICE Int3 cell(Int3 point) const {
    return box.corner +
           lower_corner(point * stride + Int3{stride / 2, stride / 2, stride / 2}, box.cells - Int3{1, 1, 1});
  }
};

// Boxes of a field's points, which wrap periodically. Their points are numbered consecutively, box by box.
struct BoxList {
  static constexpr int kMaxBoxes = 32;

  Int3 points;
  int count = 0;
  int starts[kMaxBoxes + 1] = {};
  Int3 first[kMaxBoxes];
  Int3 size[kMaxBoxes];

  // Wraps a point that is at most one period outside the field.
  [[nodiscard]] HOST_DEVICE Int3 wrap(Int3 p) const {
    for (int axis = 0; axis < 3; ++axis)
      p[axis] += p[axis] < 0 ? points[axis] : p[axis] < points[axis] ? 0 : -points[axis];
    return p;
  }
};

// Runs a kernel once on each point of the boxes' union.
template <class Kernel>
struct ForEachInBoxes {
  Kernel kernel;
  BoxList boxes;

  HOST_DEVICE void operator()(Index i) const {
    int own = 0;
    while (i >= boxes.starts[own + 1]) ++own;
    const Int3 size = boxes.size[own];
    const int within = static_cast<int>(i) - boxes.starts[own];
    const int row = within / size.x;
    const Int3 p = boxes.wrap(boxes.first[own] + Int3{within % size.x, row % size.y, row / size.y});
    for (int earlier = 0; earlier < own; ++earlier) {
      if (contains(boxes.size[earlier], boxes.wrap(p - boxes.first[earlier]))) return;
    }
    kernel(p, cell_index(boxes.points, p));
  }
};

struct WriteVelocity {
  FlowReader reader;
  Subsampling subsampling;
  float scale;
  Float3* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = reader.at(subsampling.cell(p)).velocity * scale; }
};

struct WritePressure {
  FlowReader reader;
  Subsampling subsampling;
  float scale;
  float offset;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const {
    out[i] = offset + reader.at(subsampling.cell(p)).density * (scale / 3);
  }
};

struct WriteSolid {
  Voxels voxels;
  Subsampling subsampling;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = voxels.solid(subsampling.cell(p)) ? 1 : 0; }
};

struct WriteScaled {
  const float* values;  // null for zeros
  CellMap map;
  Subsampling subsampling;
  float offset;
  float scale;
  float* out;
  Voxels voxels{};
  float in_solids = 0;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Int3 cell = subsampling.cell(p);
    out[i] = voxels.solid(cell) ? in_solids : offset + scale * (values != nullptr ? values[map.index(cell)] : 0);
  }
};

// Vorticity or the Q-criterion, by central differences that are one-sided at the faces.
struct WriteVortexField {
  enum class Measure : std::uint8_t { Vorticity, VorticityLength, VorticityAlongZ, QCriterion };
  const Float3* velocity;
  Subsampling subsampling;
  Int3 points;
  Faces faces;
  Voxels voxels;
  float per_point;  // 1 / spacing
  Measure measure;
  float* out;

  [[nodiscard]] HOST_DEVICE Float3 derivative(Int3 p, Index i, int axis) const {
    const int size = points[axis];
    const bool periodic = faces.periodic(axis);
    const int before = periodic ? wrapped(p[axis] - 1, size) : max(p[axis] - 1, 0);
    const int after = periodic ? wrapped(p[axis] + 1, size) : min(p[axis] + 1, size - 1);
    const Index stride = cell_index(points, unit_step(axis));
    const Float3 difference = velocity[i + (after - p[axis]) * stride] - velocity[i + (before - p[axis]) * stride];
    return difference * (periodic || after - before == 2 ? 0.5F * per_point : per_point);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Float3 dx = derivative(p, i, 0);
    const Float3 dy = derivative(p, i, 1);
    const Float3 dz = derivative(p, i, 2);
    const Float3 curl{dy.z - dz.y, dz.x - dx.z, dx.y - dy.x};
    if (measure == Measure::Vorticity) {
      reinterpret_cast<Float3*>(out)[i] = curl;
    } else if (measure == Measure::VorticityLength) {
      out[i] = length(curl);
    } else if (measure == Measure::VorticityAlongZ) {
      out[i] = curl.z;
    } else if (voxels.touches_body(subsampling.cell(p))) {
      out[i] = 0;  // Q on a no-slip wall; differences across the wall would show its staircase
    } else {
      out[i] = -0.5F * (dx.x * dx.x + dy.y * dy.y + dz.z * dz.z) - (dy.x * dx.y + dz.x * dx.z + dz.y * dy.z);
    }
  }
};

// Writes the part of a field that one block has, by multilinear interpolation of the block's own field.
struct ResampleBlock {
  const float* values;
  int components;
  Int3 points;
  Float3 first;  // the place among them of the first point to write
  float step;
  bool is_category;
  CellBox part;
  Int3 out_points;
  float* out;

  HOST_DEVICE void operator()(Int3 p, Index /*in_part*/) const {
    const Float3 place =
        upper_corner(lower_corner(first + p.as<float>() * step, (points - Int3{1, 1, 1}).as<float>()), {});
    const Int3 low = (is_category ? place + Float3{0.5F, 0.5F, 0.5F} : place).as<int>();
    const Float3 share = is_category ? Float3{} : place - low.as<float>();
    Float3 sum;
    UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 offset{corner % 2, corner / 2 % 2, corner / 4};
      float weight = 1;
      UNROLL
      for (int axis = 0; axis < 3; ++axis) weight *= offset[axis] == 1 ? share[axis] : 1 - share[axis];
      if (weight == 0) continue;
      const float* value = values + cell_index(points, low + offset) * components;
      sum = sum + (components == 3 ? Float3{value[0], value[1], value[2]} : Float3{value[0], 0, 0}) * weight;
    }
    for (int k = 0; k < components; ++k) out[cell_index(out_points, part.corner + p) * components + k] = sum[k];
  }
};

// Running means by Welford's method, which resolves a small fluctuation on a large mean.
struct Averages {
  Float3* velocity;
  float* pressure;
  float* energy;  // half the variance of the velocity
};

struct AddToAverages {
  FlowReader reader;
  Subsampling subsampling;
  float speed_scale;
  float pressure_scale;
  float pressure_offset;
  float weight;  // 1 / the number of samples
  Averages means;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    if (!reader.flow.map().stores(subsampling.cell(p))) return;
    const Sample here = reader.at(subsampling.cell(p));
    const Float3 deviation = here.velocity * speed_scale - means.velocity[i];
    means.velocity[i] = means.velocity[i] + deviation * weight;
    means.pressure[i] += (pressure_offset + here.density * (pressure_scale / 3) - means.pressure[i]) * weight;
    means.energy[i] = (1 - weight) * (means.energy[i] + 0.5F * weight * dot(deviation, deviation));
  }
};

}  // namespace dynascope::fluid
