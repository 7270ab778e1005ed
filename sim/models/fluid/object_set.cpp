#include "sim/models/fluid/object_set.h"

#include <algorithm>
#include <numeric>

namespace dynascope::fluid {
namespace {

constexpr double kGlideSpeed = 0.2;  // as a fraction of the flow's speed
constexpr double kGlideLag = 0.2;    // as a fraction of the time that a body takes to glide by its radius
// Cells that a surface may move before it is voxelised again. Turning counts a quarter: it displaces no fluid as a
// whole, so its jolts mostly cancel, and mean loads change by about 1% or less.
constexpr double kMaxDisplacement = 0.025;
constexpr double kTurningShare = 0.25;

}  // namespace

ObjectSet::ObjectSet(const Arrangement& arrangement, const Settings& settings, RefinedLattice& lattice)
    : arrangement_(arrangement),
      domain_(arrangement.domain),
      lattice_(lattice),
      kinematics_(arrangement.kinematics(arrangement.resolved(settings))),
      wall_speed_(settings, arrangement.bodies),
      tracks_(arrangement.bodies.size()) {
  if (bodies().empty()) return;
  for (const Body& body : bodies()) {
    shapes_.push_back(body.shape());
    first_parts_.push_back(parts() + static_cast<int>(body.part_centroids().size()));
    track_names_.push_back(body.object().name);
  }
  parents_first_.resize(tracks_.size());
  std::iota(parents_first_.begin(), parents_first_.end(), 0);
  std::ranges::stable_sort(parents_first_, {}, [&](std::size_t i) { return wall_speed_.ancestors(i); });
  find_speeds(0);
  place_tracks();
  send_shapes();
  place();
  const auto vessel = std::ranges::find_if(bodies(), &Body::is_vessel);
  if (vessel == bodies().end() || !arrangement.openings.obstacle.empty()) return;
  if (lattice_.root().walls().cells_outside_vessels() == cell_count(lattice_.root().cells())) {
    throw object_error(vessel->object().name,
                       "as a vessel it encloses no cell. Close its openings, raise the resolution, or make it a wall");
  }
  if (lattice_.root().fluid_cells() == 0)
    throw object_error(vessel->object().name, "walls fill it, and leave no fluid. Check their sizes and roles");
}

void ObjectSet::find_speeds(double time) {
  nominal_speed_ = wall_speed_.at(time, kinematics_);
  allowed_speed_ = wall_speed_.ahead_of(time, kinematics_, domain_.spacing);
}

WallSpeeds ObjectSet::speeds() const {
  return {nominal_speed_, allowed_speed_, wall_speed_.varies(),
          (!tracks_.empty() && !bodies().back().object().is_stock) || !arrangement_.openings.places.empty()};
}

bool ObjectSet::allow_next_step(const Clock& clock) {
  if (!wall_speed_.can_change()) return false;
  const double speed = wall_speed_.at(clock.time() + clock.time_step / 2, kinematics_);
  if (speed <= 1.01 * allowed_speed_) return false;
  // With room, so that a rising speed changes the time step only now and then.
  allowed_speed_ = std::max(1.2 * allowed_speed_, speed);
  return true;
}

void ObjectSet::apply(const Settings& settings, const Clock& clock) {
  if (bodies().empty()) return;
  const bool at_once = clock.step == 0;
  const Settings resolved = arrangement_.resolved(settings);
  std::ignore = arrangement_.kinematics(resolved);
  // Each step sets the speed itself.
  set_glide_speed(at_once ? 0 : 1);
  kinematics_.apply(resolved, clock.time());
  wall_speed_ = WallSpeed(settings, bodies());
  find_speeds(clock.time());
  if (!at_once) return;
  place_tracks();
  place();
}

void ObjectSet::set_glide_speed(double speed) {
  for (const std::size_t i : parents_first_) {
    const Body& body = bodies()[i];
    const double reach = domain_.is_2d() ? radius_about(body, kinematics_.axis(i), {0, 0, 1})
                                         : body.bounding_radius() + length(body.pivot());
    kinematics_.set_glide(i, {speed, reach, speed > 0 ? kGlideLag * reach / speed : 0});
  }
}

bool ObjectSet::moves(std::size_t track) const { return kinematics_.moves(track) || tracks_[track].has_velocity(); }

bool ObjectSet::is_in_transition() const {
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    if (kinematics_.is_gliding(i)) return true;
  }
  return false;
}

bool ObjectSet::is_moving() const {
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    if (moves(i)) return true;
  }
  return false;
}

void ObjectSet::place_tracks() {
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    tracks_[i].voxelised = kinematics_.pose(i);
    tracks_[i].velocity = {domain_.in_cells(tracks_[i].voxelised.translation), {}, {}};
  }
}

bool ObjectSet::step_tracks(const Clock& clock, double flow_speed) {
  // So that an object also reaches its place in fluid that is all but still. In cells a step.
  constexpr double kMinTravel = 0.02;
  const double step = clock.time_step;
  const double per_metre = 1 / domain_.spacing;
  set_glide_speed(kGlideSpeed * std::max(flow_speed, kMinTravel * domain_.spacing / step));
  kinematics_.advance(clock.time(), step);
  bool starts = false;
  bool stops = false;
  double fastest = 0;
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    if (!moves(i)) continue;
    Track& track = tracks_[i];
    const Body& body = bodies()[i];
    starts |= std::exchange(track.has_moved, 1) == 0;
    const RigidVelocity<double> own = kinematics_.velocity(i);
    const bool had_velocity = track.has_velocity();
    track.velocity = {domain_.in_cells(kinematics_.pose(i).translation), own.linear * (step * per_metre),
                      own.angular * step};
    stops |= had_velocity && !track.has_velocity();
    const double spin = length(track.velocity.angular);
    const double radius = spin > 0 ? radius_about(body, kinematics_.axis(i), track.velocity.angular * (1 / spin)) : 0;
    fastest = std::max(fastest, length(track.velocity.linear) + kTurningShare * spin * radius * per_metre);
  }
  travel_ += fastest;
  if (starts) send_shapes();
  if (!starts && !stops && travel_ <= kMaxDisplacement) return false;
  travel_ = 0;
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    if (tracks_[i].has_moved != 0) tracks_[i].voxelised = kinematics_.pose(i);
  }
  return true;
}

void ObjectSet::step(const Clock& clock, double flow_speed) {
  const bool has_moved = step_tracks(clock, flow_speed);
  send_motions();
  if (!has_moved) return;
  lattice_.move_bodies(part_poses());
}

Pose ObjectSet::pose(std::size_t body) const {
  return compose(tracks_[body].voxelised, Pose{{}, bodies()[body].pivot() * -1, {}});
}

Pose ObjectSet::pose_in_cells(std::size_t body) const {
  // An object that has long left the domain must stay within the voxeliser's integers.
  constexpr Double3 kFar{1e6, 1e6, 1e6};
  const Pose in_metres = pose(body);
  return {in_metres.rotation, upper_corner(lower_corner(domain_.in_cells(in_metres.translation), kFar), kFar * -1), {}};
}

std::vector<Pose> ObjectSet::part_poses() const {
  std::vector<Pose> poses;
  for (std::size_t i = 0; i < bodies().size(); ++i) poses.resize(first_part(i + 1), pose_in_cells(i));
  return poses;
}

void ObjectSet::send_shapes() {
  mesh::SceneShapes shapes;
  for (std::size_t i = 0; i < bodies().size(); ++i) {
    const bool has_moved = tracks_[i].has_moved != 0;
    const bool is_vessel = bodies()[i].is_vessel();
    // Fixed walls have voxels over the whole grid, which a lone one does not need.
    const bool is_fixed = !has_moved && bodies().size() > 1;
    (is_vessel ? shapes.vessels : is_fixed ? shapes.fixed : shapes.moving).append(shapes_[i], first_part(i));
    shapes.vessels_move |= is_vessel && has_moved;
  }
  lattice_.set_shapes(shapes);
}

void ObjectSet::send_motions() {
  std::vector<RigidVelocity<float>> motions;
  for (std::size_t i = 0; const Track& track : tracks_) motions.resize(first_part(++i), track.velocity.as<float>());
  lattice_.set_motions(motions);
}

void ObjectSet::settle() {
  if (bodies().empty()) return;
  for (std::size_t i = 0; i < tracks_.size(); ++i) tracks_[i].voxelised = kinematics_.pose(i);
  travel_ = 0;
  place();
}

void ObjectSet::place() {
  send_motions();
  lattice_.place_bodies(part_poses());
}

// Format 1 kept the place of the stock body's mesh, its pitch, yaw, spin and angle of spin, the last four times its
// radius: as they were, and as it was last voxelised.
void ObjectSet::migrate_stock_body(StateVisitor& visitor) {
  constexpr std::size_t kCoordinates = 7;
  const Body& body = bodies()[0];
  const double radius = body.bounding_radius();
  for (const std::string name : {"body_place", "body_stage_2"}) {
    const std::vector<double> c = visitor.former(name);
    if (c.size() != kCoordinates) return;
    const Placement of_mesh{{c[0], c[1], c[2]}, {0, c[3] / radius, c[4] / radius}};
    kinematics_.set_state(0, {of_mesh.pose().to_world(body.pivot()), of_mesh.angles}, c[6] / radius, c[5] / radius);
    if (name == "body_place") place_tracks();
  }
}

void ObjectSet::list_state(StateVisitor& visitor) {
  if (bodies().empty()) return;
  kinematics_.list_state(visitor);
  visitor.object_rows("object_tracks", &tracks_[0].has_moved, sizeof(Track) / sizeof(double), track_names_);
  visitor.optional_value("object_travel", travel_);
  visitor.optional_value("nominal_wall_speed", nominal_speed_);
  visitor.optional_value("allowed_wall_speed", allowed_speed_);
  if (!visitor.overwrites()) return;
  migrate_stock_body(visitor);
  send_shapes();
  place();
}

}  // namespace dynascope::fluid
