#include "sim/models/fluid/loads.h"

#include <fmt/format.h>

#include "sim/base/text.h"

namespace dynascope::fluid {
namespace {

// Not a number with no reference area, or where the grid cannot give a coefficient.
double dynamic_force(const Scales& scales) {
  const double area = scales.reference_area();
  return area * scales.speed() > 0 && scales.resolves_loads()
             ? scales.settings.number("density") * scales.speed() * scales.speed() * area / 2
             : kUndefined;
}

Double3 in_wind_axes(const Scales& scales, Double3 force) {
  const auto [along, side, up] = wind_axes(scales.settings);
  return {dot(force, along), dot(force, side), dot(force, up)};
}

// What counts as noise.
double faint_force(const Scales& scales) {
  const double face = scales.domain.size().y * scales.domain.size().z;
  const double area = scales.reference_area() > 0 ? scales.reference_area() : 0.05 * face;
  return 1e-3 * scales.settings.number("density") * scales.speed() * scales.speed() * area;
}

double strouhal(const Scales& scales, double frequency) {
  return scales.body != nullptr && scales.speed() > 0 ? frequency * scales.body->thickness() / scales.speed()
                                                      : kUndefined;
}

// The noise of 16 bits takes longer blocks to average out.
Index sampling_interval(const Arrangement& arrangement, Storage storage) {
  const Body* wall = arrangement.main_wall();
  const double divisor = value_bytes(storage) == 4 ? 2 : 1;
  return wall != nullptr ? std::lround(std::clamp(wall->thickness() / arrangement.domain.spacing / divisor, 8.0, 64.0))
                         : 16;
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

std::vector<Quantity> load_error_metrics() {
  return {{"mean_drag_coefficient_error", "± of mean drag coefficient"},
          {"mean_lift_coefficient_error", "± of mean lift coefficient"}};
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

Loads::Loads(RefinedLattice& lattice, const Arrangement& arrangement, const ObjectSet& objects)
    : lattice_(lattice),
      objects_(objects),
      interval_(sampling_interval(arrangement, lattice.root().storage())),
      history_(objects.parts() + 1),
      filter_(lattice, objects.parts(), interval_),
      points_(lattice.executor()),
      columns_(lattice.executor()) {
  for (std::size_t i = 0; i < objects.bodies().size(); ++i) {
    for (int part = objects.first_part(i); part < objects.first_part(i + 1); ++part) {
      if (!objects.bodies()[i].is_vessel()) totalled_.push_back(part);
    }
  }
  totalled_.push_back(objects.parts());
}

// The drawn obstacles share the first object's or, with none, have the first cell.
Double3 Loads::centre(int part, const Scales& scales) const {
  return scales.domain.in_metres(lattice_.motion(part < objects_.parts() ? part : 0).centre.as<double>());
}

void Loads::list_state(StateVisitor& visitor) {
  history_.list_state(visitor);
  filter_.list_state(visitor);
}

LoadHistory::Summary Loads::summary(std::span<const int> parts, const Scales& scales) const {
  return history_.summary(parts, faint_force(scales));
}

bool Loads::have_settled(const Scales& scales, double share) const {
  return history_.has_settled(totalled_, faint_force(scales), scales.body != nullptr ? scales.body->length() : 1, share,
                              scales.has_wind() ? wind_axes(scales.settings)[0] : Double3{});
}

Loads::Metrics Loads::metrics(const Scales& scales, bool has_stepped) {
  if (!has_bodies() || !has_stepped || !lattice_.has_loads())
    return {std::vector(load_metrics().size(), kUndefined), std::vector(load_error_metrics().size(), kUndefined)};
  const std::vector<Load> loads = filter_.current(scales);
  const LoadHistory::Summary means = summary(totalled_, scales);
  const auto error_along = [&](int axis) {
    const Double3 unit = wind_axes(scales.settings)[axis];
    const Double3& error = means.error.force;
    return std::hypot(unit.x * error.x, unit.y * error.y, unit.z * error.z) / dynamic_force(scales);
  };
  Metrics found{totals(loads, means, scales), {error_along(0), error_along(scales.domain.up())}};
  // A vessel alone has no drag.
  if (!has_walls()) {
    std::ranges::fill(found.totals, kUndefined);
    std::ranges::fill(found.errors, kUndefined);
  }
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i)
    found.of_objects[objects_.bodies()[i].object().name] = of_object(i, loads, scales);
  return found;
}

std::vector<double> Loads::of_object(std::size_t body, const std::vector<Load>& loads, const Scales& scales) const {
  Load sum;
  for (int part = objects_.first_part(body); part < objects_.first_part(body + 1); ++part) sum = sum + loads[part];
  const Double3 axis = objects_.pose(body).rotation * unit_step(objects_.bodies()[body].spin_axis()).as<double>();
  const auto motion = lattice_.motion(objects_.first_part(body)).as<double>();
  const double received =
      dot(sum.force, motion.linear) * scales.unit_speed() + dot(sum.moment, motion.angular) / scales.time_step;
  return {sum.force.x, sum.force.y, sum.force.z, dot(sum.moment, axis), 0 - received};
}

std::vector<double> Loads::totals(const std::vector<Load>& loads, const LoadHistory::Summary& means,
                                  const Scales& scales) const {
  Load total;
  for (const int part : totalled_) {
    const Double3 arm = centre(part, scales) - centre(totalled_[0], scales);
    total = {total.force + loads[part].force, total.moment + loads[part].moment + cross(arm, loads[part].force)};
  }
  total.force = in_wind_axes(scales, total.force);
  const Double3 mean = in_wind_axes(scales, means.mean.force);
  const double frequency = means.frequency;
  const int up = scales.domain.up();
  const double in_space = scales.domain.is_2d() ? kUndefined : 1;
  const double reference = dynamic_force(scales);
  return {total.force.x / reference,
          total.force[up] / reference,
          mean.x / reference,
          mean[up] / reference,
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
  constexpr std::size_t kMaxListed = 15;
  std::vector<Derived> rows;
  const auto add = [&](const std::string& name, int part) {
    const Double3 force = in_wind_axes(scales, summary(std::array{part}, scales).mean.force);
    rows.push_back({name + ": mean drag, lift",
                    fmt::format("{}, {} N", format_number(force.x), format_number(force[scales.domain.up()]))});
  };
  if (parts() < 2 || !scales.has_wind()) return rows;
  for (std::size_t i = 0; i < objects_.bodies().size() && rows.size() < kMaxListed; ++i) {
    const Object& object = objects_.bodies()[i].object();
    for (int part = objects_.first_part(i); part < objects_.first_part(i + 1); ++part)
      add(object.is_stock ? fmt::format("Body {}", part + 1) : object.name, part);
  }
  if (lattice_.has_drawing()) add("Drawn", objects_.parts());
  return rows;
}

SurfaceView Loads::surface(const Scales& scales) {
  const Index count = parts();
  const int width = static_cast<int>(load_attributes().size());
  const std::vector<Load> now = filter_.current(scales);
  std::vector<Double3> points;
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    for (const Double3& centroid : objects_.bodies()[i].part_centroids())
      points.push_back(objects_.pose(i).to_world(centroid));
  }
  points.resize(count, centre(0, scales));
  std::vector<float> columns(width * count);
  for (int body = 0; body < count; ++body) {
    const Double3 pivot = centre(body, scales);
    const auto [mean, error, frequency] = summary(std::array{body}, scales);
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
