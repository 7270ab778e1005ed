// ImGui 1.86 has no event queue, so every version is given the state of the mouse and the keys once a frame.
#include "app/overlay/overlay.h"

#include <GLFW/glfw3.h>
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

void Overlay::press_key(int key, bool control, bool shift) {
  key_ = {key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key, control, shift};
}

void Overlay::type(unsigned character) { context_->IO.AddInputCharacter(character); }

bool Overlay::wants_keyboard() const {
  return context_->ActiveId != 0 && context_->InputTextState.ID == context_->ActiveId;
}

void Overlay::feed_keys() {
  constexpr std::array<std::pair<ImGuiKey, int>, 16> kEditingKeys = {{{ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
                                                                      {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
                                                                      {ImGuiKey_UpArrow, GLFW_KEY_UP},
                                                                      {ImGuiKey_DownArrow, GLFW_KEY_DOWN},
                                                                      {ImGuiKey_Home, GLFW_KEY_HOME},
                                                                      {ImGuiKey_End, GLFW_KEY_END},
                                                                      {ImGuiKey_Delete, GLFW_KEY_DELETE},
                                                                      {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
                                                                      {ImGuiKey_Enter, GLFW_KEY_ENTER},
                                                                      {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
                                                                      {ImGuiKey_A, GLFW_KEY_A},
                                                                      {ImGuiKey_C, GLFW_KEY_C},
                                                                      {ImGuiKey_V, GLFW_KEY_V},
                                                                      {ImGuiKey_X, GLFW_KEY_X},
                                                                      {ImGuiKey_Y, GLFW_KEY_Y},
                                                                      {ImGuiKey_Z, GLFW_KEY_Z}}};
  ImGuiIO& io = context_->IO;
  const KeyPress press = std::exchange(key_, {});
#if IMGUI_VERSION_NUM >= 18900
  // Or a key and its release would be spread over frames, behind the mouse's state.
  io.ConfigInputTrickleEventQueue = false;
  io.AddKeyEvent(ImGuiMod_Ctrl, press.control);
  io.AddKeyEvent(ImGuiMod_Shift, press.shift);
  for (const auto& [ours, theirs] : kEditingKeys) io.AddKeyEvent(ours, theirs == press.key);
#else
  for (const auto& [ours, theirs] : kEditingKeys) {
    io.KeyMap[ours] = theirs;
    io.KeysDown[theirs] = theirs == press.key;
  }
  io.KeyCtrl = press.control;
  io.KeyShift = press.shift;
#endif
}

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
