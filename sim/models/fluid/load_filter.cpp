#include "sim/models/fluid/load_filter.h"

namespace dynascope::fluid {

void LoadFilter::after_step(bool is_moving) {
  // Odd, so that an oscillation from step to step cancels.
  constexpr double kStillStride = 3;
  // The last jolt rings on after the motion has stopped.
  ringing_steps_ = is_moving ? 4.0 * static_cast<double>(block_steps_) : std::max(ringing_steps_ - 1, 0.0);
  if (ringing_steps_ == 0 && value_bytes(lattice_.root().storage()) == 4) {
    if (steps_ > 0 || !means_.empty()) clear();
    return;
  }
  if (std::fmod(steps_++, kStillStride) != 0 && ringing_steps_ == 0) return;
  lattice_.add_loads_to(running_);
  ++samples_;
}

// The lattice has a body 0 even with no mesh, so its rows are matched from the last.
void LoadFilter::collect() {
  const std::vector<LoadSum> sums = running_.take();
  for (int row = 0; row < rows_ && !sums.empty(); ++row) block_[row].merge(sums[sums.size() - rows_ + row]);
}

void LoadFilter::drop_block() {
  collect();
  block_.assign(rows_, {});
  steps_ = samples_ = 0;
}

void LoadFilter::clear() {
  drop_block();
  means_.clear();
}

std::vector<Load> LoadFilter::block_mean(const Scales& scales) {
  collect();
  std::vector<Load> loads = samples_ > 0 ? std::vector<Load>() : lattice_.loads();
  for (int row = 0; row < rows_ && samples_ > 0; ++row) loads.push_back(block_[row].value() * (1 / samples_));
  loads.erase(loads.begin(), loads.end() - rows_);
  const double spacing = scales.domain.spacing;
  const double unit = scales.unit_pressure() * spacing * spacing;
  for (Load& load : loads) load = {load.force * unit, load.moment * (unit * spacing)};
  return loads;
}

std::vector<Load> LoadFilter::end_block(const Scales& scales) {
  std::vector<Load> mean = block_mean(scales);
  if (samples_ == 0) return mean;
  if (means_.empty()) means_ = mean;
  means_.resize(rows_);
  means_.insert(means_.begin(), mean.begin(), mean.end());
  drop_block();
  return mean;
}

std::vector<Load> LoadFilter::current(const Scales& scales) {
  std::vector<Load> loads = block_mean(scales);
  const double share = std::min(steps_ / static_cast<double>(block_steps_), 1.0);
  for (int row = 0; row < rows_ && !means_.empty(); ++row)
    loads[row] = (loads[row] * share + means_[row] + means_[rows_ + row] * (1 - share)) * 0.5;
  return loads;
}

void LoadFilter::list_state(StateVisitor& visitor) {
  Index has_means = means_.empty() ? 0 : 1;
  visitor.value("loads_are_smoothed", has_means);
  means_.resize(has_means != 0 ? 2 * rows_ : 0);
  if (!means_.empty()) visitor.host_array("smoothed_loads", &means_[0].force.x, 6 * std::ssize(means_));
  collect();
  visitor.optional_value("load_ringing_steps", ringing_steps_);
  visitor.optional_value("load_block_steps", steps_);
  visitor.optional_value("load_block_samples", samples_);
  if (samples_ > 0) visitor.visit({"load_block", Element::Int64, block_.data(), 6 * Index{rows_}, true});
}

}  // namespace dynascope::fluid
