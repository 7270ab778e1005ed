// A window without a display, and the scene that it is most often timed on.
#pragma once

#include "app/live/live_picture.h"

#include <thread>

#include "app/overlay/annotations.h"
#include "app/overlay/object_marks.h"
#include "app/overlay/overlay.h"
#include "benchmarks/timing.h"
#include "kernels/core/error.h"
#include "render/egl_context.h"
#include "sim/scene/registry.h"

namespace dynascope {

using Timer = std::chrono::steady_clock;

constexpr glm::ivec2 kFullHd{1920, 1080};

// With `fills_tunnel`, the volume is a thin fog of speed: no ray skips a cell or ends early.
inline Scene tunnel_scene(bool fills_tunnel) {
  Scene scene =
      preset_with("fluid/wind-tunnel", {{"size", Double3{2, 2, 2}}, {"resolution", Index{256}}, {"storage", "fp32"}});
  scene.set("view.pace", "0");
  for (Layer& layer : scene.view.layers) layer.settings.set("visible", layer.type == "volume" || layer.type == "mesh");
  scene.set("view.zoom", "1.3");
  if (fills_tunnel) {
    scene.set("layers.wake.source", "velocity");
    scene.set("layers.wake.threshold", "0");
    scene.set("layers.wake.opacity", "1");
  }
  return scene;
}

// What a window does, at a display's 60 Hz, into a framebuffer of its own. Each frame is waited for.
class Screen {
 public:
  Screen(Backend backend, const Scene& scene) : context_(backend), controller_(backend), picture_(controller_) {
    controller_.on_error = [](const std::string& message) { throw ResourceError(message); };
    controller_.open(scene);
  }

  [[nodiscard]] Controller& controller() { return controller_; }
  [[nodiscard]] const LivePicture& picture() const { return picture_; }

  [[nodiscard]] Pointer& pointer() { return pointer_; }
  [[nodiscard]] glm::vec2 stage() const { return size_ - glm::ivec2(0, picture_.strip()); }

  // Up to full HD.
  void resize(glm::ivec2 size) { size_ = size; }
  [[nodiscard]] Timer::time_point finished() const { return finished_; }

  // Returns the seconds that it took to finish. `then` is called before the wait for the next.
  double show_frame(const std::function<void()>& then = {}) {
    constexpr std::chrono::nanoseconds kRefresh(1'000'000'000 / 60);
    const double seconds = seconds_taken([&] {
      controller_.poll();
      picture_.draw(buffer_, size_);
      overlay_.begin(size_, picture_.strip(), 1, 1.0F / 60);
      pointer_.resize(stage());
      draw_object_marks(pointer_, picture_.frame(), controller_.status(), controller_.view());
      draw_annotations(picture_.renderer(), picture_.frame(), controller_.view(), controller_.status().metrics,
                       picture_.rates());
      overlay_.end();
      glFinish();
    });
    finished_ = Timer::now();
    if (then) then();
    next_ = std::max(next_ + kRefresh, Timer::now() - kRefresh);
    std::this_thread::sleep_until(next_);
    return seconds;
  }

 private:
  EglContext context_;
  Controller controller_;
  LivePicture picture_;
  Overlay overlay_;
  Pointer pointer_{controller_, {.on_handled = [](const std::string&, const Changes&, const Changes&) {}}, {}};
  GlObject pixels_ = make_texture(GL_RGBA8, kFullHd);
  GlObject buffer_ = make_framebuffer({pixels_});
  glm::ivec2 size_ = kFullHd;
  Timer::time_point finished_;
  Timer::time_point next_ = Timer::now();
};

}  // namespace dynascope
