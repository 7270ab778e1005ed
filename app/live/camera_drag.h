// Turns mouse movement into camera moves, the same way in both windows.
#pragma once

#include "render/camera.h"

namespace dynascope {

class CameraDrag {
 public:
  // The left button orbits. The others, or the left with Shift, pan.
  void press(int button, bool shift) { mode_ = button == 0 && !shift ? Mode::Orbit : Mode::Pan; }
  void release() { mode_ = Mode::None; }
  [[nodiscard]] bool is_active() const { return mode_ != Mode::None; }

  void move(glm::vec2 position, glm::vec2 size, Settings& view, const Box& domain) {
    const glm::vec2 drag = (position - last_) / size.y;
    last_ = position;
    if (mode_ == Mode::Orbit) orbit(view, drag);
    if (mode_ == Mode::Pan) pan(view, domain, size.x / size.y, drag);
  }

  static void turn_wheel(Settings& view, double notches) { zoom(view, std::pow(1.15, notches)); }

 private:
  enum class Mode : std::uint8_t { None, Orbit, Pan };
  Mode mode_ = Mode::None;
  glm::vec2 last_{};
};

}  // namespace dynascope
