// Drives a lattice's inlets and outlets, and measures the flow and the pressure at each. On a refined grid they lie in
// the root, so the domain, the scales and the clock that it takes are the root's.
#pragma once

#include "kernels/fluid/lattice.h"
#include "sim/models/fluid/history.h"
#include "sim/models/fluid/opening_drives.h"
#include "sim/models/fluid/opening_grid.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

// Those of the whole flow, and those of each inlet or outlet.
std::vector<Quantity> through_flow_metrics();
std::vector<Quantity> opening_metrics();

class Openings {
 public:
  // Steps between the evaluations of formulas, and between measurements.
  static constexpr Index kTick = 16;

  // The lattice has its walls. Throws InputError, naming the object at fault.
  Openings(const OpeningPlan& plan, const Domain& domain, const Settings& settings, Lattice& lattice, bool walls_move);

  [[nodiscard]] bool empty() const { return drives_.empty(); }
  // Empty, or why the flow cannot run.
  [[nodiscard]] const std::string& obstacle() const { return grid_.obstacle().empty() ? imbalance_ : grid_.obstacle(); }
  [[nodiscard]] bool vary_in_time() const { return std::ranges::any_of(drives_, &Drive::varies_in_time); }
  [[nodiscard]] const OpeningGrid& grid() const { return grid_; }
  [[nodiscard]] const OpeningSpeeds& speeds() const { return speeds_; }
  // The pressure that the lattice's zero stands for.
  [[nodiscard]] double gauge(double time) const;

  // Throws InputError if apply() would, and then that has changed nothing.
  void check(const Settings& settings, const Clock& clock) const;
  void apply(const Settings& settings, const Clock& clock);
  // Gives the lattice what is set for the present tick, in its present units.
  void send(const Scales& scales, const Clock& clock);
  // Call it at the end of each tick, and then send(). It may raise speeds().fastest.
  void tick(const Scales& scales, const Clock& clock);
  // Likewise, with the highest speed in the flow, and OpeningSpeeds::stride_at_top.
  void note_top_speed(double speed, double stride, const Scales& scales, const Clock& clock);
  void restart_means(double time) { history_.restart(time); }
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Index start_steps() const { return empty() ? 0 : start_steps_; }
  // Whether the mean flows and pressures are known to this share of their sizes.
  [[nodiscard]] bool have_settled(const Scales& scales, double share) const;
  [[nodiscard]] double means_since() const { return history_.start(); }

  struct Metrics {
    std::vector<double> totals;                             // as through_flow_metrics() names them
    std::map<std::string, std::vector<double>> of_objects;  // as opening_metrics() does
    std::optional<double> reynolds;                         // as measured, if has_guessed_speed()
  };
  [[nodiscard]] Metrics metrics(const Scales& scales, const Clock& clock, bool resolves_walls);
  // Whether a pressure drives the first inlet, so that speeds().mean is only an estimate.
  [[nodiscard]] bool has_guessed_speed(const Scales& scales) const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<Derived> derived() const;

 private:
  // Of an opening. It holds only doubles, so that it is checkpointed as an array.
  struct Control {
    double bias = 0;          // what its pressure must be raised by where it is applied, to be right at the opening
    double area = 0;          // of its links, in cells
    double profile_flow = 0;  // likewise
  };

  [[nodiscard]] std::vector<Drive> drives_for(const Settings& settings) const;
  [[nodiscard]] std::string imbalance_of(const std::vector<Drive>& drives, double from, double span) const;
  void choose_profiles(const Scales& scales);
  void note_areas(const std::vector<OpeningSums>& sums);
  void send_profiles(const std::array<double, 2>& times);
  // In SI units: each opening's inflow or, if it has a pressure, that above the gauge.
  [[nodiscard]] std::vector<double> targets(double time) const;
  // For each opening its flow and its pressure, and then the drop in pressure.
  [[nodiscard]] std::vector<double> readings(const std::vector<OpeningSums>& sums, const Scales& scales,
                                             double time) const;
  [[nodiscard]] double start_share(Index step) const;

  const OpeningPlan& plan_;
  const Domain& domain_;
  Lattice& lattice_;
  OpeningGrid grid_;
  std::vector<Drive> drives_;
  std::string imbalance_;
  OpeningSpeeds speeds_;
  std::vector<Ramp> profiles_;
  bool has_profiles_ = false;
  bool has_areas_ = false;
  std::vector<Control> controls_;
  Index start_steps_;
  Index sample_ticks_;
  History history_;
};

}  // namespace dynascope::fluid
