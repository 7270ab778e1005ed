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

  // For the caller to fill. Sinks are not negative. Between solves both are free for other uses.
  [[nodiscard]] float* sinks() const { return sinks_.data(); }
  [[nodiscard]] float* sources() const { return sources_.data(); }

  // Improves `values` by one cycle, keeping them at or above `least`. Returns about how wrong they were before it.
  float cycle(float* values, float least);

 private:
  void smooth(const Level& level, float least);

  Executor& executor_;
  Buffer<float> sinks_;
  Buffer<float> sources_;
  Buffer<float> coarse_;
  std::vector<Level> levels_;
};

}  // namespace dynascope::multigrid
