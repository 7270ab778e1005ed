// The kernels of statistics.h.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/vasculature/statistics.h"

namespace dynascope::vasculature {

// One launch covers the tubes, the nodes and the links.
struct MeasureNetwork {
  using Result = NetworkStatistics;
  Vessels vessels;
  Index tubes;
  Index nodes;
  Index links;
  float min_shear;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (i < tubes) add_tube(vessels.tubes[i], result);
    if (i < nodes) add_node(static_cast<int>(i), result);
    if (i < links && vessels.chains.links.items[i].is_forward()) add_branch(vessels.chains.links.items[i], result);
  }

  HOST_DEVICE void add_tube(const Tube& tube, Result& result) const {
    result.length += tube.length;
    result.volume += M_PI * tube.radius * tube.radius * tube.length;
    if (tube.flow != 0 && tube.shear >= min_shear) result.perfused_length += tube.length;
  }

  HOST_DEVICE void add_node(int index, Result& result) const {
    const Node& node = vessels.nodes[index];
    const int degree = vessels.degree(index);
    result.junctions += degree > 2 ? 1 : 0;
    result.ends += degree == 1 && node.is_boundary == 0 ? 1 : 0;
    result.tips += node.is_tip() ? 1 : 0;
    result.components += vessels.components[index] == index ? 1 : 0;
    if (node.is_boundary == 0) return;
    double outflow = 0;
    for (int k = 0; k < degree; ++k) {
      const int half = vessels.chains.adjacency.half(index, k);
      outflow += half % 2 == 0 ? vessels.tubes[half / 2].flow : -vessels.tubes[half / 2].flow;
    }
    result.inflow += max(outflow, 0.0);
  }

  HOST_DEVICE void add_branch(const graph::Link& link, Result& result) const {
    double path = 0;
    vessels.chains.walk(link.first, [&](int half) { path += vessels.tubes[half / 2].length; });
    const graph::Adjacency& adjacency = vessels.chains.adjacency;
    const float chord = length(vessels.nodes[adjacency.node_at(link.first)].position -
                               vessels.nodes[adjacency.node_at(link.last)].position);
    ++result.branches;
    result.branch_length += path;
    result.branch_length_squared += path * path;
    result.open_length += chord > 0 ? path : 0;
    result.chord_length += chord;
  }
};

struct MeasureTissue {
  using Result = TissueStatistics;
  const float* tumour;
  const float* necrotic;
  const float* oxygen;
  const float* drug;  // or null
  float hypoxia;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    constexpr float kScale = TissueStatistics::kScale;
    const float hypoxic = oxygen[i] < hypoxia ? 1 : 0;
    result.hypoxic.add(hypoxic * kScale);
    result.oxygen.add(oxygen[i] * kScale);
    if (tumour[i] == 0) return;
    const float living = (tumour[i] - necrotic[i]) * kScale;
    result.tumour.add(tumour[i] * kScale);
    result.living.add(living);
    result.hypoxic_living.add(living * hypoxic);
    if (drug != nullptr) result.drug_in_living.add(living * drug[i]);
  }
};

// Marks one cell in each layer that a tube crosses along its main axis, so a line at any angle is one cell thick.
struct MarkCentreLines {
  Vessels vessels;
  Grid grid;
  int* marks;

  HOST_DEVICE void operator()(Index i) const {
    const Float3 from = vessels.nodes[vessels.tubes[i].ends.from].position;
    const Float3 to = vessels.nodes[vessels.tubes[i].ends.to].position;
    const Float3 run = to - from;
    int axis = fabsf(run.y) > fabsf(run.x) ? 1 : 0;
    if (fabsf(run.z) > fabsf(run[axis])) axis = 2;
    if (run[axis] == 0) return;
    const float low = min(from[axis], to[axis]) / grid.spacing - 0.5F;
    const float high = max(from[axis], to[axis]) / grid.spacing - 0.5F;
    const int last = static_cast<int>(min(floorf(high), static_cast<float>(grid.cells[axis] - 1)));
    for (int layer = static_cast<int>(max(ceilf(low), 0.0F)); layer <= last; ++layer) {
      const float along = ((static_cast<float>(layer) + 0.5F) * grid.spacing - from[axis]) / run[axis];
      const Int3 p = grid.cell_of(from + run * along);
      if (contains(grid.cells, p)) atomic_write(marks[cell_index(grid.cells, p)], 1);
    }
  }
};

// One axis of a summed-area table, launched over a face of the grid.
struct PrefixSumAlong {
  Int3 cells;
  int axis;
  int* table;

  HOST_DEVICE void operator()(Int3 p, Index /*on_face*/) const {
    int sum = 0;
    for (; p[axis] < cells[axis]; ++p[axis]) sum = table[cell_index(cells, p)] += sum;
  }
};

struct BoxMasses {
  double sum = 0;
  double sum_of_squares = 0;
  Index filled = 0;

  HOST_DEVICE void merge(const BoxMasses& other) {
    sum += other.sum;
    sum_of_squares += other.sum_of_squares;
    filled += other.filled;
  }
};

// Counts the marked cells in boxes that start every `step` cells, from a summed-area table.
struct CountInBoxes {
  using Result = BoxMasses;
  Int3 cells;
  const int* table;
  Int3 box;
  Int3 step;

  HOST_DEVICE void operator()(Int3 p, Index /*number*/, Result& result) const {
    const Int3 before{p.x * step.x - 1, p.y * step.y - 1, p.z * step.z - 1};
    const Int3 last = lower_corner(before + box, cells - Int3{1, 1, 1});
    Index mass = 0;
    UNROLL
    for (int k = 0; k < 8; ++k) {
      const Int3 corner{k % 2 == 0 ? last.x : before.x, k / 2 % 2 == 0 ? last.y : before.y, k < 4 ? last.z : before.z};
      const int sum = contains(cells, corner) ? table[cell_index(cells, corner)] : 0;
      mass += (k + k / 2 + k / 4) % 2 == 0 ? sum : -sum;
    }
    result.merge({static_cast<double>(mass), static_cast<double>(mass * mass), mass > 0 ? 1 : 0});
  }
};

// One axis of the exact Euclidean distance transform (Saito and Toriwaki 1994), on squares of distances in cells.
struct DistanceTransformPass {
  static constexpr int kFar = 1 << 28;
  Int3 cells;
  int axis;
  const int* before;  // for the first axis, the marks
  int* after;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Index stride = cell_index(cells, unit_step(axis));
    const auto square_at = [&](int offset) {
      const int value = before[i + offset * stride];
      if (axis > 0) return value;
      return value != 0 ? 0 : kFar;
    };
    const int below = p[axis];
    const int above = cells[axis] - 1 - below;
    int best = square_at(0);
    for (int k = 1; k * k < best && k <= max(below, above); ++k)
      best = min(best, min(square_at(-min(k, below)), square_at(min(k, above))) + k * k);
    after[i] = best;
  }
};

struct WriteDistances {
  const int* squares;
  float spacing;
  float most;
  float* distances;

  HOST_DEVICE void operator()(Index i) const {
    distances[i] = min(sqrtf(static_cast<float>(squares[i])) * spacing, most);
  }
};

}  // namespace dynascope::vasculature
