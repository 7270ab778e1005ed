// The pointer's picking of objects, and its drags of their handles.
#include "app/live/pointer.h"

namespace dynascope {

Projection Pointer::projection(const Frame& frame) const { return {controller_.view().settings, frame.bounds, size_}; }

bool Pointer::handles_objects(const Frame& frame) const {
  return callbacks_.on_handled && controller_.has_scene() && !controller_.follows() && frame.type != nullptr &&
         tool_.empty() && !can_paint() && frame.axes.empty();
}

const ObjectShape* Pointer::selected_shape() const {
  if (drag_) return &drag_->shape;
  for (const ObjectShape& shape : *controller_.status().shapes) {
    if (shape.object.name == controller_.selected &&
        std::ranges::count(controller_.view().hidden, shape.object.name) == 0)
      return &shape;
  }
  return nullptr;
}

std::optional<Handles> Pointer::handles(const Frame& frame) const {
  const ObjectShape* shape = handles_objects(frame) ? selected_shape() : nullptr;
  if (shape == nullptr || !shape->at) return std::nullopt;
  // They set its place at rest, but go with it as it travels.
  Projection following = projection(frame);
  following.transform.centre =
      following.transform.centre + shape->pose.translation - shape->moved(frame.motions).pose.translation;
  return Handles(*shape, *controller_.status().settings, following);
}

std::optional<std::size_t> Pointer::active_grip(const Handles& handles) const {
  if (drag_) {
    const Handles::Grip& held = drag_->handles.grips()[drag_->grip];
    const auto is_held = [&](const Handles::Grip& grip) { return grip.kind == held.kind && grip.axis == held.axis; };
    return std::ranges::find_if(handles.grips(), is_held) - handles.grips().begin();
  }
  return is_over_ && !is_dragging() ? handles.grip_under(position_) : std::nullopt;
}

bool Pointer::take_grip(bool snaps, const Frame& frame) {
  const std::optional<Handles> shown = handles(frame);
  const std::optional<std::size_t> grip = shown ? shown->grip_under(position_) : std::nullopt;
  if (!shown || !grip) return false;
  drag_ = {*shown, *grip, snaps, *selected_shape()};
  return true;
}

void Pointer::drag_grip() {
  if (!drag_ || !has_dragged_) return;
  const Changes changes = drag_->handles.dragged(drag_->grip, pressed_at_, position_, drag_->snaps);
  if (std::exchange(drag_->changes, changes) == changes) return;
  drag_->shape = drag_->handles.changed(changes);
  // What would rebuild the run waits for the end of the drag.
  const SessionStatus& status = controller_.status();
  const auto is_live = [&](const auto& change) {
    return status.settings->schema().has(change.first) &&
           status.settings->schema()[change.first].applies == Applies::Live &&
           !controller_.restarts_with(change.first, change.second);
  };
  if (!status.has_begun() || !std::ranges::all_of(changes, is_live)) return;
  for (const auto& [key, value] : changes) controller_.set(key, value);
}

void Pointer::release_grip() {
  const std::optional<Drag> ended = std::exchange(drag_, {});
  if (!ended || ended->changes == ended->handles.undone(ended->changes)) return;
  constexpr std::array kVerbs = {"Move ", "Turn ", "Scale "};
  callbacks_.on_handled(kVerbs[static_cast<int>(ended->handles.grips()[ended->grip].kind)] + ended->shape.object.name,
                        ended->handles.undone(ended->changes), ended->changes);
}

bool Pointer::pick(const Frame& frame) {
  if (!handles_objects(frame)) return false;
  const SessionStatus& status = controller_.status();
  if (const Site* site = site_under(status.sites, projection(frame), position_)) {
    callbacks_.on_site(*site);
    return true;
  }
  const ObjectShape* shape = shape_under(*status.shapes, *status.settings, frame.motions, controller_.view().hidden,
                                         projection(frame), position_);
  controller_.selected = shape != nullptr ? shape->object.name : "";
  return false;
}

}  // namespace dynascope
