#include "sim/models/granular/wall_layout.h"

#include <numbers>

namespace dynascope::granular {
namespace {

Box grown(const Box& box, Double3 margin) { return {box.low - margin, box.high + margin}; }

// The box round the cylinder that a mesh fills as it turns.
Box swept_by_turning(const Mesh& mesh, Double3 centre, Double3 axis) {
  double radius = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Double3& p : mesh.vertices) {
    radius = std::max(radius, length(cross(p - centre, axis)));
    low = std::min(low, dot(p - centre, axis));
    high = std::max(high, dot(p - centre, axis));
  }
  Double3 margin;
  for (int k = 0; k < 3; ++k) margin[k] = radius * std::sqrt(std::max(1 - axis[k] * axis[k], 0.0));
  const Double3 from = centre + axis * low;
  const Double3 to = centre + axis * high;
  return grown({lower_corner(from, to), upper_corner(from, to)}, margin);
}

// Whether an object, or anything that carries it, has such a key that differs.
bool place_differs(const Settings& before, const Settings& after, std::string name) {
  for (int depth = 0; depth <= Kinematics::kMaxAncestors && before.schema().has(name + ".parent"); ++depth) {
    for (const char* own : {".at", ".roll", ".pitch", ".yaw", ".rpm", ".velocity", ".amplitude", ".present"}) {
      if (before.schema().has(name + own) && before[name + own] != after[name + own]) return true;
    }
    name = before.word(name + ".parent");
  }
  return false;
}

}  // namespace

bool moves_shared_wall(const Settings& before, const Settings& after) {
  const std::vector<Object> walls = before.objects_in_use("wall");
  if (walls.size() <= kMaxSeparateWalls) return false;
  const Kinematics kinematics(before, walls);
  for (std::size_t i = 0; i < walls.size(); ++i) {
    if (!kinematics.moves(i) && before.flag(walls[i].key("present")) && place_differs(before, after, walls[i].name))
      return true;
  }
  return false;
}

WallLayout::WallLayout(const Setup& setup, const Container& container)
    : container_walls_(static_cast<int>(container.walls.size())),
      container_axis_(container.axis),
      objects_(setup.first_settings.objects_in_use("wall")),
      kinematics_(setup.first_settings, objects_) {
  for (const Mesh& mesh : container.walls) {
    meshes_.push_back({mesh.vertices, mesh.triangles, static_cast<int>(meshes_.size())});
    for (const Double3& p : mesh.vertices)
      container_radius_ =
          std::max(container_radius_, length(cross(p - container_axis_.pivot, container_axis_.direction)));
  }
  const Settings& settings = setup.first_settings;
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    if (objects_.size() <= kMaxSeparateWalls || kinematics_.moves(i) || !settings.flag(objects_[i].key("present")))
      separate_.push_back(i);
  }
  ObjectMeshes mesh_of(settings, setup.files);
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    const Mesh mesh = as_wall(mesh_of(objects_[i]));
    if (mesh.triangles.empty()) throw object_error(objects_[i].name, "none of its triangles has an area");
    add_object(i, mesh, static_cast<int>(std::ranges::find(separate_, i) - separate_.begin()));
    const Double3 swing = settings.vector(objects_[i].key("amplitude"));
    // A turning parent may take it anywhere round itself.
    if (const std::string& parent = settings.word(objects_[i].key("parent")); !parent.empty() && kinematics_.moves(i)) {
      const Kinematics carrier(settings, {*settings.schema().find_object(parent)});
      if (carrier.moves(0)) {
        Mesh corners;
        corners.add_box(swept_bounds_.back());
        swept_bounds_.back() = swept_by_turning(corners, carrier.pose(0).centre(), carrier.axis(0));
      }
    }
    swept_bounds_.back() = grown(swept_bounds_.back(), swing);
  }
  apply(settings, 0);
}

void WallLayout::add_object(std::size_t index, const Mesh& mesh, int frame) {
  const Pose pose = kinematics_.pose(index);
  sizes_.push_back(mesh.bounds().size());
  Mesh placed = mesh;
  double& reach = reaches_.emplace_back();
  for (Double3& p : placed.vertices) {
    reach = std::max(reach, length(p));
    p = pose.to_world(p);
  }
  swept_bounds_.push_back(kinematics_.moves(index) ? swept_by_turning(placed, pose.centre(), kinematics_.axis(index))
                                                   : placed.bounds());
  meshes_.push_back(
      {(frame < std::ssize(separate_) ? mesh : placed).vertices, mesh.triangles, container_walls_ + frame});
}

double WallLayout::top_speed(double from, double to) const {
  double fastest = 0;
  for (const std::size_t i : separate_) fastest = std::max(fastest, kinematics_.top_speed(i, reaches_[i], from, to));
  return fastest;
}

void WallLayout::set_glide_speed(double speed) {
  for (const std::size_t i : separate_) kinematics_.set_glide(i, speed, reaches_[i]);
}

void WallLayout::apply(const Settings& settings, double time) {
  using std::numbers::pi;
  kinematics_.apply(settings, time);
  container_motion_ = {settings.number("rpm") * pi / 30, settings.vector("slide"), settings.vector("shake.amplitude"),
                       2 * pi * settings.number("shake.frequency")};
  is_present_.clear();
  for (const std::size_t i : separate_) is_present_.push_back(settings.flag(objects_[i].key("present")));
}

void WallLayout::append_states(std::vector<FrameState>& states) const {
  const FrameState container{container_state_.pose(container_axis_),
                             container_state_.velocity(container_motion_, container_axis_).as<float>()};
  for (int wall = 0; wall < container_walls_; ++wall)
    states.emplace_back(container).is_present = wall != 1 || is_gate_closed_;
  for (std::size_t k = 0; k < separate_.size(); ++k)
    states.push_back({kinematics_.pose(separate_[k]), kinematics_.velocity(separate_[k]).as<float>(), is_present_[k]});
  if (separate_.size() < objects_.size()) states.emplace_back();
}

std::vector<FrameState> WallLayout::states() const {
  std::vector<FrameState> all;
  append_states(all);
  return all;
}

bool WallLayout::moves() const {
  const auto& [spin, velocity, amplitude, frequency] = container_motion_;
  return spin != 0 || velocity != Double3{} || amplitude != Double3{} || container_state_.amplitude != Double3{} ||
         std::ranges::any_of(separate_, [&](std::size_t i) { return kinematics_.moves(i); });
}

WallPath WallLayout::advance(const Clock& clock, Index steps) {
  const double dt = clock.time_step;
  const bool is_still = !moves();
  WallPath path;
  for (Index step = 0; step < steps; ++step) {
    const Double3 before = is_still ? Double3{} : container_state_.oscillation();
    container_state_.advance(container_motion_, dt);
    if (is_still) continue;
    double travel = (std::abs(container_motion_.spin) * container_radius_ + length(container_motion_.velocity)) * dt +
                    length(container_state_.oscillation() - before);
    kinematics_.advance(clock.time_at(clock.step + step), dt);
    append_states(path.states);
    const auto own = path.states.end() - (separate_.size() < objects_.size() ? 1 : 0) - std::ssize(separate_);
    for (Index k = 0; k < std::ssize(separate_); ++k) {
      const RigidVelocity<float>& velocity = own[k].velocity;
      // A tenth more covers an oscillation's change of speed within the step.
      travel =
          std::max(travel, 1.1 * (length(velocity.linear) + length(velocity.angular) * reaches_[separate_[k]]) * dt);
    }
    path.travel.push_back(travel);
  }
  return path;
}

void WallLayout::list_state(StateVisitor& visitor, double& travel) {
  // Checkpoints have four places for the container's state, of which the last is unused.
  struct {
    std::array<MotionState, 4> states;
    double travel;
  } stored{{container_state_, container_state_, container_state_}, travel};
  visitor.host_array("wall_progress", &stored.states[0].angle, sizeof(stored) / sizeof(double));
  container_state_ = stored.states[0];
  travel = stored.travel;
  kinematics_.list_state(visitor);
}

std::vector<double> WallLayout::metrics(std::size_t object, const std::vector<WallLoad>& loads) const {
  const auto [force, about_frame] = loads[container_walls_ + object];
  const bool is_separate = std::ranges::binary_search(separate_, object);
  const Double3 torque = about_frame - (is_separate ? Double3{} : cross(kinematics_.pose(object).centre(), force));
  const RigidVelocity<double> velocity = kinematics_.velocity(object);
  return {force.x, force.y, force.z, dot(torque, kinematics_.axis(object)),
          0 - dot(force, velocity.linear) - dot(torque, velocity.angular)};
}

}  // namespace dynascope::granular
