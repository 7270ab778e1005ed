#include "sim/models/fluid/loads.h"

#include <fmt/format.h>

#include "sim/base/text.h"

namespace dynascope::fluid {
namespace {

// Not a number with no reference area.
double dynamic_force(const Scales& scales) {
  const double area = scales.reference_area();
  return area > 0 ? scales.settings.number("density") * scales.speed() * scales.speed() * area / 2 : kUndefined;
}

double strouhal(const Scales& scales, double frequency) {
  return scales.body != nullptr ? frequency * scales.body->thickness() / scales.speed() : kUndefined;
}

}  // namespace

std::vector<Quantity> load_metrics() {
  return {{"drag_coefficient", "Drag coefficient"},
          {"lift_coefficient", "Lift coefficient"},
          {"mean_drag_coefficient", "Mean drag coefficient"},
          {"mean_lift_coefficient", "Mean lift coefficient"},
          {"strouhal", "Strouhal number"},
          {"shedding_frequency", "Shedding frequency", "Hz"},
          {"drag", "Drag", "N"},
          {"lift", "Lift", "N"},
          {"side_force", "Side force", "N"},
          {"roll_moment", "Moment about x", "N m"},
          {"pitch_moment", "Pitching moment", "N m"},
          {"yaw_moment", "Moment about z", "N m"}};
}

std::vector<Quantity> load_attributes() {
  std::vector<Quantity> all;
  for (const bool is_mean : {false, true}) {
    for (const bool is_moment : {false, true}) {
      for (const char axis : {'x', 'y', 'z'}) {
        const char* kind = is_moment ? "moment" : "force";
        all.push_back({fmt::format("{}{}_{}", is_mean ? "mean_" : "", kind, axis),
                       fmt::format("{} {}, {}", is_mean ? "Mean" : "Present", kind, axis), is_moment ? "N m" : "N",
                       Quantity::Kind::Signed});
      }
    }
  }
  all.push_back({"shedding_frequency", "Shedding frequency", "Hz"});
  return all;
}

Loads::Loads(Lattice& lattice, const Body* body, const BodyMotion* motion, double spacing)
    : lattice_(lattice),
      body_(body),
      motion_(motion),
      interval_(body != nullptr ? std::lround(std::clamp(body->thickness() / spacing / 2, 8.0, 64.0)) : 16),
      history_(mesh_bodies() + 1),
      points_(lattice.executor()),
      columns_(lattice.executor()) {}

int Loads::mesh_bodies() const { return body_ != nullptr ? static_cast<int>(body_->part_centroids().size()) : 0; }

// Moments are about the centroid of the whole mesh, or with none about the first cell.
std::vector<Load> Loads::measured(const Scales& scales) const {
  const double spacing = scales.domain.spacing;
  const double unit = scales.unit_pressure() * spacing * spacing;
  std::vector<Load> loads(mesh_bodies() + 1);
  for (int body = 0; body < bodies(); ++body) {
    const Load load = lattice_.walls().load(body < mesh_bodies() ? body : kDrawnBody);
    loads[body] = {load.force * unit, load.moment * (unit * spacing)};
  }
  return loads;
}

std::vector<Load> Loads::current(const Scales& scales) const {
  return smoothed_.empty() ? measured(scales) : std::vector(smoothed_.begin() + mesh_bodies() + 1, smoothed_.end());
}

void Loads::update_filter(bool is_moving, const Scales& scales) {
  constexpr double kFilterWeight = 0.1;
  if (!is_moving) return smoothed_.clear();
  const std::vector<Load> now = measured(scales);
  const std::size_t count = now.size();
  for (std::size_t i = 0; i < 2 * count; ++i) {
    const Load input = i < count ? now[i] : smoothed_[i - count];
    if (i == smoothed_.size()) smoothed_.push_back(input);
    Load& load = smoothed_[i];
    load = {load.force + (input.force - load.force) * kFilterWeight,
            load.moment + (input.moment - load.moment) * kFilterWeight};
  }
}

void Loads::list_state(StateVisitor& visitor) {
  history_.list_state(visitor);
  Index is_smoothed = smoothed_.empty() ? 0 : 1;
  visitor.value("loads_are_smoothed", is_smoothed);
  smoothed_.resize(is_smoothed != 0 ? 2 * (mesh_bodies() + 1) : 0);
  if (!smoothed_.empty()) visitor.host_array("smoothed_loads", &smoothed_[0].force.x, 6 * std::ssize(smoothed_));
}

LoadHistory::Summary Loads::summary(int body, const Scales& scales) const {
  const double face = scales.domain.size().y * scales.domain.size().z;
  const double area = scales.reference_area() > 0 ? scales.reference_area() : 0.05 * face;
  return history_.summary(body, 1e-3 * scales.settings.number("density") * scales.speed() * scales.speed() * area);
}

std::vector<double> Loads::metrics(const Scales& scales, bool has_stepped) const {
  std::vector<double> undefined(load_metrics().size(), kUndefined);
  if (!has_bodies() || !has_stepped) return undefined;
  Load total;
  for (const Load& load : current(scales)) total = {total.force + load.force, total.moment + load.moment};
  const auto [mean, frequency] = summary(-1, scales);
  const int up = scales.domain.up();
  const double in_space = scales.domain.is_2d() ? kUndefined : 1;
  const double reference = dynamic_force(scales);
  return {total.force.x / reference,
          total.force[up] / reference,
          mean.force.x / reference,
          mean.force[up] / reference,
          strouhal(scales, frequency),
          frequency,
          total.force.x,
          total.force[up],
          total.force.y * in_space,
          total.moment.x * in_space,
          scales.domain.is_2d() ? -total.moment.z : total.moment.y,
          total.moment.z};
}

std::vector<Derived> Loads::derived(const Scales& scales) const {
  std::vector<Derived> rows;
  for (int body = 0; bodies() > 1 && body < bodies(); ++body) {
    const Double3 force = summary(body, scales).mean.force;
    rows.push_back({body < mesh_bodies() ? fmt::format("Body {}: mean drag, lift", body + 1) : "Drawn: mean drag, lift",
                    fmt::format("{}, {} N", format_number(force.x), format_number(force[scales.domain.up()]))});
  }
  return rows;
}

SurfaceView Loads::surface(const Scales& scales) {
  const Index count = bodies();
  const int width = static_cast<int>(load_attributes().size());
  const std::vector<Load> now = current(scales);
  const Double3 pivot = scales.domain.in_metres(lattice_.walls().motion().centre.as<double>());
  std::vector<Double3> points(count, pivot);
  std::vector<float> columns(width * count);
  for (int body = 0; body < count; ++body) {
    if (body < mesh_bodies()) points[body] = body_->pose(motion_->placement()).to_world(body_->part_centroids()[body]);
    const auto [mean, frequency] = summary(body, scales);
    Index column = 0;
    const auto add = [&](double value) { columns[count * column++ + body] = static_cast<float>(value); };
    for (const Load& load : {now[body], mean}) {
      for (const Double3& vector : {load.force, load.moment - cross(points[body] - pivot, load.force)}) {
        for (int axis = 0; axis < 3; ++axis) add(vector[axis]);
      }
    }
    add(frequency);
  }
  points_.assign(points);
  columns_.assign(columns);
  return {.point_count = count, .points = points_.data(), .attributes = columns_of(columns_.data(), width, count)};
}

}  // namespace dynascope::fluid
