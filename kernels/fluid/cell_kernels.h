// Kernels that set up, rearrange or read the lattice cell by cell. None is part of a time step.
#pragma once

#include <cfloat>

#include "kernels/fluid/voxel_kernels.h"

namespace dynascope::fluid {

// A uniform stream, plus the Taylor-Green vortex.
struct StartFlow {
  Populations populations;
  float stream;
  float vortex;
  Vec3<const float*> sine;  // of 2 pi times the position along each axis
  Vec3<const float*> cosine;

  HOST_DEVICE void operator()(Int3 p, Index /*i*/) const {
    const Float3 s{sine.x[p.x], sine.y[p.y], sine.z[p.z]};
    const Float3 c{cosine.x[p.x], cosine.y[p.y], cosine.z[p.z]};
    const Float3 velocity{stream + vortex * s.x * c.y * c.z, -vortex * c.x * s.y * c.z, 0};
    // Three times the pressure: U^2 / 16 (cos 2x + cos 2y) (cos 2z + 2), or in 2D U^2 / 4 (cos 2x + cos 2y).
    const float depth = populations.cells.z > 1 ? 3 - 2 * s.z * s.z : 4;
    const float density = 0.375F * vortex * vortex * (1 - s.x * s.x - s.y * s.y) * depth;
    UNROLL
    for (int i = 0; i < kDirections; ++i) populations.arriving(p, i) = equilibrium(i, density, velocity);
  }
};

// Carries the flow over to a time step `factor` times as long, and stills it inside the body.
struct ScaleFlow {
  Populations populations;
  Voxels voxels;
  float factor;

  HOST_DEVICE void operator()(Int3 p, Index /*i*/) const {
    const bool solid = voxels.solid(p);
    if (!solid && factor == 1) return;
    float f[kDirections];
    populations.load(p, f);
    const Moments<float> m(f);
    const Float3 velocity{m.x, m.y, m.z};
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      const float viscous = f[i] - equilibrium(i, m.density, velocity);
      const float scaled = equilibrium(i, m.density * factor * factor, velocity * factor) + viscous * factor;
      populations.arriving(p, i) = solid ? 0 : scaled;
    }
  }
};

// Turns the departing layout into the settled one, in place.
struct Settle {
  Populations populations;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    UNROLL
    for (int edge = 0; edge < kEdges; ++edge) {
      float& here = populations.values[populations.plane * forward(edge) + i];
      float& there = populations.arriving(p, forward(edge));
      const float arrived = there;
      there = here;
      here = arrived;
    }
  }
};

struct FlowReader {
  Populations populations;
  Voxels voxels;
  float force;

  struct Flow {
    Float3 velocity;
    float density;  // less 1
  };
  [[nodiscard]] HOST_DEVICE Flow at(Int3 p) const {
    float f[kDirections];
    populations.load(p, f);
    const Moments<float> m(f);
    if (voxels.solid(p)) return {};
    return {{m.x + 0.5F * force, m.y, m.z}, m.density};
  }
};

struct WriteVelocity {
  FlowReader flow;
  float scale;
  Float3* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = flow.at(p).velocity * scale; }
};

struct WritePressure {
  FlowReader flow;
  float scale;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = flow.at(p).density * (scale / 3); }
};

struct WriteSolid {
  Voxels voxels;
  float* out;
  HOST_DEVICE void operator()(Int3 p, Index i) const { out[i] = voxels.solid(p) ? 1 : 0; }
};

// Vorticity or the Q-criterion, whichever has somewhere to go, by central differences (one-sided at the faces).
struct WriteRotation {
  const Float3* velocity;
  Int3 cells;
  Faces faces;
  Voxels voxels;
  float per_cell;  // 1 / spacing
  Float3* vorticity;
  float* q_criterion;

  [[nodiscard]] HOST_DEVICE Float3 slope(Int3 p, Index i, int axis) const {
    const int size = cells[axis];
    const bool periodic = faces.periodic(axis);
    const int before = periodic ? wrapped(p[axis] - 1, size) : greater(p[axis] - 1, 0);
    const int after = periodic ? wrapped(p[axis] + 1, size) : lesser(p[axis] + 1, size - 1);
    const Index stride = cell_index(cells, unit_step(axis));
    const Float3 rise = velocity[i + (after - p[axis]) * stride] - velocity[i + (before - p[axis]) * stride];
    return rise * (periodic || after - before == 2 ? 0.5F * per_cell : per_cell);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Float3 dx = slope(p, i, 0);
    const Float3 dy = slope(p, i, 1);
    const Float3 dz = slope(p, i, 2);
    if (vorticity != nullptr) {
      vorticity[i] = {dy.z - dz.y, dz.x - dx.z, dx.y - dy.x};
    } else if (voxels.touches_body(p)) {
      q_criterion[i] = 0;  // its value on a no-slip wall; a difference across the wall would show the grid's steps
    } else {
      q_criterion[i] = -0.5F * (dx.x * dx.x + dy.y * dy.y + dz.z * dz.z) - (dy.x * dx.y + dz.x * dx.z + dz.y * dy.z);
    }
  }
};

struct FlowSummary {
  double speed_squared = 0;  // sums over the cells
  double streamwise = 0;
  double density = 0;
  float top_speed_squared = -1;  // FLT_MAX where the flow is not a number
  Int3 fastest;

  HOST_DEVICE void merge(const FlowSummary& other) {
    speed_squared += other.speed_squared;
    streamwise += other.streamwise;
    density += other.density;
    if (other.top_speed_squared > top_speed_squared) {
      top_speed_squared = other.top_speed_squared;
      fastest = other.fastest;
    }
  }
};

struct SummariseFlow {
  using Result = FlowSummary;
  FlowReader flow;

  HOST_DEVICE void operator()(Int3 p, Index /*i*/, Result& result) const {
    const FlowReader::Flow here = flow.at(p);
    const float squared = dot(here.velocity, here.velocity);
    result.merge({squared, here.velocity.x, here.density, squared < FLT_MAX ? squared : FLT_MAX, p});
  }
};

}  // namespace dynascope::fluid
