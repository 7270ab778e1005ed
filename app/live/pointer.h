// What the mouse does in the picture, the same way in both windows: it moves the camera, paints, or picks from a map.
#pragma once

#include "render/frame.h"

#include "app/live/controller.h"
#include "render/camera.h"
#include "sim/core/registry.h"

namespace dynascope {

class Pointer {
 public:
  struct Callbacks {
    // Once a stroke has ended, with the whole of it.
    std::function<void(Index gesture, const Stroke&)> on_painted;
    // The parameters that a click on a map asks for.
    std::function<void(const Changes&)> on_picked;
  };

  // Where the pointer meets the plane that it works on.
  struct Spot {
    Double3 point;
    int normal;
  };

  Pointer(Controller& controller, Callbacks callbacks) : controller_(controller), callbacks_(std::move(callbacks)) {}

  // The left button orbits, or paints if the brush is on and Ctrl is not held. The others, or the left with Shift, pan.
  void press(int button, bool shift, bool control, const Frame& frame);
  void move(glm::vec2 position, glm::vec2 size, const Frame& frame);
  void release(const Frame& frame);
  void leave() { is_over_ = false; }
  static void turn_wheel(Settings& view, double notches) { zoom(view, std::pow(1.15, notches)); }

  [[nodiscard]] bool is_dragging() const { return mode_ != Mode::None; }
  // Whether it is over the picture, with the brush on or a map showing.
  [[nodiscard]] bool has_cursor(const Frame& frame) const { return is_over_ && (!frame.axes.empty() || can_paint()); }
  // The plane is that of a flat domain, or the first visible slice, or else the middle one that faces the camera best.
  [[nodiscard]] std::optional<Spot> spot(const Frame& frame) const;
  [[nodiscard]] double brush_radius(const Frame& frame) const;
  // Empty unless it is on a map.
  [[nodiscard]] Changes map_values(const Frame& frame) const;

 private:
  enum class Mode : std::uint8_t { None, Orbit, Pan, Paint, Pick };

  [[nodiscard]] bool can_paint() const;
  void extend_stroke(const Frame& frame);

  Controller& controller_;
  Callbacks callbacks_;
  Mode mode_ = Mode::None;
  bool is_over_ = false;
  glm::vec2 position_{};
  glm::vec2 pressed_at_{};
  glm::vec2 size_{1, 1};
  Index gesture_ = 0;
  Stroke stroke_;
};

}  // namespace dynascope
