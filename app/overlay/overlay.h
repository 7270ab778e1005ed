// A Dear ImGui context that draws over the picture. Sizes are in device pixels.
#pragma once

#include "render/gl.h"

#include <array>
#include <cmath>

struct ImGuiContext;

namespace dynascope {

class Overlay {
 public:
  Overlay();
  ~Overlay();
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  // The height of its text.
  static float em_at(float scale) { return std::round(15 * scale); }
  // The size of the current one's picture, without the strip.
  static glm::vec2 stage();

  void make_current() const;
  // Between these two, ImGui's functions draw on this overlay; end() draws it into the bound framebuffer.
  // `strip` is as a Tile has it.
  void begin(glm::ivec2 size, int strip, float scale, float seconds);
  void end() const;
  // The same, if that holds only a part of the picture, from its top left corner. It may be called again for others.
  void end(glm::ivec2 origin, glm::ivec2 size) const;

  // Input, for the next frame. This is the only code that depends on ImGui's version (see overlay_input.cpp).
  void move_mouse(glm::vec2 position);
  void press_mouse(int button, bool down);
  void turn_wheel(float notches);
  // `key` is GLFW's code. It is down for one frame.
  void press_key(int key, bool control, bool shift);
  void type(unsigned character);
  [[nodiscard]] bool wants_mouse() const;
  [[nodiscard]] bool wants_keyboard() const;

 private:
  void set_scale(float scale);
  void feed_buttons();
  void feed_keys();

  ImGuiContext* context_;
  float scale_ = 0;
  glm::vec2 stage_{};
  std::array<bool, 3> held_{};
  std::array<bool, 3> pressed_{};  // since the last frame
  struct KeyPress {
    int key = -1;
    bool control = false;
    bool shift = false;
  } key_;
};

}  // namespace dynascope
