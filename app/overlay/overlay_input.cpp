// Written for ImGui 1.86, which has no event queue: it looks at the state of the mouse once a frame.
#include "app/overlay/overlay.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>

namespace dynascope {

void Overlay::move_mouse(glm::vec2 position) { context_->IO.MousePos = {position.x, position.y}; }

void Overlay::press_mouse(int button, bool down) {
  held_[button] = down;
  pressed_[button] = pressed_[button] || down;
}

void Overlay::turn_wheel(float notches) { context_->IO.MouseWheel += notches; }

// A click that is over before the next frame still counts for that frame.
void Overlay::feed_buttons() {
  for (std::size_t i = 0; i < held_.size(); ++i)
    context_->IO.MouseDown[i] = std::exchange(pressed_[i], false) || held_[i];
}

// ImGui's own flag is a frame old, which on a slow renderer would hand a slider's drag to the camera.
bool Overlay::wants_mouse() const {
  return context_->OpenPopupStack.Size > 0 || std::ranges::any_of(context_->Windows, [&](const ImGuiWindow* window) {
           return window->Active && !window->IsFallbackWindow && window->Rect().Contains(context_->IO.MousePos);
         });
}

}  // namespace dynascope
