#include "app/bench/display_bench.h"

#include "app/live/live_picture.h"

#include <thread>

#include "app/overlay/annotations.h"
#include "app/overlay/overlay.h"
#include "kernels/core/error.h"
#include "render/egl_context.h"
#include "sim/core/registry.h"
#include "sim/core/timing.h"

namespace dynascope {
namespace {

using Timer = std::chrono::steady_clock;

constexpr glm::ivec2 kFullHd{1920, 1080};

// With `fills_tunnel`, the volume is a thin fog of speed: no ray skips a cell or ends early.
Scene tunnel_scene(bool fills_tunnel) {
  Scene scene = preset_with("fluid/wind-tunnel", {{"size", Double3{2, 2, 2}}, {"resolution", Index{256}}});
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
std::vector<Measurement> live_tunnel(Executor& executor, const Scene& scene) {
  double headless = 0;
  {
    Run run(executor, scene);
    headless = sustained_step_rate(run);
  }
  const EglContext context(executor.backend());
  Controller controller(executor.backend());
  controller.on_error = [](const std::string& message) { throw ResourceError(message); };
  LivePicture picture(controller);
  Overlay overlay;
  const GlObject screen = make_texture(GL_RGBA8, kFullHd);
  const GlObject screen_buffer = make_framebuffer({screen});
  controller.open(scene);

  constexpr std::chrono::nanoseconds kRefresh(1'000'000'000 / 60);
  Timer::time_point next = Timer::now();
  std::vector<double> draw_times;
  const auto show_frames = [&](int count) {
    for (int i = 0; i < count; ++i) {
      draw_times.push_back(seconds_taken([&] {
        controller.poll();
        picture.draw(screen_buffer, kFullHd);
        overlay.begin(kFullHd, 1, 1.0F / 60);
        draw_annotations(picture.renderer(), picture.frame(), controller.view(), picture.rates());
        overlay.end();
        glFinish();
      }));
      next = std::max(next + kRefresh, Timer::now() - kRefresh);
      std::this_thread::sleep_until(next);
    }
  };
  // Long enough for the wake to reach the outlet, since empty space is quicker to draw.
  while (controller.status().clock.step < 4000 && !controller.status().fault) show_frames(10);

  const Executor& solver = controller.session().executor();
  const std::size_t downloaded = solver.downloaded_bytes();
  std::vector<double> frame_rates;
  std::vector<double> step_rates;
  draw_times.clear();
  for (int window = 0; window < 5; ++window) {
    const Index frames = picture.frames_shown();
    const Index step = picture.frame().clock.step;
    const double seconds = seconds_taken([&] { show_frames(120); });
    frame_rates.push_back(static_cast<double>(picture.frames_shown() - frames) / seconds);
    step_rates.push_back(static_cast<double>(picture.frame().clock.step - step) / seconds);
  }
  return {{"frames with new data", median(frame_rates), "frames/s"},
          {"solver rate", median(step_rates), "steps/s"},
          {"share of headless rate", 100 * median(step_rates) / headless, "%"},
          {"time to a finished frame", 1000 * median(draw_times), "ms"},
          {"field data copied to the host", static_cast<double>(solver.downloaded_bytes() - downloaded), "bytes"}};
}

}  // namespace

std::vector<Benchmark> display_benchmarks() {
  return {{"tunnel-256-1080p", [](Executor& executor) { return live_tunnel(executor, tunnel_scene(false)); }, true},
          {"tunnel-256-1080p-fog", [](Executor& executor) { return live_tunnel(executor, tunnel_scene(true)); }, true}};
}

}  // namespace dynascope
