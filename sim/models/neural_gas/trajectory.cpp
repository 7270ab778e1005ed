#include "sim/models/neural_gas/trajectory.h"

#include "kernels/core/error.h"

namespace dynascope::neural_gas {

const std::vector<Quantity>& Trajectory::attributes() {
  using enum Quantity::Kind;
  static const std::vector<Quantity> all = {{"frame", "Frame"},
                                            {"orientation_w", "Orientation, w", "", Signed},
                                            {"orientation_x", "Orientation, x", "", Signed},
                                            {"orientation_y", "Orientation, y", "", Signed},
                                            {"orientation_z", "Orientation, z", "", Signed},
                                            {"overlap", "Overlap"}};
  return all;
}

Trajectory::Trajectory(Executor& executor, WorldTransform to_world)
    : executor_(executor),
      to_world_(to_world),
      registration_(executor),
      points_(executor),
      lines_(executor),
      columns_(executor) {}

Motion Trajectory::arrival(std::size_t frame) const {
  return frame == 0 ? Motion{} : poses_[frame - 1].pose.then(poses_[frame].pose.inverse());
}

void Trajectory::locate(Gas& gas, Index frame) {
  poses_.resize(frame);
  const Alignment found = registration_.align(gas, arrival(frame - 1));
  poses_.push_back({found.motion.inverse().then(poses_.back().pose), found.overlap});
}

void Trajectory::list_state(StateVisitor& visitor) {
  Index count = std::ssize(poses_);
  visitor.value("stations", count);
  if (count < 1 || count > 100'000'000) throw InputError("its trajectory is damaged");
  poses_.resize(count);
  visitor.host_array("poses", &poses_[0].pose.vector.x, count * static_cast<Index>(sizeof(FramePose) / sizeof(double)));
  registration_.list_state(visitor);
}

Index Trajectory::doubtful_frames() const {
  return std::ranges::count_if(poses_, [](const FramePose& station) { return station.overlap < 0.45; });
}

Motion Trajectory::in_file_units(Motion motion) const {
  motion.translation = to_world_.centre - motion.rotation() * to_world_.centre + motion.translation * to_world_.scale;
  return motion;
}

SurfaceView Trajectory::path() {
  const auto count = static_cast<int>(poses_.size());
  std::vector<Double3> points;
  std::vector<Segment> lines;
  std::vector<float> columns(attributes().size() * count);
  for (int i = 0; i < count; ++i) {
    const Motion pose = in_file_units(poses_[i].pose);
    points.push_back(pose.translation);
    if (i > 0) lines.push_back({i - 1, i});
    for (int k = 0; const double value : {static_cast<double>(i), pose.scalar, pose.vector.x, pose.vector.y,
                                          pose.vector.z, poses_[i].overlap})
      columns[k++ * count + i] = static_cast<float>(value);
  }
  points_.assign(points);
  lines_.assign(lines);
  columns_.assign(columns);
  return {count,
          count - 1,
          0,
          points_.data(),
          lines_.data(),
          nullptr,
          columns_of(columns_.data(), static_cast<int>(attributes().size()), count)};
}

SurfaceView Trajectory::earlier_units(Index frame) {
  const Collection<Float3>& units = registration_.earlier();
  const Motion motion = frame < std::ssize(poses_) ? arrival(frame) : Motion{};
  points_.reserve_uninitialised(units.count);
  for_each(executor_, units.count,
           WriteMoved{units.data(), motion.rotation().as<float>(), motion.translation.as<float>(), to_world_,
                      points_.data()});
  return {.point_count = units.count, .points = points_.data()};
}

}  // namespace dynascope::neural_gas
