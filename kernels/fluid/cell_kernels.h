// Kernels that set up, rearrange or read the lattice cell by cell. None is part of a time step.
#pragma once

#include <cfloat>

#include "kernels/fluid/wall_kernels.h"

namespace dynascope::fluid {

// sin(2 pi x + quarters * pi / 2), where x is the cell's centre as a fraction of the axis.
HOST_DEVICE float cell_sine(Int3 cells, Int3 p, int axis, int quarters) {
  const double angle = cells[axis] > 1 ? 4 * elementary::kHalfPi * (p[axis] + 0.5) / cells[axis] : 0;
  return static_cast<float>(elementary::turned_sine<double>(angle, quarters));
}

// The wind, plus a Taylor-Green vortex.
struct InitialiseFlow {
  FlowView flow;
  Wind stream;
  float vortex;
  float stress_per_shear;  // of the wind's profile; 0 starts from equilibrium

  HOST_DEVICE void operator()(Int3 p, Index /*i*/) const {
    if (!flow.map().stores(p)) return;
    CellState<float> state{0, stream.direction * stream.at(p.as<float>()), {}};
    if (stress_per_shear != 0) {
      // A central difference, which is exact for a parabola.
      const auto shear = [&](Float3 half) { return stream.at(p.as<float>() + half) - stream.at(p.as<float>() - half); };
      state.stress.xy = stress_per_shear * shear({0, 0.5F, 0});
      state.stress.xz = stress_per_shear * shear({0, 0, 0.5F});
    }
    if (vortex != 0) {
      const Float3 s{cell_sine(flow.cells, p, 0, 0), cell_sine(flow.cells, p, 1, 0), cell_sine(flow.cells, p, 2, 0)};
      const Float3 c{cell_sine(flow.cells, p, 0, 1), cell_sine(flow.cells, p, 1, 1), cell_sine(flow.cells, p, 2, 1)};
      state.velocity = state.velocity + Float3{s.x * c.y * c.z, -c.x * s.y * c.z, 0} * vortex;
      // Three times the pressure: U^2 / 16 (cos 2x + cos 2y) (cos 2z + 2), or in 2D U^2 / 4 (cos 2x + cos 2y).
      const float depth = flow.cells.z > 1 ? 3 - 2 * s.z * s.z : 4;
      state.density = 0.375F * vortex * vortex * (1 - s.x * s.x - s.y * s.y) * depth;
    }
    flow.write(p, state);
  }
};

// The conduction profile from 1 at an axis's low face to 0 at its high one, perturbed by one wave along x and by noise.
struct InitialiseConduction {
  CellMap map;
  int axis;
  float disturbance;
  std::uint32_t seed;
  float* values;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    if (!map.stores(p)) return;
    const float along = (static_cast<float>(p[axis]) + 0.5F) / static_cast<float>(map.cells[axis]);
    const float noise = static_cast<float>(Dither(i, seed).bits >> 8U) * 0x1p-23F - 1;
    values[map.index(p)] = 1 - along + 4 * along * (1 - along) * disturbance * (cell_sine(map.cells, p, 0, 1) + noise);
  }
};

// Rescales the flow for a time step `factor` times as long, and sets solid cells to rest.
struct ScaleFlow {
  FlowView flow;
  Voxels voxels;
  float factor;

  HOST_DEVICE void operator()(Int3 p, Index /*i*/) const {
    if (!flow.map().stores(p)) return;
    if (voxels.solid(p)) return flow.write(p, {});
    if (factor == 1) return;
    const CellState<float> s = flow.read(p);
    const Tensor<float>& t = s.stress;
    flow.write(p, {s.density * factor * factor,
                   s.velocity * factor,
                   {t.xx * factor, t.yy * factor, t.zz * factor, t.xy * factor, t.xz * factor, t.yz * factor}});
  }
};

// Converts the swapped layout to the natural one, in place.
template <class T>
struct RestoreNaturalLayout {
  Populations<T> populations;
  int dimensions;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    for (int edge = 0; edge < edges_in(dimensions); ++edge) {
      T& here = populations.values[populations.plane * forward(edge) + i];
      T& there = populations.arriving(p, forward(edge));
      const T arrived = there;
      there = here;
      here = arrived;
    }
  }
};

struct Sample {
  Float3 velocity;
  float density = 0;  // minus 1
};

struct FlowReader {
  FlowView flow;
  Faces faces;
  Voxels voxels;
  BodyForce body_force;

  // The velocity includes half of a step's force. Stored populations include none of it, and stored moments all of it.
  [[nodiscard]] HOST_DEVICE Sample sample_of(Int3 p, float density, Float3 momentum) const {
    return {momentum + body_force.at(p, flow.map().index(p)) * (keeps_moments(flow.storage) ? -0.5F : 0.5F), density};
  }
  [[nodiscard]] HOST_DEVICE Sample at(Int3 p) const {
    const CellState<float> state = flow.read(p);
    return voxels.solid(p) ? Sample{} : sample_of(p, state.density, state.velocity);
  }

  // Multilinear interpolation at a point, over the cells that are not solid and that `accepts` passes. Returns their
  // total weight, which is 1 away from walls.
  template <class Accepts>
  HOST_DEVICE float interpolate(Float3 point, Accepts accepts, Sample& found) const {
    const Float3 floors{floorf(point.x), floorf(point.y), floorf(point.z)};
    float total = 0;
    found = {};
    for (int corner = 0; corner < 1 << flow.dimensions; ++corner) {
      const Int3 offset{corner % 2, corner / 2 % 2, corner / 4};
      Int3 p;
      float weight = 1;
      for (int axis = 0; axis < flow.dimensions; ++axis) {
        p[axis] = static_cast<int>(floors[axis]) + offset[axis];
        weight *= 1 - fabsf(point[axis] - static_cast<float>(p[axis]));
      }
      if (!accepts(p)) continue;
      for (int axis = 0; axis < 3; ++axis) {
        const int size = flow.cells[axis];
        p[axis] = faces.periodic(axis) ? (p[axis] % size + size) % size : clamp(p[axis], 0, size - 1);
      }
      if (voxels.solid(p)) continue;
      const Sample here = at(p);
      found = {found.velocity + here.velocity * weight, found.density + here.density * weight};
      total += weight;
    }
    if (total > 0) found = {found.velocity * (1 / total), found.density / total};
    return total;
  }
};

}  // namespace dynascope::fluid
