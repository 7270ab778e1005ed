// A copy of the network on the host, for the measures that say which vessels matter, and for export.
//
// Paths run from the parent vessels, or else the inlets, to the nodes within a tumour or at a pellet. With neither of
// those, they run from the inlets to the outlets.
#pragma once

#include <optional>

#include "sim/analysis/graph_measures.h"
#include "sim/base/outputs.h"
#include "sim/models/angiogenesis/coupled_solver.h"

namespace dynascope::angiogenesis {

class VesselGraph {
 public:
  explicit VesselGraph(const CoupledSolver& living);

  // The least over the targets. NaN if none is reached.
  [[nodiscard]] double shortest_path() const { return min_at_targets(path_lengths_); }
  [[nodiscard]] double transit_time() const { return min_at_targets(transit_times_); }
  [[nodiscard]] double minimum_cut() const { return cut_size_; }

  // The measures among a network's attributes.
  static std::vector<Quantity> measures();
  // One of those at both ends of each tube. NaN where it does not reach.
  std::vector<float> at_ends(const std::string& measure);

  static std::vector<Quantity> exported(const std::vector<std::string>& drugs);
  Features features(CoupledSolver& solver, Double3 origin, double now);

 private:
  // At every node and tube, as shares of all pairs.
  struct Ranking : analysis::Betweenness {
    std::vector<int> branch_of;  // each tube
  };

  [[nodiscard]] double min_at_targets(const std::vector<double>& values) const;
  void find_sources_and_targets(const CoupledSolver& living);
  void find_paths();
  void find_cut();
  const Ranking& betweenness();

  std::vector<std::string> stale_;  // the columns of parts that are off
  std::vector<vasculature::Node> nodes_;
  std::vector<vasculature::Tube> tubes_;
  std::vector<int> components_;
  analysis::Graph graph_;
  std::vector<int> inlets_;
  std::vector<int> sources_;
  std::vector<int> targets_;
  std::vector<double> path_lengths_;
  std::vector<double> transit_times_;
  std::vector<bool> is_cut_;
  double cut_size_ = 0;
  std::optional<Ranking> betweenness_;
};

}  // namespace dynascope::angiogenesis
