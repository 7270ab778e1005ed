#include "app/bench/display_bench.h"

#include "app/live/live_picture.h"

#include <fmt/format.h>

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
class Screen {
 public:
  Screen(Backend backend, const Scene& scene) : context_(backend), controller_(backend), picture_(controller_) {
    controller_.on_error = [](const std::string& message) { throw ResourceError(message); };
    controller_.open(scene);
  }

  [[nodiscard]] Controller& controller() { return controller_; }
  [[nodiscard]] const LivePicture& picture() const { return picture_; }

  // Returns the seconds that it took to finish.
  double show_frame() {
    constexpr std::chrono::nanoseconds kRefresh(1'000'000'000 / 60);
    const double seconds = seconds_taken([&] {
      controller_.poll();
      picture_.draw(buffer_, kFullHd);
      overlay_.begin(kFullHd, 1, 1.0F / 60);
      draw_annotations(picture_.renderer(), picture_.frame(), controller_.view(), picture_.rates());
      overlay_.end();
      glFinish();
    });
    next_ = std::max(next_ + kRefresh, Timer::now() - kRefresh);
    std::this_thread::sleep_until(next_);
    return seconds;
  }

 private:
  EglContext context_;
  Controller controller_;
  LivePicture picture_;
  Overlay overlay_;
  GlObject pixels_ = make_texture(GL_RGBA8, kFullHd);
  GlObject buffer_ = make_framebuffer({pixels_});
  Timer::time_point next_ = Timer::now();
};

std::vector<Measurement> live_run(Executor& executor, const Scene& scene, Index warm_up_steps) {
  double headless = 0;
  {
    Run run(executor, scene);
    headless = sustained_step_rate(run);
  }
  Screen screen(executor.backend(), scene);
  const SessionStatus& status = screen.controller().status();
  while (status.clock.step < warm_up_steps && !status.fault) screen.show_frame();

  const Executor& solver = screen.controller().session().executor();
  const std::size_t downloaded = solver.downloaded_bytes();
  std::vector<double> frame_rates;
  std::vector<double> step_rates;
  std::vector<double> draw_times;
  for (int window = 0; window < 5; ++window) {
    const Index frames = screen.picture().frames_shown();
    const Index step = screen.picture().frame().clock.step;
    const double seconds = seconds_taken([&] {
      for (int i = 0; i < 120; ++i) draw_times.push_back(screen.show_frame());
    });
    frame_rates.push_back(static_cast<double>(screen.picture().frames_shown() - frames) / seconds);
    step_rates.push_back(static_cast<double>(screen.picture().frame().clock.step - step) / seconds);
  }
  return {{"frames with new data", median(frame_rates), "frames/s"},
          {"solver rate", median(step_rates), "steps/s"},
          {"share of headless rate", 100 * median(step_rates) / headless, "%"},
          {"time to a finished frame", 1000 * median(draw_times), "ms"},
          {"data copied to the host", static_cast<double>(solver.downloaded_bytes() - downloaded), "bytes"}};
}

// The warm-up is long enough for the wake to reach the outlet, since empty space is quicker to draw.
std::vector<Measurement> live_tunnel(Executor& executor, bool fills_tunnel) {
  return live_run(executor, tunnel_scene(fills_tunnel), 4000);
}

// A box of grains, all of them drawn, while they fall.
std::vector<Measurement> live_grains(Executor& executor, Index count, const char* shape) {
  Scene scene = preset_with("granular/pour", {{"container", "box"},
                                              {"depth", 0.24},
                                              {"feed", "once"},
                                              {"fill", 0.25},
                                              {"count", count},
                                              {"grain.shape", shape}});
  scene.set("view.pace", "0");
  return live_run(executor, scene, 20);
}

// The camera circles 20 million triangles and their contours, at zooms that take them from specks to patches.
std::vector<Measurement> orbit_terrain(Executor& executor) {
  Scene scene = preset_with("geometry/terrain", {{"count", Index{10'000'000}}});
  scene.set("view.pace", "0");
  Screen screen(executor.backend(), scene);
  while (!screen.picture().frame().clock.is_finished && !screen.controller().status().fault) screen.show_frame();
  Settings& view = screen.controller().view().settings;
  std::vector<Measurement> rows;
  for (const int zoom : {1, 10, 100}) {
    view.set("zoom", 1.45 * zoom);
    std::vector<double> times(60);
    for (double& time : times) {
      orbit(view, {0.01F, 0});
      time = screen.show_frame();
    }
    rows.push_back({fmt::format("time to a frame, zoomed {} times", zoom), 1000 * median(times), "ms"});
  }
  return rows;
}

}  // namespace

std::vector<Benchmark> display_benchmarks() {
  return {{"tunnel-256-1080p", [](Executor& executor) { return live_tunnel(executor, false); }, true},
          {"tunnel-256-1080p-fog", [](Executor& executor) { return live_tunnel(executor, true); }, true},
          {"moving-1m-1080p", [](Executor& executor) { return live_run(executor, load_preset("geometry/moving"), 60); },
           true},
          {"triangles-20m-1080p", orbit_terrain, true},
          {"spheres-4m-1080p", [](Executor& executor) { return live_grains(executor, 4'000'000, "sphere"); }, true},
          {"polyhedra-1m-1080p", [](Executor& executor) { return live_grains(executor, 1'000'000, "dodecahedron"); },
           true}};
}

}  // namespace dynascope
