#include "sim/models/angiogenesis/coupled_metrics.h"

#include "kernels/vasculature/statistics.h"

namespace dynascope::angiogenesis {

using namespace vasculature;

std::vector<Quantity> coupled_metrics() {
  return {{"tumour_volume", "Tumour volume", "mm³"},
          {"necrotic_fraction", "Necrotic fraction"},
          {"hypoxic_fraction", "Hypoxic fraction"},
          {"mean_oxygen", "Mean oxygen", "mmHg"},
          {"perfused_fraction", "Perfused fraction"},
          {"blood_flow", "Blood flow", "nL/min"},
          {"drug_exposure", "Drug exposure", "mg h/L"},
          {"vessel_length", "Vessel length", "µm"},
          {"length_density", "Length density", "mm/mm³"},
          {"volume_density", "Volume density"},
          {"segments", "Segments"},
          {"tips", "Live tips"},
          {"junctions", "Junctions"},
          {"end_points", "End points"},
          {"loops", "Loops"},
          {"components", "Components"},
          {"branch_length", "Mean branch length", "µm"},
          {"branch_length_sd", "Its standard deviation", "µm"},
          {"tortuosity", "Tortuosity"},
          {"fractal_dimension", "Fractal dimension"},
          {"lacunarity", "Lacunarity"},
          {"mean_vessel_distance", "Mean distance to a vessel", "µm"},
          {"max_vessel_distance", "Longest distance to a vessel", "µm"},
          {"shortest_path", "Shortest path", "µm"},
          {"transit_time", "Transit time", "s"},
          {"minimum_cut", "Minimum cut"}};
}

std::vector<double> measure(CoupledSolver& living, const VesselGraph* graph, double lacunarity_box) {
  const CoupledParameters& params = living.params;
  const Grid& grid = living.tissue.grid;
  const NetworkStatistics net = measure_network(living.network, params.remodelling.min_shear);
  const TissueStatistics tissue = measure_tissue(living.tissue, params.growth_factor.hypoxia);
  const Morphometry morphometry = measure_morphometry(
      living.network, living.tissue, std::max(static_cast<int>(std::lround(lacunarity_box / grid.spacing)), 1));
  const auto real = [](Index count) { return static_cast<double>(count); };
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : kUndefined; };
  const auto where = [](bool applies, double value) { return applies ? value : kUndefined; };
  const auto total = TissueStatistics::total;
  const double cells = real(living.tissue.size());
  const double cell_volume = std::pow(grid.spacing, 3);
  const double hypoxic = tissue.tumour.units > 0 ? ratio(total(tissue.hypoxic_living), total(tissue.living))
                                                 : total(tissue.hypoxic) / cells;
  const double branch = ratio(net.branch_length, real(net.branches));
  const double variance = ratio(net.branch_length_squared, real(net.branches)) - branch * branch;
  const Index segments = living.network.tubes.count;
  return {total(tissue.tumour) * cell_volume * 1e-9,
          1 - ratio(total(tissue.living), total(tissue.tumour)),
          where(params.oxygen.has_value(), hypoxic),
          where(params.oxygen.has_value(), total(tissue.oxygen) / cells),
          where(params.blood.has_value(), ratio(net.perfused_length, net.length)),
          where(params.blood.has_value(), net.inflow * kNanolitresPerMinute),
          where(living.has_tumour, living.exposure),
          net.length,
          net.length / (cells * cell_volume) * 1e6,
          net.volume / (cells * cell_volume),
          real(segments),
          real(net.tips),
          real(net.junctions),
          real(net.ends),
          real(segments - living.network.nodes.count + net.components),
          real(net.components),
          branch,
          std::sqrt(variance < 0 ? 0 : variance),
          ratio(net.open_length, net.chord_length),
          morphometry.fractal_dimension,
          morphometry.lacunarity,
          morphometry.mean_distance,
          morphometry.longest_distance,
          graph != nullptr ? graph->shortest_path() : kUndefined,
          graph != nullptr && params.blood ? graph->transit_time() : kUndefined,
          graph != nullptr ? graph->minimum_cut() : kUndefined};
}

}  // namespace dynascope::angiogenesis
