// V-cycles for  sink u - laplacian(u) = source  on cells of side 1, with no flux through the faces.
#pragma once

#include <vector>

#include "kernels/core/buffer.h"
#include "kernels/core/vec.h"

namespace dynascope::multigrid {

struct Level {
  Int3 cells;
  Float3 coupling;  // across a face: its area over the distance between the centres
  float* values;
  float* sinks;
  float* sources;
};

class Multigrid {
 public:
  static constexpr double kBytesPerCell = 8 + 12.0 / 7;

  Multigrid(Executor& executor, Int3 cells);

  // The caller fills these before a solve, and may use them as scratch between solves. Sinks must not be negative.
  [[nodiscard]] float* sinks() const { return sinks_.data(); }
  [[nodiscard]] float* sources() const { return sources_.data(); }

  // Applies one V-cycle to `values`, clamped from below at `lower_bound`. Returns an estimate of the error before the
  // cycle.
  float cycle(float* values, float lower_bound);

 private:
  void smooth(const Level& level, float lower_bound);

  Executor& executor_;
  Buffer<float> sinks_;
  Buffer<float> sources_;
  Buffer<float> coarse_;
  std::vector<Level> levels_;
};

}  // namespace dynascope::multigrid
