// Passive tracers, released from a rake of nozzles.
#pragma once

#include "kernels/fluid/lattice.h"
#include "kernels/fluid/point_kernels.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class Smoke {
 public:
  // Steps from one move to the next, in which the wind crosses under a cell.
  static constexpr int kTick = 6;

  Smoke(Lattice& lattice, const Settings& settings);

  static double bytes_needed(const Settings& settings, Int3 cells);

  void tick(Index step, const Settings& settings);
  SurfaceView surface(const Scales& scales);
  void list_state(StateVisitor& visitor) { visitor.records("smoke", tracers_.data(), tracers_.size()); }

 private:
  Lattice& lattice_;
  int nozzles_;
  int per_nozzle_;
  Buffer<Tracer> tracers_;
  Collector collector_;
  Collection<Tracer> live_;
  Collection<Double3> points_;
  Collection<float> columns_;
};

}  // namespace dynascope::fluid
