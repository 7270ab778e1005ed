// Outlines of the inlets and outlets, each with an arrow, and a star on each leak.
#pragma once

#include "sim/models/fluid/opening_grid.h"

namespace dynascope::fluid {

class OpeningLines {
 public:
  OpeningLines(Executor& executor, const OpeningPlan& plan, const OpeningGrid& grid, const Domain& domain);

  [[nodiscard]] SurfaceView view() const;

 private:
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
  Buffer<float> colours_;
};

}  // namespace dynascope::fluid
