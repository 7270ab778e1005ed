// What the mouse does in the picture, the same way in both windows: it moves the camera, reads values, places probes,
// paints, picks from a map, or handles objects.
#pragma once

#include "render/frame.h"

#include "app/live/controller.h"
#include "app/live/handles.h"
#include "app/live/inspector.h"
#include "render/camera.h"
#include "sim/scene/registry.h"

namespace dynascope {

class Pointer {
 public:
  struct Callbacks {
    // Once a stroke has ended, with the whole of it.
    std::function<void(Index gesture, const Stroke&)> on_painted;
    // The parameters that a click on a map asks for.
    std::function<void(const Changes&)> on_picked;
    std::function<void(const Probe&)> on_probe;
    // Without these two, it leaves objects alone. The first follows a drag of a handle, which may have set the values.
    std::function<void(const std::string& description, const Changes& before, const Changes& after)> on_handled;
    std::function<void(const Site&)> on_site;
  };

  // Where the pointer meets the plane that it works on.
  struct Spot {
    Double3 point;
    int normal;
  };

  // As Renderer::depth_at, for the picture on screen.
  using DepthAt = std::function<std::optional<float>(glm::vec2 place)>;

  Pointer(Controller& controller, Callbacks callbacks, DepthAt depth_at)
      : controller_(controller),
        callbacks_(std::move(callbacks)),
        depth_at_(std::move(depth_at)),
        inspector_(controller) {}

  // The left button orbits, or paints if the brush is on and Ctrl is not held. The others, or the left with Shift, pan.
  void press(int button, bool shift, bool control, const Frame& frame);
  void move(glm::vec2 position, glm::vec2 size, const Frame& frame);
  void release(const Frame& frame);
  void leave();
  // Call once a frame. Returns whether there is something new to draw.
  bool poll(const Frame& frame);
  // The next click or drag places a probe of this type: point, line or box. With none, it lets go of a pinned reading
  // too.
  void take_tool(const std::string& type);
  [[nodiscard]] const std::string& tool() const { return tool_; }
  // A point probe, or one that follows the grain or vessel there.
  void drop_probe(const Frame& frame);
  [[nodiscard]] const std::optional<Probe>& probe_in_hand() const { return in_hand_; }
  // Of where it rests, or was clicked.
  [[nodiscard]] const std::optional<PickResult>& reading() const { return inspector_.reading(); }
  static void turn_wheel(Settings& view, double notches) { zoom(view, std::pow(1.15, notches)); }

  [[nodiscard]] bool is_dragging() const { return mode_ != Mode::None; }
  // Whether it is over the picture, with the brush on or a map showing.
  [[nodiscard]] bool has_cursor(const Frame& frame) const { return is_over_ && (!frame.axes.empty() || can_paint()); }
  // The plane is that of a flat domain, or the first visible slice, or else the middle one that faces the camera best.
  [[nodiscard]] std::optional<Spot> spot(const Frame& frame) const;
  [[nodiscard]] double brush_radius(const Frame& frame) const;
  // Empty unless it is on a map.
  [[nodiscard]] Changes map_values(const Frame& frame) const;

  // Whether a click selects, and the selected object has handles.
  [[nodiscard]] bool handles_objects(const Frame& frame) const;
  // Where a drag has it so far. Null if there is none.
  [[nodiscard]] const ObjectShape* selected_shape() const;
  [[nodiscard]] std::optional<Handles> handles(const Frame& frame) const;
  // The one that it is over, or drags.
  [[nodiscard]] std::optional<std::size_t> active_grip(const Handles& handles) const;
  // Of the picture, in pixels.
  void resize(glm::vec2 size) { size_ = size; }

 private:
  enum class Mode : std::uint8_t { None, Orbit, Pan, Paint, Pick, Place, Handle };
  struct Drag {
    Handles handles;  // as they were at its start
    std::size_t grip;
    bool snaps;
    ObjectShape shape;
    Changes changes;
  };

  [[nodiscard]] Projection projection(const Frame& frame) const;
  bool take_grip(bool snaps, const Frame& frame);
  void drag_grip();
  void release_grip();
  // Returns whether that was of a site.
  bool pick(const Frame& frame);

  [[nodiscard]] bool can_paint() const;
  void extend_stroke(const Frame& frame);
  [[nodiscard]] Double3 rounded(glm::vec3 on_stage, const Frame& frame) const;
  // On the nearest solid thing or, failing that, on the working plane within the domain.
  [[nodiscard]] std::optional<Double3> point_under(const Frame& frame) const;
  [[nodiscard]] double reach(const Frame& frame) const;
  void inspect(const Frame& frame, bool pins);
  void begin_probe(const Frame& frame);
  void end_probe(const Frame& frame);

  Controller& controller_;
  Callbacks callbacks_;
  DepthAt depth_at_;
  Inspector inspector_;
  bool is_pinned_ = false;
  std::optional<std::chrono::steady_clock::time_point> moved_;  // until it has rested
  bool has_dragged_ = false;
  std::string tool_;
  std::optional<Probe> in_hand_;
  Mode mode_ = Mode::None;
  bool is_over_ = false;
  glm::vec2 position_{};
  glm::vec2 pressed_at_{};
  glm::vec2 size_{1, 1};
  Index gesture_ = 0;
  Stroke stroke_;
  std::optional<Drag> drag_;
};

}  // namespace dynascope
