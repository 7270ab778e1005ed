#include "sim/engine/kinematics.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "sim/base/text.h"
#include "sim/scene/objects.h"

namespace dynascope {
namespace {

Placement placement_of(const std::array<double, 6>& c) { return {{c[0], c[1], c[2]}, {c[3], c[4], c[5]}}; }

double spin_of(const TimeFunction& rpm, double time) { return rpm.at(time).x * std::numbers::pi / 30; }

}  // namespace

Kinematics::Kinematics(const Settings& settings, const std::vector<Object>& objects) {
  std::map<std::string, int> indices;
  const auto add = [&](const std::string& name) {
    const auto [entry, is_new] = indices.emplace(name, static_cast<int>(frames_.size()));
    if (is_new) {
      names_.push_back(name);
      frames_.emplace_back();
      row_names_.push_back(name + "." + settings.word(name + ".role"));
    }
    return entry->second;
  };
  for (const Object& object : objects) add(object.name);
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const std::string& parent = settings.word(names_[i] + ".parent");
    if (parent.empty()) continue;
    if (!settings.schema().has(parent + ".parent"))
      throw object_error(names_[i], fmt::format("its parent {} is not an object with a place. {}", quote(parent),
                                                suggest(parent, keys_of(indices))));
    const int index = add(parent);
    frames_[i].parent = index;
  }
  for (int i = 0; i < std::ssize(frames_); ++i) {
    std::string loop = names_[i];
    for (int at = frames_[i].parent, depth = 0; at >= 0; at = frames_[at].parent) {
      loop += " > " + names_[at];
      if (at == i) throw object_error(names_[i], fmt::format("its parents form a loop: {}. Clear one", loop));
      if (++depth > kMaxAncestors)
        throw object_error(names_[i],
                           fmt::format("its parents form a loop, or a chain past the limit of {}", kMaxAncestors));
    }
  }
  states_.resize(frames_.size());
  apply(settings, 0);
}

void Kinematics::evaluate(const std::string& name, const Frame& frame, double time, PrescribedMotion& motion) {
  const char* key = "rpm ";
  try {
    motion.spin = spin_of(*frame.rpm, time);
    key = "velocity ";
    motion.velocity = frame.velocity->at(time);
  } catch (const InputError& error) {
    throw object_error(name, key + std::string(error.what()));
  }
}

void Kinematics::apply(const Settings& settings, double time) {
  std::vector<Frame> frames;
  std::vector<State> states = states_;
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    Frame& frame = frames.emplace_back(Frame{frames_[i].parent, frames_[i].is_mounted});
    const auto key = [&](const char* own) { return names_[i] + "." + own; };
    const auto angle = [&](const char* own) { return settings.number(key(own)) * std::numbers::pi / 180; };
    const Double3 at = settings.vector(key("at"));
    frame.target = {at.x, at.y, at.z, angle("roll"), angle("pitch"), angle("yaw")};
    frame.glide = frames_[i].glide;
    if (frame.glide.speed == 0) states[i].place = frame.target;
    if (!settings.schema().has(key("rpm"))) continue;
    frame.axis = unit_step(settings.word(key("axis"))[0] - 'x').as<double>();
    frame.rpm.emplace(settings.schema()[key("rpm")], settings[key("rpm")]);
    frame.velocity.emplace(settings.schema()[key("velocity")], settings[key("velocity")]);
    PrescribedMotion& motion = states[i].motion;
    motion.amplitude = settings.vector(key("amplitude"));
    motion.frequency = 2 * std::numbers::pi * settings.number(key("frequency"));
    evaluate(names_[i], frame, time, motion);
    if (frame.glide.lag > 0 && !frame.varies()) motion.spin = states_[i].motion.spin;
    // At the start its phase is 0, so the full amplitude is no jump.
    if (time == 0) states[i].integral.amplitude = motion.amplitude;
  }
  frames_ = std::move(frames);
  states_ = std::move(states);
}

void Kinematics::set_glide(std::size_t index, Glide glide) {
  frames_[index].glide = glide;
  // What carries it must not jump either.
  if (const int parent = frames_[index].parent; parent >= 0) {
    const double reach = glide.reach + length(placement_of(frames_[index].target).position);
    set_glide(parent, {glide.speed, std::max(frames_[parent].glide.reach, reach), glide.lag});
  }
}

void Kinematics::set_state(std::size_t index, const Placement& place, double angle, double spin) {
  const auto& [at, angles] = place;
  states_[index].place = {at.x, at.y, at.z, angles.roll, angles.pitch, angles.yaw};
  states_[index].integral.angle = angle;
  states_[index].motion.spin = spin;
}

bool Kinematics::is_spinning_up(const Frame& frame, const State& state) {
  return frame.rpm && !frame.varies() && state.motion.spin != spin_of(*frame.rpm, 0);
}

void Kinematics::glide(const Frame& frame, double step, State& state) {
  const auto [speed, reach, lag] = frame.glide;
  const auto way_from = [&frame, &state, reach = reach](const Coordinates& ahead) {
    Coordinates gap;
    for (std::size_t k = 0; k < gap.size(); ++k) gap[k] = frame.target[k] - state.place[k] - ahead[k];
    return length(Double3{gap[0], gap[1], gap[2]}) + reach * (std::abs(gap[3]) + std::abs(gap[4]) + std::abs(gap[5]));
  };
  // A leader goes straight there at the full speed. The object follows it through two lags, so that the force of added
  // mass has no jump, and is stopped a tenth of a step's way from its rest.
  const bool arrives = way_from({}) <= (lag > 0 ? 0.1 : 1) * speed * step && way_from(state.leader) <= speed * step;
  const double share = std::min(speed * step / way_from(state.leader), 1.0);
  const double blend = std::min(step / lag, 1.0);
  for (std::size_t k = 0; k < state.place.size(); ++k) {
    const double gap = frame.target[k] - state.place[k];
    const double leader = arrives ? gap : state.leader[k] + share * (gap - state.leader[k]);
    const double follower = arrives ? gap : std::lerp(state.follower[k], leader, blend);
    const double move = arrives ? gap : blend * follower;
    state.leader[k] = leader - move;
    state.follower[k] = follower - move;
    state.place[k] = arrives ? frame.target[k] : state.place[k] + move;
    state.place_rate[k] = arrives && lag > 0 ? 0 : move / step;
  }
  if (!is_spinning_up(frame, state)) return;
  const double wanted = spin_of(*frame.rpm, 0);
  const bool is_near = std::abs(wanted - state.motion.spin) * reach < 1e-3 * speed;
  state.motion.spin = is_near ? wanted : std::lerp(state.motion.spin, wanted, blend);
}

bool Kinematics::has_own_motion(std::size_t index) const {
  const Frame& frame = frames_[index];
  const State& state = states_[index];
  if (is_gliding(index) || state.place_rate != Coordinates{}) return true;
  return frame.rpm && !(frame.rpm->is_zero() && frame.velocity->is_zero() && state.motion.amplitude == Double3{} &&
                        state.integral.amplitude == Double3{});
}

void Kinematics::advance(double time, double step) {
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    if (!has_own_motion(i)) continue;
    State& state = states_[i];
    glide(frames_[i], step, state);
    if (frames_[i].varies()) evaluate(names_[i], frames_[i], time + step / 2, state.motion);
    state.integral.advance(state.motion, step);
    // An oscillation that was switched off dies away, and must end for the object to count as still.
    if (state.motion.amplitude == Double3{} && length(state.integral.amplitude) < 1e-12) state.integral.amplitude = {};
  }
}

void Kinematics::list_state(StateVisitor& visitor) {
  if (!states_.empty())
    visitor.object_rows("object_motions", &states_[0].motion.spin, sizeof(State) / sizeof(double), row_names_);
}

bool Kinematics::rests_on_mount(std::size_t index) const {
  const State& state = states_[index];
  return frames_[index].is_mounted && !has_own_motion(index) && state.place == Coordinates{} &&
         state.integral.angle == 0 && state.integral.displacement == Double3{};
}

std::vector<std::string> Kinematics::chain(std::size_t index) const {
  std::vector<std::string> names;
  for (auto at = static_cast<int>(index); at >= 0; at = frames_[at].parent) names.push_back(names_[at]);
  return names;
}

Pose Kinematics::pose_in_parent(std::size_t index) const {
  const Frame& frame = frames_[index];
  const Pose moved = states_[index].integral.pose({{}, frame.axis});
  const Pose placed = placement_of(states_[index].place).pose();
  return {placed.rotation * moved.rotation, placed.translation + moved.translation, {}};
}

Pose Kinematics::pose(std::size_t index) const {
  if (frames_[index].is_mounted)
    return rests_on_mount(index) ? mount_.pose : compose(mount_.pose, pose_in_parent(index));
  const int parent = frames_[index].parent;
  return parent < 0 ? pose_in_parent(index) : compose(pose(parent), pose_in_parent(index));
}

Pose Kinematics::pose_at_rest(std::size_t index) const {
  const Pose own = placement_of(states_[index].place).pose();
  return frames_[index].parent < 0 ? own : compose(pose_at_rest(frames_[index].parent), own);
}

std::map<std::string, Pose> Kinematics::motions() const {
  std::map<std::string, Pose> found;
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const MotionState& own = states_[i].integral;
    if (!moves(i) && frames_[i].parent < 0 && !frames_[i].is_mounted && own.angle == 0 && own.displacement == Double3{})
      continue;
    const Pose now = pose(i);
    const Pose rest = pose_at_rest(i);
    const Matrix<double> undone = Matrix<double>().relative_to(rest.rotation);
    found[names_[i]] = {undone * now.rotation, now.to_world({}) - rest.translation, {}};
  }
  return found;
}

RigidVelocity<double> Kinematics::velocity(std::size_t index) const {
  if (rests_on_mount(index)) return mount_.velocity;
  const Frame& frame = frames_[index];
  const State& state = states_[index];
  const Placement place = placement_of(state.place);
  const Placement rate = placement_of(state.place_rate);
  RigidVelocity<double> own =
      state.integral.velocity(state.motion, {place.position, place.angles.rotation() * frame.axis});
  own.linear = own.linear + rate.position;
  own.angular = own.angular + place.angles.angular_velocity(rate.angles);
  if (frame.is_mounted) return compose(mount_.pose, mount_.velocity, own);
  return frame.parent < 0 ? own : compose(pose(frame.parent), velocity(frame.parent), own);
}

double Kinematics::top_speed(std::size_t index, double reach, double from, double to) const {
  constexpr int kSamples = 8;
  const Frame& frame = frames_[index];
  double fastest = 0;
  PrescribedMotion motion = states_[index].motion;
  for (int k = 0; k <= (frame.varies() ? kSamples : 0); ++k) {
    if (frame.varies()) evaluate(names_[index], frame, from + (to - from) * k / kSamples, motion);
    fastest = std::max(
        fastest, std::abs(motion.spin) * reach + length(motion.velocity) + motion.frequency * length(motion.amplitude));
  }
  return fastest +
         (frame.parent < 0 ? 0 : top_speed(frame.parent, reach + length(pose_in_parent(index).translation), from, to));
}

bool Kinematics::moves(std::size_t index) const {
  const Frame& frame = frames_[index];
  return has_own_motion(index) || (frame.is_mounted && mount_.moves) || (frame.parent >= 0 && moves(frame.parent));
}

}  // namespace dynascope
