#include "sim/models/reaction/space_time.h"

#include "kernels/core/launch.h"
#include "kernels/core/surface.h"
#include "sim/scene/scene.h"

namespace dynascope::reaction {

SpaceTime::SpaceTime(Executor& executor, const GridShape& line, int species)
    : executor_(executor),
      line_(line),
      species_(species),
      stride_(ceil_div(line.points.x, kMaxColumns)),
      columns_(line.points.x / stride_),
      values_(executor, Index{species} * kRows * columns_) {
  values_.fill_bytes(0);
}

Index SpaceTime::steps_to_next_row(const Clock& clock) const {
  return Moment{.time = static_cast<double>(filled_) * interval_}.steps_from(clock);
}

void SpaceTime::record(const Clock& clock, const std::function<const float*(int)>& values) {
  if (filled_ == 0) interval_ = clock.time_step;
  while (filled_ == 0 || (clock.step > 0 && steps_to_next_row(clock) == 0)) {
    for (int species = 0; species < species_; ++species) {
      for (Index i = 1; filled_ == kRows && i < kRows / 2; ++i)
        executor_.copy(row(species, i), row(species, 2 * i), columns_ * sizeof(float));
      for_each_cell(executor_, {columns_, 1, 1},
                    Downsample{{values(species), 1},
                               line_.points,
                               {stride_, 1, 1},
                               row(species, filled_ == kRows ? kRows / 2 : filled_)});
    }
    if (filled_ == kRows) {
      filled_ /= 2;
      interval_ *= 2;
    }
    ++filled_;
  }
}

SpaceTimeView SpaceTime::view(int species) const {
  const int first = stride_ / 2;
  const GridShape grid{{columns_, kRows, 1}, {line_.origin.x + first * line_.spacing, 0, 0}, stride_ * line_.spacing};
  return {{grid, {row(species, 0), 1}}, static_cast<int>(filled_), interval_};
}

void SpaceTime::list_state(StateVisitor& visitor) {
  visitor.value("space_time_rows", filled_);
  visitor.value("space_time_interval", interval_);
  visitor.array("space_time", values_.data(), values_.size());
}

}  // namespace dynascope::reaction
