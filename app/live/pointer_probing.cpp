// The pointer's readings, and the probes that it places.
#include "app/live/new_probe.h"
#include "app/live/pointer.h"
#include "kernels/core/error.h"

namespace dynascope {

using namespace std::chrono_literals;

std::optional<Double3> Pointer::point_under(const Frame& frame) const {
  if (frame.type == nullptr) return std::nullopt;
  const Box& domain = frame.bounds;
  const Camera camera(controller_.view().settings, domain, size_.x / size_.y);
  if (const std::optional<float> depth = depth_at_(position_ / size_)) {
    const Double3 point = rounded(camera.eye + *depth * camera.ray_through(position_ / size_), frame);
    return lower_corner(upper_corner(point, domain.low), domain.high);
  }
  const std::optional<Spot> found = spot(frame);
  if (!found || lower_corner(upper_corner(found->point, domain.low), domain.high) != found->point) return std::nullopt;
  return found->point;
}

double Pointer::reach(const Frame& frame) const {
  constexpr float kShareOfHeight = 0.012F;
  const Camera camera(controller_.view().settings, frame.bounds, size_.x / size_.y);
  return kShareOfHeight * 2 * camera.slope.y * camera.distance / DomainTransform(frame.bounds).scale;
}

void Pointer::inspect(const Frame& frame, bool pins) {
  moved_.reset();
  const std::optional<Double3> point = point_under(frame);
  is_pinned_ = pins && point;
  point ? inspector_.look_at(*point, reach(frame), pins) : inspector_.stop();
}

bool Pointer::poll(const Frame& frame) {
  constexpr auto kRest = 200ms;
  if (moved_ && std::chrono::steady_clock::now() - *moved_ > kRest && is_over_ && !is_dragging() && frame.axes.empty())
    inspect(frame, false);
  const bool has_changed = inspector_.poll();
  if (has_changed && !reading()) is_pinned_ = false;
  return has_changed;
}

void Pointer::leave() {
  is_over_ = false;
  if (!is_pinned_) inspector_.stop();
}

void Pointer::take_tool(const std::string& type) {
  tool_ = type;
  in_hand_.reset();
  is_pinned_ = false;
  inspector_.stop();
}

void Pointer::drop_probe(const Frame& frame) {
  const std::optional<Double3> point = point_under(frame);
  if (!point) return;
  take_tool("");
  inspector_.read(*point, reach(frame), [this, bare = Frame{frame.type, 0, frame.bounds}](const PickResult& reading) {
    if (bare.type != controller_.status().scene->type) return;
    if (const std::optional<Probe> probe = new_probe(bare, controller_.view(), reading)) callbacks_.on_probe(*probe);
  });
}

void Pointer::begin_probe(const Frame& frame) {
  const std::optional<Spot> found = spot(frame);
  if (tool_ == "point" || !found) return;
  try {
    in_hand_ = new_probe(frame, controller_.view(), tool_);
    for (const char* end : {"from", "to"}) in_hand_->settings.set(end, found->point);
  } catch (const InputError& error) {
    take_tool("");
    controller_.on_error(error.what());
  }
}

void Pointer::end_probe(const Frame& frame) {
  if (tool_ == "point") return drop_probe(frame);
  std::optional<Probe> probe = std::exchange(in_hand_, {});
  const std::optional<Spot> found = spot(frame);
  if (!probe || !found || !has_dragged_) return;
  // A box goes right through the domain.
  for (const auto& [end, face] : {std::pair("from", frame.bounds.low), std::pair("to", frame.bounds.high)}) {
    Double3 corner = probe->settings.vector(end);
    if (tool_ == "box") corner[found->normal] = face[found->normal];
    probe->settings.set(end, corner);
  }
  take_tool("");
  callbacks_.on_probe(*probe);
}

}  // namespace dynascope
