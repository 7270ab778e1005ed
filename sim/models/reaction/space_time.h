// The past of a 1D run, as rows of a picture. When the rows run out, every other one is dropped, so it always shows the
// whole run.
#pragma once

#include "kernels/core/buffer.h"
#include "sim/engine/simulation.h"

namespace dynascope::reaction {

class SpaceTime {
 public:
  static constexpr int kRows = 1024;
  static constexpr int kMaxColumns = 2048;

  SpaceTime(Executor& executor, const GridShape& line, int species);

  [[nodiscard]] Index steps_to_next_row(const Clock& clock) const;
  // Adds the rows that are due. `values` gives a species' line.
  void record(const Clock& clock, const std::function<const float*(int)>& values);
  [[nodiscard]] SpaceTimeView view(int species) const;
  void list_state(StateVisitor& visitor);

 private:
  [[nodiscard]] float* row(int species, Index number) const {
    return values_.data() + (Index{species} * kRows + number) * columns_;
  }

  Executor& executor_;
  GridShape line_;
  int species_;
  int stride_;
  int columns_;
  Buffer<float> values_;
  Index filled_ = 0;
  double interval_ = 0;
};

}  // namespace dynascope::reaction
