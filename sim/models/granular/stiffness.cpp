#include "sim/models/granular/stiffness.h"

#include <algorithm>
#include <numbers>

#include "sim/models/granular/configuration.h"
#include "sim/models/granular/granular.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;

// As a fraction of a grain's radius, at the hardest impact. Passing through a wall then takes 20 times as much energy.
constexpr double kDeepestOverlap = 0.3;
// The same under cohesion alone.
constexpr double kStickingOverlap = 0.05;

// The squared speed of a grain that falls through the whole domain and is struck by the fastest wall. It also bounds
// the static load, since the pressure at the foot of a full container is less than density x gravity x height.
double max_speed_squared(const Settings& settings, const SystemSetup& system, double object_speed) {
  const Double3 size = system.high - system.low;
  const Double3 gravity = gravity_of(settings);
  double fall = 0;
  // Grains on an endless slope reach about the speed of a fall down ten of its lengths.
  for (int axis = 0; axis < 3; ++axis)
    fall += 2 * std::abs(gravity[axis]) * size[axis] * (system.is_periodic[axis] != 0 ? 10 : 1);
  const double container = std::abs(settings.number("rpm")) * pi / 30 * length(size) / 2 +
                           length(settings.vector("slide")) +
                           2 * pi * settings.number("shake.frequency") * length(settings.vector("shake.amplitude"));
  const double wall = std::max(container, object_speed);
  double inlet = 0;
  for (const Object& each : settings.objects_in_use("inlet"))
    inlet = std::max(inlet, settings.number(each.key("speed")));
  for (const Object& source : settings.objects_in_use("source"))
    inlet = std::max(inlet, length(settings.vector(source.key("velocity"))));
  return fall + inlet * inlet + 4 * wall * wall;
}

}  // namespace

Stiffness chosen_stiffness(const Settings& settings, const SystemSetup& system, double object_speed) {
  double density = 0;
  double flatness = 1;
  double cohesion = 0;
  for (const Object& kind : settings.objects_in_use("grain"))
    cohesion = std::max(cohesion, settings.number(kind.key("cohesion")));
  for (const Object& wall : settings.objects_in_use("wall"))
    cohesion = std::max(cohesion, settings.number(material_prefix(settings, wall) + "cohesion"));
  for (std::size_t kind = 0; kind < system.shapes.size(); ++kind) {
    density = std::max(density, system.densities[kind]);
    flatness = std::max(flatness, system.shapes[kind].equivalent_radius() / system.shapes[kind].inner_radius);
  }
  // A small grain may be caught between a large one and a wall. That is rare, and so may use up a part of the margin.
  const double crushing = std::max(std::pow(system.largest / system.smallest, 3) / 8, 1.0);
  const double pressure = crushing * density * max_speed_squared(settings, system, object_speed);
  const double overlap = kDeepestOverlap / flatness;
  // By Hertz's theory, a sphere sinks into a wall by (5 pi density speed^2 / 4 E)^(2/5) of its radius.
  const double young = std::max({settings.number("least_young"), 1.25 * pi * pressure / std::pow(overlap, 2.5),
                                 1.5 * pi * cohesion / std::sqrt(kStickingOverlap)});
  const double spring = std::max({1e4, 4 * pi / 3 * pressure * system.smallest / (overlap * overlap),
                                  pi * cohesion * system.largest / kStickingOverlap});
  return {young, spring};
}

}  // namespace dynascope::granular
