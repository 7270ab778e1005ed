#include "sim/models/fluid/wall_speed.h"

#include <algorithm>
#include <numbers>

#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

double radius_about(const Body& body, Double3 own_axis, Double3 axis) {
  const double reach = body.bounding_radius() + length(body.pivot());
  return std::min(body.spin_radius() + reach * length(cross(own_axis, axis)), reach);
}

WallSpeed::WallSpeed(const Settings& settings, std::span<const Body> bodies) : bodies_(bodies) {
  for (const Body& body : bodies) {
    const Object& object = body.object();
    const auto function = [&](const char* key) {
      return TimeFunction(settings.schema()[object.key(key)], settings[object.key(key)]);
    };
    const std::string& name = settings.word(object.key("parent"));
    const auto parent = name.empty()
                            ? bodies.end()
                            : std::ranges::find(bodies, name, [](const Body& each) { return each.object().name; });
    drives_.push_back({function("rpm"), function("velocity"),
                       2 * std::numbers::pi * settings.number(object.key("frequency")) *
                           length(settings.vector(object.key("amplitude"))),
                       parent == bodies.end() ? -1 : static_cast<int>(parent - bodies.begin())});
    varies_ |= !drives_.back().rpm.is_constant() || !drives_.back().velocity.is_constant();
    has_parents_ |= parent != bodies.end();
  }
}

double WallSpeed::at(double time, const Kinematics& kinematics) const {
  const auto size_of = [&](const TimeFunction& function) {
    try {
      return length(function.at(time));
    } catch (const InputError&) {
      return 0.0;
    }
  };
  double fastest = 0;
  for (int i = 0; i < std::ssize(drives_); ++i) {
    double speed = 0;
    for (int k = i; k >= 0; k = drives_[k].parent) {
      speed += size_of(drives_[k].velocity) + drives_[k].oscillation;
      const double spin = size_of(drives_[k].rpm) * std::numbers::pi / 30;
      if (spin == 0) continue;
      const Double3 arm = kinematics.pose(i).translation - kinematics.pose(k).translation;
      speed += spin * (length(cross(arm, kinematics.axis(k))) +
                       radius_about(bodies_[i], kinematics.axis(i), kinematics.axis(k)));
    }
    fastest = std::max(fastest, speed);
  }
  return fastest;
}

double WallSpeed::ahead_of(double time, const Kinematics& kinematics, double spacing) const {
  constexpr int kSamples = 47;
  constexpr double kSlowest = 1e-6;
  double speed = at(time, kinematics);
  if (!varies_) return speed;
  const auto is_exceeded = [&] {
    const double horizon = 1000 * kDefaultLatticeSpeed * spacing / speed;
    for (int k = 1; k <= kSamples; ++k) {
      if (at(time + horizon * k / kSamples, kinematics) > speed) return true;
    }
    return false;
  };
  speed = std::max(speed, kSlowest);
  while (is_exceeded()) speed *= 1.2;
  return speed;
}

}  // namespace dynascope::fluid
