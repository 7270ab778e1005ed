// Passive tracers, released from a rake of nozzles.
#pragma once

#include "kernels/fluid/point_kernels.h"
#include "kernels/fluid/refined_lattice.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class Smoke {
 public:
  // Steps from one move to the next, in which the wind crosses under a cell.
  static constexpr int kTick = 6;

  Smoke(RefinedLattice& lattice, const Domain& domain, const Settings& settings);

  static double bytes_needed(const Settings& settings, const Domain& domain);

  void tick(Index step, const Settings& settings);
  SurfaceView surface(const Scales& scales);
  void list_state(StateVisitor& visitor) { visitor.records("smoke", tracers_.data(), tracers_.size()); }

 private:
  RefinedLattice& lattice_;
  const Domain& domain_;
  int nozzles_;
  int per_nozzle_;
  Buffer<Tracer> tracers_;
  Buffer<Tracer> moved_;
  Collector collector_;
  Collection<Tracer> live_;
  Collection<Double3> points_;
  Collection<float> columns_;
};

}  // namespace dynascope::fluid
