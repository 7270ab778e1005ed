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
    for (const char* own : {".at", ".roll", ".pitch", ".yaw", ".rpm", ".velocity", ".amplitude", ".open"}) {
      if (before.schema().has(name + own) && before[name + own] != after[name + own]) return true;
    }
    name = before.word(name + ".parent");
  }
  return false;
}

const Settings& layout_settings(const Setup& setup) {
  return setup.rebuild != nullptr ? setup.rebuild->settings : setup.first_settings;
}

std::vector<Object> walls_and_zones(const Settings& settings) {
  std::vector<Object> all = settings.objects_in_use("wall");
  std::ranges::copy(placed_zones(settings), std::back_inserter(all));
  return all;
}

bool are_alike(const Pose& a, const Pose& b) {
  return std::ranges::all_of(std::array{Double3{}, Double3{1, 0, 0}, Double3{0, 1, 0}},
                             [&](Double3 p) { return length(a.to_world(p) - b.to_world(p)) < 1e-12; });
}

bool has_shared_frame(const std::vector<Object>& walls) {
  return std::cmp_greater(std::ranges::count(walls, false, &Object::is_stock), kMaxSeparateWalls);
}

}  // namespace

bool moves_shared_wall(const Settings& before, const Settings& after) {
  const std::vector<Object> walls = before.objects_in_use("wall");
  if (!has_shared_frame(walls)) return false;
  const Kinematics kinematics(before, walls);
  for (std::size_t i = 0; i < walls.size(); ++i) {
    if (!walls[i].is_stock && !kinematics.moves(i) && !before.flag(walls[i].key("open")) &&
        place_differs(before, after, walls[i].name))
      return true;
  }
  return false;
}

std::vector<Object> placed_zones(const Settings& settings) {
  std::vector<Object> all = settings.objects_in_use("sink");
  std::ranges::copy(settings.objects_in_use("meter"), std::back_inserter(all));
  return all;
}

WallLayout::WallLayout(const Setup& setup, const Container& container)
    : container_axis_(container.axis), kinematics_(layout_settings(setup), walls_and_zones(layout_settings(setup))) {
  const Settings& settings = layout_settings(setup);
  ObjectMeshes mesh_of(settings, setup.files);
  for (const Object& object : settings.objects_in_use("wall")) add_wall(object, mesh_of, settings, container);
  choose_frames(settings, setup.rebuild);
  apply(settings, 0);
}

void WallLayout::add_wall(const Object& object, ObjectMeshes& mesh_of, const Settings& settings,
                          const Container& container) {
  const std::size_t index = walls_.size();
  Wall& wall = walls_.emplace_back(Wall{object, mesh_of(object), object.is_stock && !container.walls.empty()});
  const bool has_own_mesh = !wall.is_containers || !wall.mesh.triangles.empty();
  const double scale = settings.number(object.key("scale"));
  if (has_own_mesh) {
    wall.mesh = as_wall(std::move(wall.mesh));
    if (wall.mesh.triangles.empty()) throw object_error(object.name, "none of its triangles has an area");
  } else {
    wall.mesh = container.walls.at(std::ranges::find(kWallNames, object.name) - kWallNames.begin());
    for (Double3& p : wall.mesh.vertices) p = p * scale;
  }
  if (!wall.mesh.triangles.empty()) wall.size = wall.mesh.bounds().size();
  for (const Double3& p : wall.mesh.vertices) {
    wall.reach = std::max(wall.reach, length(p));
    if (!wall.is_containers) continue;
    container_radius_ =
        std::max(container_radius_, length(cross(p - container_axis_.pivot, container_axis_.direction)));
  }
  if (wall.is_containers) kinematics_.put_on_mount(index);
  if (!wall.mesh.triangles.empty() && (has_own_mesh || scale != 1 || !kinematics_.rests_on_mount(index)))
    wall.swept_bounds = swept_bounds(index, settings);
}

Box WallLayout::swept_bounds(std::size_t index, const Settings& settings) const {
  const Object& object = walls_[index].object;
  const Pose pose = kinematics_.pose(index);
  Mesh placed = walls_[index].mesh;
  placed.place(pose);
  Box bounds =
      kinematics_.moves(index) ? swept_by_turning(placed, pose.centre(), kinematics_.axis(index)) : placed.bounds();
  // A turning parent may take it anywhere round itself.
  if (const std::string& parent = settings.word(object.key("parent")); !parent.empty() && kinematics_.moves(index)) {
    const Kinematics carrier(settings, {*settings.schema().find_object(parent)});
    if (carrier.moves(0)) {
      Mesh corners;
      corners.add_box(bounds);
      bounds = swept_by_turning(corners, carrier.pose(0).centre(), carrier.axis(0));
    }
  }
  return grown(bounds, settings.vector(object.key("amplitude")));
}

void WallLayout::choose_frames(const Settings& settings, const Rebuild* rebuild) {
  const bool shares = has_shared_frame(settings.objects_in_use("wall"));
  // One that an edit has moved is no longer where its keys alone would put it.
  const auto may_have_moved = [&](const std::string& name) {
    return std::ranges::count(kWallNames, name) > 0 || (rebuild != nullptr && rebuild->edited.contains(name));
  };
  for (std::size_t i = 0; i < walls_.size(); ++i) {
    if (!shares || kinematics_.moves(i) || settings.flag(walls_[i].object.key("open")) ||
        std::ranges::any_of(kinematics_.chain(i), may_have_moved))
      separate_.push_back(i);
  }
  for (std::size_t i = 0; i < walls_.size(); ++i) {
    const auto frame = static_cast<int>(std::ranges::find(separate_, i) - separate_.begin());
    WallMesh& mesh = meshes_.emplace_back(WallMesh{walls_[i].mesh.vertices, walls_[i].mesh.triangles, frame});
    if (frame < std::ssize(separate_)) continue;
    const Pose pose = kinematics_.pose(i);
    for (Double3& p : mesh.vertices) p = pose.to_world(p);
  }
}

std::vector<int> WallLayout::indices_in(const WallLayout& earlier) const {
  std::map<std::string, int> by_name;
  for (const Wall& wall : earlier.walls_) by_name.emplace(wall.object.name, static_cast<int>(by_name.size()));
  std::vector<int> indices;
  for (const Wall& wall : walls_) {
    const auto found = by_name.find(wall.object.name);
    const Mesh* old = found != by_name.end() ? &earlier.walls_[found->second].mesh : nullptr;
    const bool is_same = old != nullptr && old->vertices == wall.mesh.vertices &&
                         old->triangles == wall.mesh.triangles &&
                         are_alike(kinematics_.pose(indices.size()), earlier.kinematics_.pose(found->second));
    indices.push_back(is_same ? found->second : kNone);
  }
  return indices;
}

double WallLayout::top_speed(double from, double to) const {
  double fastest = 0;
  for (const std::size_t i : separate_)
    fastest = std::max(fastest, kinematics_.top_speed(i, walls_[i].reach, from, to));
  return fastest;
}

void WallLayout::set_glide_speed(double speed) {
  for (const std::size_t i : separate_) kinematics_.set_glide(i, {speed, walls_[i].reach});
}

void WallLayout::apply(const Settings& settings, double time) {
  using std::numbers::pi;
  kinematics_.apply(settings, time);
  container_motion_ = {settings.number("rpm") * pi / 30, settings.vector("slide"), settings.vector("shake.amplitude"),
                       2 * pi * settings.number("shake.frequency")};
  move_container();
  for (const std::size_t i : separate_) {
    const Object& object = walls_[i].object;
    walls_[i].opens_at = settings.flag(object.key("open")) ? settings.number(object.key("delay")) : HUGE_VAL;
  }
}

bool WallLayout::open_until(double time) {
  const double before = std::exchange(opened_until_, time);
  return std::ranges::any_of(separate_,
                             [&](std::size_t i) { return before < walls_[i].opens_at && walls_[i].opens_at <= time; });
}

void WallLayout::append_states(std::vector<FrameState>& states) const {
  for (const std::size_t i : separate_)
    states.push_back({kinematics_.pose(i), kinematics_.velocity(i).as<float>(), opened_until_ < walls_[i].opens_at});
  if (separate_.size() < walls_.size()) states.emplace_back();
}

std::vector<FrameState> WallLayout::states() const {
  std::vector<FrameState> all;
  append_states(all);
  return all;
}

bool WallLayout::container_moves() const {
  const auto& [spin, velocity, amplitude, frequency] = container_motion_;
  return spin != 0 || velocity != Double3{} || amplitude != Double3{} || container_state_.amplitude != Double3{};
}

void WallLayout::move_container() {
  kinematics_.move_mount({container_state_.pose(container_axis_),
                          container_state_.velocity(container_motion_, container_axis_), container_moves()});
}

WallPath WallLayout::advance(const Clock& clock, Index steps) {
  const double dt = clock.time_step;
  const bool is_still = std::ranges::none_of(separate_, [&](std::size_t i) { return kinematics_.moves(i); });
  WallPath path;
  for (Index step = 0; step < steps; ++step) {
    const Double3 before = is_still ? Double3{} : container_state_.oscillation();
    container_state_.advance(container_motion_, dt);
    if (is_still) continue;
    double travel = (std::abs(container_motion_.spin) * container_radius_ + length(container_motion_.velocity)) * dt +
                    length(container_state_.oscillation() - before);
    move_container();
    kinematics_.advance(clock.time_at(clock.step + step), dt);
    const std::size_t first = path.states.size();
    append_states(path.states);
    for (std::size_t k = 0; k < separate_.size(); ++k) {
      if (kinematics_.rests_on_mount(separate_[k])) continue;
      const RigidVelocity<float>& velocity = path.states[first + k].velocity;
      // A tenth more covers an oscillation's change of speed within the step.
      travel = std::max(travel,
                        1.1 * (length(velocity.linear) + length(velocity.angular) * walls_[separate_[k]].reach) * dt);
    }
    path.travel.push_back(travel);
  }
  if (is_still) move_container();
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
  move_container();
  kinematics_.list_state(visitor);
}

std::vector<double> WallLayout::metrics(std::size_t wall, const std::vector<WallLoad>& loads) const {
  const auto [force, about_frame] = loads[wall];
  const bool is_separate = std::ranges::binary_search(separate_, wall);
  const Double3 centre = kinematics_.pose(wall).centre();
  const Double3 torque = about_frame - (is_separate ? Double3{} : cross(centre, force));
  const Double3 middle = walls_[wall].is_containers ? container_state_.pose(container_axis_).centre() : centre;
  const Double3 about_middle = torque + cross(centre - middle, force);
  const Double3 axis = kinematics_.rests_on_mount(wall) ? container_axis_.direction : kinematics_.axis(wall);
  const RigidVelocity<double> velocity = kinematics_.velocity(wall);
  return {force.x,           force.y,
          force.z,           about_middle.x,
          about_middle.y,    about_middle.z,
          dot(torque, axis), 0 - dot(force, velocity.linear) - dot(torque, velocity.angular)};
}

}  // namespace dynascope::granular
