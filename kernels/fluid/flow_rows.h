// Reductions over the flow.
//
// The kernel is called as kernel(position, index in the arrays, sample, result) for the cells that are not solid. On
// the CPU the samples are worked out a row at a time, with the same bits and several times as fast.
#pragma once

#include "kernels/comm/halo.h"
#include "kernels/core/launch.h"
#include "kernels/fluid/blocks.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

template <class Kernel>
struct ReduceFlow {
  using Result = typename Kernel::Result;
  FlowReader reader;
  Kernel kernel;

  HOST_DEVICE void operator()(Int3 p, Index /*in_box*/, Result& result) const {
    const std::uint32_t i = reader.flow.map().index(p);
    if (!reader.flow.map().is_stored(i)) return;
    const Sample here = reader.at(p);
    if (!reader.voxels.solid(p)) kernel(p, i, here, result);
  }
};

constexpr int kMaxReadCells = 256;

// The density and the three components of the momentum, for up to kMaxReadCells cells along x.
void read_cells(const FlowView& flow, Int3 first, int count, float (&out)[4][kMaxReadCells]);

template <class Kernel>
typename Kernel::Result reduce_flow(Executor& executor, const FlowReader& reader, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  const Int3 cells = reader.flow.cells;
  const Slab own = own_slab(executor, cells, reader.flow.dimensions - 1);
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu())
      return merged(executor, cuda_reduce_cells(executor, own, ReduceFlow<Kernel>{reader, kernel}));
  }
  const CellMap map = reader.flow.map();
  const int piece = map.is_sparse() ? CellMap::kBlock : kMaxReadCells;
  return merged(executor, merge_parts<Result>(executor, own.count() / cells.x, [&](Index row) {
                  row += own.first_cell() / cells.x;
                  Result result;
                  float read[4][kMaxReadCells];
                  for (Int3 first = cell_at(cells, row * cells.x); first.x < cells.x; first.x += piece) {
                    if (!map.stores(first)) continue;
                    const int count = min(piece, cells.x - first.x);
                    read_cells(reader.flow, first, count, read);
                    for (int k = 0; k < count; ++k) {
                      const Int3 p = first + Int3{k, 0, 0};
                      if (!reader.voxels.solid(p))
                        kernel(p, map.index(p), reader.sample_of(p, read[0][k], {read[1][k], read[2][k], read[3][k]}),
                               result);
                    }
                  }
                  return result;
                }));
}

struct FlowSummary {
  double speed_squared = 0;  // sums over the cells

  double streamwise = 0;
  double density = 0;
  float max_speed_squared = -1;  // FLT_MAX where the flow is not a number
  Int3 fastest;

  HOST_DEVICE void merge(const FlowSummary& other) {
    speed_squared += other.speed_squared;

    streamwise += other.streamwise;
    density += other.density;
    if (other.max_speed_squared > max_speed_squared) {
      max_speed_squared = other.max_speed_squared;
      fastest = other.fastest;
    }
  }
};

struct SummariseFlow {
  using Result = FlowSummary;
  bool is_of_block = false;  // the top speed is then that of the cells that it owns
  BlockRegion region{};

  HOST_DEVICE void operator()(Int3 p, Index /*i*/, Sample here, Result& result) const {
    const float squared = dot(here.velocity, here.velocity);
    const float top = squared < FLT_MAX ? squared : FLT_MAX;
    const bool counts = !is_of_block || (top > result.max_speed_squared && region.owns(p));
    result.merge({squared, here.velocity.x, here.density, counts ? top : -1, p});
  }
};

// The sum of the squared speeds. It is independent of order, because the result is part of the state.
struct SumEnergy {
  using Result = ExactSum;
  float scale;  // of the velocities, to at most about 1/2

  HOST_DEVICE void operator()(Int3 /*p*/, Index /*i*/, Sample here, Result& result) const {
    const float squared = dot(here.velocity, here.velocity) * (scale * scale);
    if (squared < 1e4F) result.add(squared);
  }
};

// Likewise, the sum of the densities' deviations.
struct SumDensity {
  using Result = ExactSum;

  HOST_DEVICE void operator()(Int3 /*p*/, Index /*i*/, Sample here, Result& result) const {
    if (fabsf(here.density) < 1) result.add(here.density);
  }
};

// The heat that crosses the domain along an axis.
struct SumHeatFlux {
  struct Result {
    double advected = 0;       // summed over all cells
    double wall_gradient = 0;  // at the low face, summed over its cells
    HOST_DEVICE void merge(const Result& other) {
      advected += other.advected;
      wall_gradient += other.wall_gradient;
    }
  };
  const float* scalar;
  int axis;

  HOST_DEVICE void operator()(Int3 p, Index i, Sample here, Result& result) const {
    const float value = scalar[i];
    result.merge({here.velocity[axis] * (value - 0.5F), p[axis] == 0 ? 2 * (1 - value) : 0});
  }
};

}  // namespace dynascope::fluid
