#include <fmt/format.h>

#include <numbers>

#include "benchmarks/benchmark.h"
#include "benchmarks/large_inputs.h"
#include "benchmarks/screen.h"
#include "benchmarks/timing.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

struct LiveRates {
  std::vector<double> frames;
  std::vector<double> steps;
  std::vector<double> draw_times;
};

// Over five stretches of two seconds. Before each frame, `act` gets the share of its stretch that has passed.
LiveRates watch(Screen& screen, const std::function<void(float)>& act = {}) {
  constexpr int kFrames = 120;
  LiveRates rates;
  for (int stretch = 0; stretch < 5; ++stretch) {
    const Index frames = screen.picture().frames_shown();
    const Index step = screen.picture().frame().clock.step;
    const double seconds = seconds_taken([&] {
      for (int i = 0; i < kFrames; ++i) {
        if (act) act(static_cast<float>(i) / kFrames);
        rates.draw_times.push_back(screen.show_frame());
      }
    });
    rates.frames.push_back(static_cast<double>(screen.picture().frames_shown() - frames) / seconds);
    rates.steps.push_back(static_cast<double>(screen.picture().frame().clock.step - step) / seconds);
  }
  return rates;
}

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
  const LiveRates rates = watch(screen);
  return {{"frames with new data", median(rates.frames), "frames/s"},
          {"solver rate", median(rates.steps), "steps/s"},
          {"share of headless rate", 100 * median(rates.steps) / headless, "%"},
          {"time to a finished frame", 1000 * median(rates.draw_times), "ms"},
          {"data copied to the host", static_cast<double>(solver.downloaded_bytes() - downloaded), "bytes"}};
}

// The warm-up is long enough for the wake to reach the outlet, since empty space is quicker to draw.
std::vector<Measurement> live_tunnel(Executor& executor, bool fills_tunnel, const char* storage = "fp32") {
  Scene scene = tunnel_scene(fills_tunnel);
  scene.parameters.set("storage", storage);
  return live_run(executor, scene, 4000);
}

// What each part of a frame takes when it has the GPU to itself.
std::vector<Measurement> parts_of_a_frame(Executor& executor) {
  const Scene scene = tunnel_scene(false);
  const EglContext context(executor.backend());
  Run run(executor, scene);
  run.advance(4000);
  FrameSet set(choose_display_path(executor.backend()));
  set.capture(run, scene.view.layers);
  Renderer renderer;
  const auto draw = [&](const View& view) {
    renderer.draw(set.frame(), view, kFullHd, 0);
    glFinish();
  };
  const std::vector<std::pair<std::string, std::function<void()>>> parts = {
      {"a step", [&] { run.advance(1); }},
      {"the velocity", [&] { run.simulation().field("velocity"); }},
      {"the vorticity", [&] { run.simulation().field_or_length("vorticity"); }},
      {"the metrics", [&] { std::ignore = run.metrics(); }},
      {"mapping", [&] { set.map(); }},
      {"that again into a texture", [&] { set.fill(run, scene.view.layers); }},
      {"the same, once it is mapped", [&] { set.fill(run, scene.view.layers); }},
      {"unmapping", [&] { set.unmap(); }},
      {"drawing a new state", [&] { draw(scene.view); }},
      {"drawing it again", [&] { draw(scene.view); }}};
  std::vector<std::vector<double>> seconds(parts.size());
  for (std::size_t i = 0; i < 41 * parts.size(); ++i) {
    seconds[i % parts.size()].push_back(seconds_taken([&] {
      parts[i % parts.size()].second();
      executor.wait();
    }));
  }
  std::vector<Measurement> rows(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) rows[i] = {parts[i].first, 1000 * median(seconds[i]), "ms"};
  return rows;
}

// The pointer takes the body by its arrow along y, and moves it to and fro in every frame.
std::vector<Measurement> drag_body(Executor& executor) {
  Scene scene = tunnel_scene(false);
  scene.input = {"ball.stl", "", std::make_shared<const std::string>(as_binary_stl(rippled_ball(1'000'000)))};
  Screen screen(executor.backend(), scene);
  Controller& controller = screen.controller();
  while (controller.status().clock.step < 2000 && !controller.status().fault) screen.show_frame();
  const auto frame = [&]() -> const Frame& { return screen.picture().frame(); };
  Pointer& pointer = screen.pointer();
  controller.selected = "body";
  const std::optional<Handles> handles = pointer.handles(frame());
  if (!handles) throw ResourceError("the body has no handles");
  const std::vector<glm::vec2>& arrow = std::ranges::find(handles->grips(), 1, &Handles::Grip::axis)->line;
  pointer.move(arrow[1], screen.stage(), frame());
  pointer.press(0, false, true, frame());
  const LiveRates rates = watch(screen, [&](float share) {
    const float swing = std::sin(2 * std::numbers::pi_v<float> * share);
    pointer.move(arrow[1] + (arrow[1] - arrow[0]) * swing, screen.stage(), frame());
  });
  return {{"frames with new data", median(rates.frames), "frames/s"},
          {"moves recorded, of 600", static_cast<double>(controller.status().scene->edits.size()), ""},
          {"solver rate", median(rates.steps), "steps/s"},
          {"time to a finished frame", 1000 * median(rates.draw_times), "ms"},
          {"the same, at worst", 1000 * std::ranges::max(rates.draw_times), "ms"}};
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
  return {
      {"tunnel-256-1080p", [](Executor& executor) { return live_tunnel(executor, false); }, true},
      {"tunnel-256-1080p-fog", [](Executor& executor) { return live_tunnel(executor, true); }, true},
      {"tunnel-256-1080p-moments", [](Executor& executor) { return live_tunnel(executor, false, "moments32"); }, true},
      {"tunnel-256-1080p-parts", parts_of_a_frame, true},
      {"drag-1m-1080p", drag_body, true},
      {"moving-1m-1080p", [](Executor& executor) { return live_run(executor, load_preset("geometry/moving"), 60); },
       true},
      {"triangles-20m-1080p", orbit_terrain, true},
      {"spheres-4m-1080p", [](Executor& executor) { return live_grains(executor, 4'000'000, "sphere"); }, true},
      {"polyhedra-1m-1080p", [](Executor& executor) { return live_grains(executor, 1'000'000, "dodecahedron"); },
       true}};
}

}  // namespace dynascope
