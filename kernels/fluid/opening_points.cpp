#include "kernels/fluid/opening_points.h"

#include "kernels/comm/communicator.h"
#include "kernels/core/heavy_launch.h"

namespace dynascope::fluid {

OpeningPoints::OpeningPoints(Executor& executor)
    : executor_(executor),
      frames_(executor),
      drives_(executor),
      points_(executor),
      profiles_(executor),
      links_(executor),
      motions_(executor),
      outflows_(executor),
      sums_(executor),
      admitted_(executor) {}

void OpeningPoints::set_shapes(std::span<const OpeningFrame> frames, std::span<const OpeningPoint> points) {
  const auto zeroed = [&]<class T>(Buffer<T>& buffer, Index size) {
    buffer = Buffer<T>(executor_, size);
    buffer.fill_bytes(0);
  };
  frames_ = Buffer(executor_, frames);
  points_ = Buffer(executor_, points);
  zeroed(drives_, frames_.size());
  zeroed(profiles_, points_.size());
  zeroed(links_, points_.size());
  zeroed(motions_, 2 * points_.size() + 1);
  zeroed(outflows_, 2 * frames_.size());
  zeroed(sums_, frames_.size());
  zeroed(admitted_, 1);
  sent_drives_.clear();
}

void OpeningPoints::set_drives(const std::vector<OpeningDrive>& drives, Index first_step, Index steps) {
  if (std::exchange(sent_drives_, drives) != drives) drives_.assign(drives);
  first_step_ = first_step;
  ramp_steps_ = steps;
}

OpeningsView OpeningPoints::view() const {
  return {static_cast<int>(frames_.size()),
          frames_.data(),
          drives_.data(),
          points_.data(),
          profiles_.data(),
          links_.data(),
          motions_.data(),
          motions_.data() + points_.size()};
}

void OpeningPoints::assign_links(const WallList& list) const {
  if (!empty()) for_each(executor_, list.count, AssignOpenings{view(), list});
}

void OpeningPoints::count_links(std::initializer_list<WallList> lists, int dimensions) {
  if (empty()) return;
  links_.fill_bytes(0);
  for (const WallList& list : lists)
    for_each(executor_, list.count, CountOpeningLinks{links_.data(), list, dimensions});
}

void OpeningPoints::before_step(const OpeningProbe& probe, Index step, ExactSum* tunnel_outflow) {
  FlowSum* outflows = outflows_.data() + current_ * frames_.size();
  current_ = 1 - current_;
  const float progress = (static_cast<float>(step - first_step_) + 0.5F) / static_cast<float>(ramp_steps_);
  for_each_heavy(executor_, points_.size(), SampleOpenings{view(), probe, progress, outflows});
  if (!probe.own.is_whole()) {
    const std::vector<FlowSum> sums = summed_over_ranks(executor_, outflows, frames_.size());
    executor_.upload(outflows, sums.data(), sums.size() * sizeof(FlowSum));
    std::vector<Float3> lagged = motions_.to_host(points_.size());
    executor_.communicator()->combine(lagged.data(), lagged.size() * sizeof(Float3));
    motions_.assign(lagged);
  }
  float area = 0;
  for (const OpeningDrive& drive : sent_drives_) area += drive.kind != OpeningDrive::Kind::Speed ? drive.area : 0;
  for_each(executor_, points_.size(),
           FinishOpenings{view(), outflows, outflows_.data() + current_ * frames_.size(),
                          area > 0 && probe.reader.faces.are_closed() ? 0.5F / area : 0,
                          is_root_rank(executor_) ? tunnel_outflow : nullptr, admitted_.data(),
                          &motions_.data()[2 * points_.size()].x});
}

void OpeningPoints::scale_flow(float factor) {
  if (empty()) return;
  std::vector<Float3> motions = motions_.to_host();
  for (Float3& velocity : motions) velocity = velocity * factor;
  motions_.assign(motions);
  admitted_.assign(std::array{admitted() * factor * factor});
}

void OpeningPoints::list_state(StateVisitor& visitor) {
  if (empty()) return;
  visitor.array("opening_velocities", &motions_.data()->x, 3 * motions_.size());
  visitor.array("admitted_mass", admitted_.data(), 1);
}

std::vector<OpeningSums> OpeningPoints::measure(const OpeningProbe& probe) const {
  executor_.fill(sums_.data(), 0, sums_.bytes());
  for_each_heavy(executor_, points_.size(), MeasureOpenings{view(), probe, sums_.data()});
  return summed_over_ranks(executor_, sums_.data(), sums_.size());
}

}  // namespace dynascope::fluid
