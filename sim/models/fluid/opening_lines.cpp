#include "sim/models/fluid/opening_lines.h"

namespace dynascope::fluid {

OpeningLines::OpeningLines(Executor& executor, const OpeningPlan& plan, const OpeningGrid& grid, const Domain& domain)
    : points_(executor), lines_(executor), colours_(executor) {
  constexpr float kInlet = 0x3DDC84;
  constexpr float kOutlet = 0x4DA6FF;
  constexpr float kLeak = 0xFF3B30;
  std::vector<Double3> points;
  std::vector<Segment> lines;
  std::vector<float> colours;
  const auto add = [&](Double3 from, Double3 to, float colour) {
    lines.push_back({static_cast<int>(points.size()), static_cast<int>(points.size()) + 1});
    points.insert(points.end(), {from, to});
    colours.insert(colours.end(), 2, colour);
  };
  // Large enough to be seen, however small the opening is.
  const double size = 0.04 * length(domain.size());
  for (std::size_t i = 0; i < plan.places.size(); ++i) {
    const OpeningPlace& place = plan.places[i];
    const float colour = place.is_inlet() ? kInlet : kOutlet;
    for (const auto& [from, to] : place.patch.edges) add(from, to, colour);
    const Double3 along = grid.frame(i).inward.as<double>() * (place.is_inlet() ? size : -size);
    const Double3 tip = place.is_inlet() ? place.patch.centre : place.patch.centre + along;
    add(tip - along, tip, colour);
    for (const Float3 side : {grid.frame(i).across, grid.frame(i).up}) {
      for (const double sign : {-1, 1}) add(tip - along * 0.35 + side.as<double>() * (0.2 * sign * size), tip, colour);
    }
  }
  for (const Patch& patch : plan.loose) {
    for (const auto& [from, to] : patch.edges) add(from, to, kLeak);
    for (int axis = 0; axis < 3; ++axis) {
      const Double3 arm = unit_step(axis).as<double>() * size;
      add(patch.centre - arm, patch.centre + arm, kLeak);
    }
  }
  points_.assign(points);
  lines_.assign(lines);
  colours_.assign(colours);
}

SurfaceView OpeningLines::view() const {
  return {.point_count = points_.size(),
          .line_count = lines_.size(),
          .points = points_.data(),
          .lines = lines_.data(),
          .attributes = {colours_.data()}};
}

}  // namespace dynascope::fluid
