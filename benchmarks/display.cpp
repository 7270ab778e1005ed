
#include <fmt/format.h>

#include "benchmarks/benchmark.h"
#include "benchmarks/screen.h"
#include "benchmarks/timing.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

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
