// The current and mean forces and moments on each body, in N and N m. The last body is the drawn obstacles.
#pragma once

#include "sim/models/fluid/body_motion.h"
#include "sim/models/fluid/load_history.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class Loads {
 public:
  // `body` and `motion` are null if there is no mesh.
  Loads(Lattice& lattice, const Body* body, const BodyMotion* motion, double spacing);

  // Steps between samples: about a hundred to a period of shedding.
  [[nodiscard]] Index interval() const { return interval_; }
  [[nodiscard]] bool has_bodies() const { return body_ != nullptr || lattice_.drawn() != nullptr; }
  void sample(double time, const Scales& scales) { history_.add(time, current(scales)); }
  void restart(double time) { history_.restart(time); }
  // Call after each step. A moving wall causes a force spike at each cell that it passes, so while the body moves its
  // loads are low-pass filtered over about twenty steps.
  void update_filter(bool is_moving, const Scales& scales);
  void list_state(StateVisitor& visitor);

  // As load_metrics() names them.
  [[nodiscard]] std::vector<double> metrics(const Scales& scales, bool has_stepped) const;
  // The mean force on each body, if there are several.
  [[nodiscard]] std::vector<Derived> derived(const Scales& scales) const;
  // A point at each body's centroid, with moments about it.
  SurfaceView surface(const Scales& scales);

 private:
  [[nodiscard]] int mesh_bodies() const;
  [[nodiscard]] int bodies() const { return mesh_bodies() + (lattice_.drawn() != nullptr ? 1 : 0); }
  [[nodiscard]] std::vector<Load> measured(const Scales& scales) const;
  [[nodiscard]] std::vector<Load> current(const Scales& scales) const;
  [[nodiscard]] LoadHistory::Summary summary(int body, const Scales& scales) const;

  Lattice& lattice_;
  const Body* body_;
  const BodyMotion* motion_;
  Index interval_;
  LoadHistory history_;
  std::vector<Load> smoothed_;  // the filter's two stages; empty while the body is at rest
  Buffer<Double3> points_;
  Buffer<float> columns_;
};

std::vector<Quantity> load_metrics();
std::vector<Quantity> load_attributes();

}  // namespace dynascope::fluid
