#include <limits>

#include "kernels/vasculature/statistics_kernels.h"

namespace dynascope::vasculature {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

int* scratch_ints(const Tissue& tissue, int which) { return reinterpret_cast<int*>(tissue.scratch(which)); }

int* marked_cells(const Network& network, Tissue& tissue) {
  int* marks = scratch_ints(tissue, 0);
  tissue.executor.fill(marks, 0, tissue.size() * sizeof(int));
  for_each(tissue.executor, network.tubes.count, MarkCentreLines{network.view(), tissue.grid, marks});
  return marks;
}

// The slope of the count of filled boxes against their side, from one cell up to a quarter of the tissue.
double box_dimension(const Tissue& tissue, const int* table) {
  const Int3 cells = tissue.grid.cells;
  std::vector<double> logs;
  for (int side = 1; logs.size() < 2 || 4 * side <= std::max({cells.x, cells.y, cells.z}); side *= 2) {
    const Int3 box{side, side, side};
    const Int3 boxes{ceil_div(cells.x, side), ceil_div(cells.y, side), ceil_div(cells.z, side)};
    logs.push_back(std::log2(reduce_cells(tissue.executor, boxes, CountInBoxes{cells, table, box, box}).filled));
  }
  double covariance = 0;
  double variance = 0;
  for (std::size_t k = 0; k < logs.size(); ++k) {
    const double x = static_cast<double>(k) - static_cast<double>(logs.size() - 1) / 2;
    covariance -= x * logs[k];
    variance += x * x;
  }
  return covariance / variance;
}

}  // namespace

NetworkStatistics measure_network(const Network& network, float min_shear) {
  const MeasureNetwork kernel{network.view(), network.tubes.count, network.nodes.count, network.chains().link_count(),
                              min_shear};
  return reduce(network.executor, std::max({kernel.tubes, kernel.nodes, kernel.links}), kernel);
}

TissueStatistics measure_tissue(const Tissue& tissue, float hypoxia, int drug) {
  return reduce(tissue.executor, tissue.size(),
                MeasureTissue{tissue.tumour.data(), tissue.necrotic.data(), tissue.oxygen.data(),
                              drug == kNone ? nullptr : tissue.drugs.at(drug).data(), hypoxia});
}

Morphometry measure_morphometry(const Network& network, Tissue& tissue, int box) {
  const Int3 cells = tissue.grid.cells;
  int* table = marked_cells(network, tissue);
  for (int axis = 0; axis < 3; ++axis) {
    Int3 face = cells;
    face[axis] = 1;
    for_each_cell(tissue.executor, face, PrefixSumAlong{cells, axis, table});
  }
  const Int3 gliding = lower_corner(Int3{box, box, box}, cells);
  const Int3 places = cells - gliding + Int3{1, 1, 1};
  const BoxMasses masses = reduce_cells(tissue.executor, places, CountInBoxes{cells, table, gliding, {1, 1, 1}});
  if (masses.filled == 0) return {kNoValue, kNoValue, kNoValue, kNoValue};
  const double dimension = box_dimension(tissue, table);
  const Statistics distances =
      reduce(tissue.executor, tissue.size(), GatherStatistics{{vessel_distances(network, tissue), 1}});
  return {dimension, masses.sum_of_squares * static_cast<double>(cell_count(places)) / (masses.sum * masses.sum),
          distances.mean(), distances.high};
}

const float* vessel_distances(const Network& network, Tissue& tissue) {
  int* before = marked_cells(network, tissue);
  int* after = scratch_ints(tissue, 1);
  for (int axis = 0; axis < 3; ++axis) {
    for_each_cell(tissue.executor, tissue.grid.cells, DistanceTransformPass{tissue.grid.cells, axis, before, after});
    std::swap(before, after);
  }
  for_each(tissue.executor, tissue.size(),
           WriteDistances{before, tissue.grid.spacing, length(tissue.grid.size()), tissue.scratch(2)});
  return tissue.scratch(2);
}

}  // namespace dynascope::vasculature
