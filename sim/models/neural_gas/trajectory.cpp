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

Trajectory::Trajectory(Executor& executor, Placing placing)
    : executor_(executor),
      placing_(placing),
      registration_(executor),
      points_(executor),
      lines_(executor),
      columns_(executor) {}

Motion Trajectory::arrival(std::size_t frame) const {
  return frame == 0 ? Motion{} : stations_[frame - 1].pose.then(stations_[frame].pose.inverse());
}

void Trajectory::locate(Gas& gas, Index frame) {
  stations_.resize(frame);
  const Alignment found = registration_.align(gas, arrival(frame - 1));
  stations_.push_back({found.motion.inverse().then(stations_.back().pose), found.overlap});
}

void Trajectory::list_state(StateVisitor& visitor) {
  Index count = std::ssize(stations_);
  visitor.value("stations", count);
  if (count < 1 || count > 100'000'000) throw InputError("its trajectory is damaged");
  stations_.resize(count);
  visitor.host_array("poses", &stations_[0].pose.vector.x,
                     count * static_cast<Index>(sizeof(Station) / sizeof(double)));
  registration_.list_state(visitor);
}

Index Trajectory::doubtful_frames() const {
  return std::ranges::count_if(stations_, [](const Station& station) { return station.overlap < 0.45; });
}

Motion Trajectory::in_file_units(Motion motion) const {
  motion.shift = placing_.centre - motion.turn() * placing_.centre + motion.shift * placing_.scale;
  return motion;
}

SurfaceView Trajectory::path() {
  const auto count = static_cast<int>(stations_.size());
  std::vector<Double3> points;
  std::vector<Segment> lines;
  std::vector<float> columns(attributes().size() * count);
  for (int i = 0; i < count; ++i) {
    const Motion pose = in_file_units(stations_[i].pose);
    points.push_back(pose.shift);
    if (i > 0) lines.push_back({i - 1, i});
    for (int k = 0; const double value : {static_cast<double>(i), pose.scalar, pose.vector.x, pose.vector.y,
                                          pose.vector.z, stations_[i].overlap})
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
  const Motion motion = frame < std::ssize(stations_) ? arrival(frame) : Motion{};
  points_.reserve_uninitialised(units.count);
  for_each(executor_, units.count,
           WriteMoved{units.data(), motion.turn().as<float>(), motion.shift.as<float>(), placing_, points_.data()});
  return {.point_count = units.count, .points = points_.data()};
}

}  // namespace dynascope::neural_gas
