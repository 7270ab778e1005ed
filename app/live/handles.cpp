#include "app/live/handles.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <numbers>

#include "app/overlay/axis.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using Kind = Handles::Grip::Kind;

constexpr std::array kAngleKeys = {"roll", "pitch", "yaw"};
// In heights of the picture.
constexpr float kArm = 0.15F;
constexpr float kReach = 0.014F;

Double3 precise(glm::vec3 v) { return {v.x, v.y, v.z}; }

float distance_to(const std::vector<glm::vec2>& line, glm::vec2 point) {
  float least = glm::distance(line[0], point);
  for (std::size_t i = 1; i < line.size(); ++i) {
    const glm::vec2 along = line[i] - line[i - 1];
    const float share = std::clamp(glm::dot(point - line[i - 1], along) / (glm::dot(along, along) + 1e-6F), 0.0F, 1.0F);
    least = std::min(least, glm::distance(line[i - 1] + along * share, point));
  }
  return least;
}

// A stock object of no size is fitted by its simulation.
std::string size_key_of(const Settings& settings, const Object& object) {
  for (const char* own : {"size", "radius", "scale"}) {
    std::string key = object.key(own);
    if (!settings.schema().has(key) || !settings.is_active(settings.schema()[key])) continue;
    if (settings[key] != Value(Double3{})) return key;
    if (object.is_stock) break;
  }
  return "";
}

}  // namespace

Double3 Projection::eye() const { return transform.centre + precise(camera.eye) * (1 / transform.scale); }

Double3 Projection::ray_through(glm::vec2 pixel) const { return precise(camera.ray_through(pixel / size)); }

double Projection::pixel_length(Double3 point) const {
  return 2 * camera.slope.y * dot(point - eye(), precise(camera.forward)) / size.y;
}

const ObjectShape* shape_under(std::span<const ObjectShape> shapes, const Settings& settings,
                               const std::map<std::string, Pose>& motions, const std::vector<std::string>& hidden,
                               const Projection& projection, glm::vec2 pixel) {
  const ObjectShape* found = nullptr;
  for (const ObjectShape& shape : shapes) {
    if (std::ranges::count(hidden, shape.object.name) == 0 &&
        (found == nullptr || length(shape.bounds.size()) < length(found->bounds.size())) &&
        shape.moved(motions).is_hit(settings, projection.eye(), projection.ray_through(pixel)))
      found = &shape;
  }
  return found;
}

float ring_radius(const Site& site, const Projection& projection) {
  return std::clamp(static_cast<float>(site.radius / projection.pixel_length(site.place)), 0.02F * projection.size.y,
                    0.06F * projection.size.y);
}

const Site* site_under(std::span<const Site> sites, const Projection& projection, glm::vec2 pixel) {
  const auto gap = [&](const Site& site) {
    return projection.pixel_length(site.place) > 0
               ? glm::distance(projection.pixel(site.place), pixel) / ring_radius(site, projection)
               : HUGE_VALF;
  };
  const auto nearest = std::ranges::min_element(sites, {}, gap);
  return nearest != sites.end() && gap(*nearest) < 1.5F ? &*nearest : nullptr;
}

Handles::Handles(const ObjectShape& shape, const Settings& settings, const Projection& projection)
    : shape_(shape), settings_(settings), projection_(projection), size_key_(size_key_of(settings, shape.object)) {
  const Box& box = shape.bounds;
  // A file's origin may lie far from its mesh.
  own_centre_ = length(box.centre()) > length(box.size()) / 2 ? box.centre() : Double3{};
  centre_ = shape.pose.to_world(own_centre_);
  arm_ = kArm * projection.size.y * projection.pixel_length(centre_);
  if (!(arm_ > 0) || !shape.at) return;
  const glm::vec2 middle = projection.pixel(centre_);
  for (int axis = 0; axis < 3; ++axis) {
    const Double3 step = unit_step(axis).as<double>() * arm_;
    const Double3 along =
        (pose_of(settings, shape.object, *shape.at + step).translation - shape.pose.translation) * (1 / arm_);
    parent_axes_[axis] = along;
    const glm::vec2 tip = projection.pixel(centre_ + along * arm_);
    if (glm::distance(tip, middle) > kArm * projection.size.y / 5)
      grips_.push_back({Kind::Move, axis, along, {middle + (tip - middle) * 0.15F, tip}});
  }
  if (!size_key_.empty())
    grips_.push_back({Kind::Scale, 0, {}, {middle + glm::vec2(-0.8F, -0.8F) * (kArm * projection.size.y)}});
  if (settings.schema().has(shape.object.key("roll"))) add_rings();
}

// About the axes that roll, pitch and yaw turn it by.
void Handles::add_rings() {
  constexpr int kSides = 48;
  const double yaw = settings_.number(shape_.object.key("yaw")) * pi / 180;
  const std::array normals{shape_.pose.rotation * Double3{1, 0, 0},
                           parent_axes_[1] * std::cos(yaw) - parent_axes_[0] * std::sin(yaw), parent_axes_[2]};
  const Double3 forward = precise(projection_.camera.forward);
  for (int axis = 0; axis < 3; ++axis) {
    const Double3 normal = normals[axis];
    if (std::abs(dot(normal, forward)) < 0.15) continue;
    Double3 across = cross(normal, precise(projection_.camera.right));
    across = across * (0.7 * arm_ / length(across));
    Grip& ring = grips_.emplace_back(Grip{Kind::Turn, axis, normal});
    for (int k = 0; k <= kSides; ++k) {
      const double angle = 2 * pi * k / kSides;
      ring.line.push_back(
          projection_.pixel(centre_ + across * std::cos(angle) + cross(normal, across) * std::sin(angle)));
    }
  }
}

std::optional<std::size_t> Handles::grip_under(glm::vec2 pixel) const {
  // Arrows cross the rings, and come first.
  const auto found = std::ranges::find_if(
      grips_, [&](const Grip& grip) { return distance_to(grip.line, pixel) < kReach * projection_.size.y; });
  return found == grips_.end() ? std::nullopt : std::optional<std::size_t>(found - grips_.begin());
}

Changes Handles::turned(const Grip& grip, glm::vec2 from, glm::vec2 to, bool snaps) const {
  const auto in_plane = [&](glm::vec2 pixel) {
    const Double3 ray = projection_.ray_through(pixel);
    const Double3 offset = projection_.eye() - centre_;
    return offset - ray * (dot(offset, grip.direction) / dot(ray, grip.direction));
  };
  const double turn =
      std::atan2(dot(cross(in_plane(from), in_plane(to)), grip.direction), dot(in_plane(from), in_plane(to)));
  const std::string key = shape_.object.key(kAngleKeys[grip.axis]);
  const double step = snaps ? 5 : 0.1;
  const double angle = settings_.number(key) + (std::isfinite(turn) ? turn * 180 / pi : 0);
  return {{key, round_to_digits(std::remainder(std::round(angle / step) * step, 360), 6)}};
}

Changes Handles::dragged(std::size_t index, glm::vec2 from, glm::vec2 to, bool snaps) const {
  const Grip& grip = grips_[index];
  const glm::vec2 middle = projection_.pixel(centre_);
  Double3 at = shape_.at.value_or(Double3{});
  if (grip.kind == Kind::Move) {
    const glm::vec2 arm = grip.line.back() - middle;
    const double step = Axis::round_step(arm_ / (snaps ? 20 : 500));
    at[grip.axis] += arm_ * glm::dot(to - from, arm) / glm::dot(arm, arm);
    at[grip.axis] = round_to_digits(std::round(at[grip.axis] / step) * step, 12);
    return {{shape_.object.key("at"), at}};
  }
  Changes changes;
  if (grip.kind == Kind::Turn) {
    changes = turned(grip, from, to, snaps);
  } else {
    const double step = snaps ? 0.05 : 0.002;
    const double factor =
        std::max(std::round(glm::distance(to, middle) / glm::distance(from, middle) / step), 1.0) * step;
    Value size = settings_[size_key_];
    if (auto* sides = std::get_if<Double3>(&size)) {
      for (int axis = 0; axis < 3; ++axis) (*sides)[axis] = round_to_digits((*sides)[axis] * factor, 6);
    } else {
      size = round_to_digits(as_number(size) * factor, 6);
    }
    changes = {{size_key_, size}};
  }
  if (own_centre_ == Double3{}) return changes;
  // So that it stays under its handles.
  const ObjectShape after = changed(changes);
  const Double3 drift = centre_ - after.pose.to_world(after.bounds.centre());
  for (int axis = 0; axis < 3; ++axis) at[axis] = round_to_digits(at[axis] + dot(drift, parent_axes_[axis]), 10);
  changes.emplace_back(shape_.object.key("at"), at);
  return changes;
}

Changes Handles::undone(const Changes& changes) const {
  Changes before;
  for (const auto& [key, value] : changes)
    before.emplace_back(key, key == shape_.object.key("at") ? Value(shape_.at.value_or(Double3{})) : settings_[key]);
  return before;
}

ObjectShape Handles::changed(const Changes& changes) const {
  const auto magnitude = [](const Value& size) {
    return std::holds_alternative<Double3>(size) ? length(std::get<Double3>(size)) : as_number(size);
  };
  ObjectShape shape = shape_;
  Settings settings = settings_;
  for (const auto& [key, value] : changes) {
    if (key == size_key_) {
      const double factor = magnitude(value) / magnitude(settings_[key]);
      shape.bounds = {shape.bounds.low * factor, shape.bounds.high * factor};
    } else if (key == shape.object.key("at")) {
      shape.at = std::get<Double3>(value);
    } else {
      settings.set(key, value);
    }
  }
  shape.pose = pose_of(settings, shape.object, shape.at.value_or(Double3{}));
  return shape;
}

}  // namespace dynascope
