#include "app/live/pointer.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "app/live/new_probe.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// A press that moves no further than this, in pixels, is a click.
constexpr float kClickSlop = 5;

// The axis that it is perpendicular to, and its place as a fraction of the domain.
std::pair<int, double> working_plane(const Frame& frame, const View& view, const Camera& camera, bool is_in_plan) {
  if (frame.bounds.size().z == 0 || is_in_plan) return {2, 0.5};
  for (const Layer& layer : view.layers) {
    if (layer.type == "slice" && layer.settings.flag("visible"))
      return {layer.settings.word("axis")[0] - 'x', layer.settings.number("position")};
  }
  int facing = 2;
  for (int axis = 0; axis < 2; ++axis)
    facing = std::abs(camera.forward[axis]) > std::abs(camera.forward[facing]) ? axis : facing;
  return {facing, 0.5};
}

}  // namespace

bool Pointer::can_paint() const {
  const Settings& brush = controller_.view().brush;
  return controller_.has_scene() && !controller_.follows() && tool_.empty() && brush.schema().has("on") &&
         brush.flag("on");
}

// Scenes store these, so they keep no more digits than it takes to be finer than any pixel.
Double3 Pointer::rounded(glm::vec3 on_stage, const Frame& frame) const {
  const DomainTransform transform(frame.bounds);
  Double3 point = transform.centre + Double3{on_stage.x, on_stage.y, on_stage.z} * (1 / transform.scale);
  const double finest = 1e-5 / (transform.scale * controller_.view().settings.number("zoom"));
  for (int axis = 0; axis < 3; ++axis) {
    const double digits = std::clamp(std::log10(std::abs(point[axis]) / finest) + 1, 1.0, 17.0);
    point[axis] = round_to_digits(point[axis], static_cast<int>(digits));
  }
  return point;
}

std::optional<Pointer::Spot> Pointer::spot(const Frame& frame) const {
  if (frame.type == nullptr) return std::nullopt;
  const DomainTransform transform(frame.bounds);
  const Camera camera(controller_.view().settings, frame.bounds, size_.x / size_.y);
  const auto is_in_plan = controller_.has_scene() ? controller_.status().scene->type->brush.is_in_plan : nullptr;
  const auto [normal, place] = working_plane(frame, controller_.view(), camera,
                                             is_in_plan != nullptr && is_in_plan(*controller_.status().settings));
  const glm::vec3 ray = camera.ray_through(position_ / size_);
  const float depth = (static_cast<float>(place - 0.5) * transform.size[normal] - camera.eye[normal]) / ray[normal];
  const glm::vec3 p = camera.eye + depth * ray;
  if (!(depth > 0 && glm::length(p) < 10)) return std::nullopt;
  Spot found{rounded(p, frame), normal};
  found.point[normal] = frame.bounds.low[normal] + place * frame.bounds.size()[normal];
  return found;
}

double Pointer::brush_radius(const Frame& frame) const {
  const double given = controller_.view().brush.number("radius");
  return given > 0 ? given : 1 / (40 * DomainTransform(frame.bounds).scale);
}

Changes Pointer::map_values(const Frame& frame) const {
  const std::optional<Spot> found = spot(frame);
  Changes values;
  for (const ParameterAxis& scale : frame.axes) {
    if (!found) return {};
    const double along = (found->point - frame.bounds.low)[scale.axis] / frame.bounds.size()[scale.axis];
    if (along < 0 || along > 1) return {};
    const Parameter slider{
        .initial = 0.0, .low = std::min(scale.from, scale.to), .high = std::max(scale.from, scale.to)};
    values.emplace_back(scale.key, slider.slider_number(scale.from < scale.to ? along : 1 - along));
  }
  return values;
}

void Pointer::extend_stroke(const Frame& frame) {
  const std::optional<Spot> found = spot(frame);
  if (!found || !can_paint() || (!stroke_.points.empty() && stroke_.points.back() == found->point)) return;
  Stroke piece{stroke_.target, stroke_.value, stroke_.radius, {found->point}};
  if (!stroke_.points.empty()) piece.points.insert(piece.points.begin(), stroke_.points.back());
  stroke_.points.push_back(found->point);
  controller_.paint(gesture_, piece);
}

void Pointer::press(int button, bool shift, bool control, const Frame& frame) {
  if (mode_ == Mode::Paint || mode_ == Mode::Handle) return;
  pressed_at_ = position_;
  has_dragged_ = false;
  mode_ = button == 0 && !shift ? Mode::Orbit : Mode::Pan;
  if (mode_ == Mode::Orbit && take_grip(!control, frame)) mode_ = Mode::Handle;
  if (mode_ != Mode::Orbit || control) return;
  if (!tool_.empty()) {
    mode_ = Mode::Place;
    begin_probe(frame);
  } else if (!frame.axes.empty() && !controller_.follows()) {
    mode_ = Mode::Pick;
  } else if (can_paint() && frame.type != nullptr) {
    const Settings& brush = controller_.view().brush;
    mode_ = Mode::Paint;
    gesture_ = controller_.new_gesture();
    stroke_ = {brush.word("paints"), brush.schema().has("value") ? brush.number("value") : 0, brush_radius(frame)};
    extend_stroke(frame);
  }
}

void Pointer::move(glm::vec2 position, glm::vec2 size, const Frame& frame) {
  const glm::vec2 drag = (position - std::exchange(position_, position)) / size.y;
  size_ = size;
  is_over_ = true;
  Settings& view = controller_.view().settings;
  if (drag != glm::vec2(0) && !is_pinned_) {
    inspector_.stop();
    moved_ = std::chrono::steady_clock::now();
  }
  has_dragged_ = has_dragged_ || glm::distance(position, pressed_at_) > kClickSlop;
  if (mode_ == Mode::Pick && has_dragged_) mode_ = Mode::Pan;
  if (const std::optional<Spot> found = in_hand_ ? spot(frame) : std::nullopt)
    in_hand_->settings.set("to", found->point);
  if (mode_ == Mode::Orbit && has_dragged_) orbit(view, drag);
  if (mode_ == Mode::Pan) pan(view, frame.bounds, size.x / size.y, drag);
  if (mode_ == Mode::Paint) extend_stroke(frame);
  if (mode_ == Mode::Handle) drag_grip();
}

void Pointer::release(const Frame& frame) {
  const Mode ended = std::exchange(mode_, Mode::None);
  if (ended == Mode::Paint && !stroke_.points.empty()) callbacks_.on_painted(gesture_, stroke_);
  if (ended == Mode::Place) end_probe(frame);
  if (ended == Mode::Handle) release_grip();
  if ((ended == Mode::Orbit || ended == Mode::Handle) && !has_dragged_ && !pick(frame)) inspect(frame, true);
  Changes picked = ended == Mode::Pick ? map_values(frame) : Changes{};
  const auto is_current = [&](const auto& change) { return controller_.status().settings->schema().has(change.first); };
  if (picked.empty() || !std::ranges::all_of(picked, is_current)) return;
  picked.emplace_back(frame.type->map_key, false);
  callbacks_.on_picked(picked);
}

}  // namespace dynascope
