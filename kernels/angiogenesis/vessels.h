// The hybrid form: sprouts whose tips walk on the grid and leave a graph of vessels behind.
#pragma once

#include <span>

#include <optional>
#include "kernels/angiogenesis/tissue.h"
#include "kernels/angiogenesis/vessel_kernels.h"

namespace dynascope::angiogenesis {

class Vessels {
 public:
  // `roots` are distinct grid points.
  Vessels(Tissue& tissue, std::span<const Int3> roots, std::uint64_t seed);

  [[nodiscard]] TipStatistics measure(const Coefficients& coefficients) const;
  [[nodiscard]] static double stable_step(const TipStatistics& statistics);
  // Takes `steps` steps from `clock`, which the caller advances. Returns the statistics after the last step if the
  // launch computed them.
  std::optional<TipStatistics> advance(const Coefficients& coefficients, const Rules& rules, Clock clock, Index steps);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Counts counts() const { return counts_; }
  [[nodiscard]] int branchings() const { return counts_.sprouts - roots_; }
  [[nodiscard]] const Buffer<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Buffer<Segment>& segments() const { return segments_; }

  // The arrays stay valid until the next call. `now` is dimensionless; `tip_radius` is in the length unit.
  NodeArrays node_attributes(float length_unit, float time_unit, float now, float tip_radius);

 private:
  [[nodiscard]] TipStep tip_step(const Coefficients& coefficients, const Rules& rules, Clock clock) const;
  void ensure_capacity();
  void mark_nodes();

  Tissue& tissue_;
  std::uint64_t seed_;
  int roots_;
  Counts counts_;
  Buffer<std::uint32_t> occupant_;
  Buffer<Node> nodes_;
  Buffer<Segment> segments_;
  Buffer<Sprout> sprouts_;
  Buffer<Plan> plans_;
  Buffer<Counts> block_totals_;
  Buffer<Ball> balls_;
  Buffer<std::int32_t> numbers_;
  Buffer<float> values_;
};

}  // namespace dynascope::angiogenesis
