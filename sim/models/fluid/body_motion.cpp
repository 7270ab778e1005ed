#include "sim/models/fluid/body_motion.h"

#include <numbers>

namespace dynascope::fluid {
namespace {

constexpr double kTransitionLag = 0.4;       // as a fraction of the time that the wind takes to pass the body
constexpr double kArrivalTolerance = 0.002;  // cells

}  // namespace

BodyMotion::BodyMotion(const Body& body, const Domain& domain) : body_(body), domain_(domain) {}

BodyPlacement BodyMotion::placement_of(const Coordinates& at) const {
  return {{{at[X], at[Y], at[Z]}, {0, at[Pitch] / body_.bounding_radius(), at[Yaw] / body_.bounding_radius()}},
          at[SpinAngle] / body_.bounding_radius()};
}

double BodyMotion::distance(const Coordinates& from, const Coordinates& to) {
  return std::hypot(to[X] - from[X], to[Y] - from[Y], to[Z] - from[Z]) +
         std::hypot(to[Pitch] - from[Pitch], to[Yaw] - from[Yaw]);
}

bool BodyMotion::set_target(const Settings& settings, bool at_once) {
  const auto [position, angles] = body_.placement(settings).frame;
  const double spin = 2 * std::numbers::pi * settings.number("body.spin");
  const Coordinates before = target_;
  target_ = {position.x,
             position.y,
             position.z,
             angles.pitch * body_.bounding_radius(),
             angles.yaw * body_.bounding_radius(),
             spin * body_.bounding_radius()};
  if (!at_once || target_ == before) return false;
  stages_.fill(voxelised_ = target_);
  return true;
}

bool BodyMotion::is_in_transition() const {
  return std::ranges::any_of(
      stages_, [&](const Coordinates& at) { return distance(at, target_) > 0 || at[Spin] != target_[Spin]; });
}

bool BodyMotion::step(double time_step, double wind) {
  const double relaxation =
      std::min(wind * time_step / (kTransitionLag * std::max(body_.length(), body_.bounding_radius())), 0.2);
  const double remaining = distance(stages_[0], target_);
  const double share = remaining > 0 ? kTransitionSpeed * wind * time_step / remaining : 1;
  Coordinates& now = stages_.back();
  const Coordinates before = now;
  for (int k = X; k <= Spin; ++k) {
    stages_[0][k] = k == Spin || share >= 1 ? target_[k] : stages_[0][k] + share * (target_[k] - stages_[0][k]);
    for (int stage = 1; stage < 3; ++stage)
      stages_[stage][k] += relaxation * (stages_[stage - 1][k] - stages_[stage][k]);
  }
  now[SpinAngle] += now[Spin] * time_step;
  for (int k = X; k < Count; ++k) last_change_[k] = (now[k] - before[k]) / domain_.spacing;
  last_change_[Spin] = 0;

  const double left = distance(now, target_) + distance(stages_[1], target_) + distance(stages_[0], target_) +
                      std::abs(now[Spin] - target_[Spin]) * time_step / relaxation;
  const bool arrives = left > 0 && left < kArrivalTolerance * domain_.spacing;
  if (arrives) {
    const double spin_angle = now[SpinAngle];
    stages_.fill(target_);
    now[SpinAngle] = spin_angle;
  }
  const double displacement = distance(now, voxelised_) + std::abs(now[SpinAngle] - voxelised_[SpinAngle]) *
                                                              body_.spin_radius() / body_.bounding_radius();
  const bool moves = arrives || displacement > kMaxDisplacement * domain_.spacing;
  if (moves) voxelised_ = now;
  return moves;
}

RigidVelocity<double> BodyMotion::velocity() const {
  const Coordinates& change = last_change_;
  const Placement frame = placement().frame;
  const Pose pose = body_.pose(placement());
  const double per_cell = domain_.spacing / body_.bounding_radius();
  const RigidVelocity<double> of_frame{domain_.in_cells(frame.position),
                                       {change[X], change[Y], change[Z]},
                                       frame.angles.angular_velocity({0, change[Pitch], change[Yaw]}) * per_cell};
  const Double3 centre = pose.to_world(body_.pivot());
  const Double3 spin = pose.rotation * unit_step(body_.spin_axis()).as<double>() * (change[SpinAngle] * per_cell);
  return {domain_.in_cells(centre), of_frame.at_offset((centre - frame.position) * (1 / domain_.spacing)),
          of_frame.angular + spin};
}

void BodyMotion::list_state(StateVisitor& visitor) {
  for (int stage = 0; stage < 3; ++stage)
    visitor.host_array("body_stage_" + std::to_string(stage), stages_[stage].data(), Count);
  visitor.host_array("body_place", voxelised_.data(), Count);
  visitor.host_array("body_change", last_change_.data(), Count);
}

}  // namespace dynascope::fluid
