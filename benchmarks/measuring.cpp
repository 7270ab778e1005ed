
#include "benchmarks/screen.h"

#include <fmt/format.h>

#include <QImage>
#include <QPainter>

#include "app/charts/chart_files.h"
#include "app/charts/chart_painter.h"
#include "app/overlay/film.h"
#include "benchmarks/benchmark.h"
#include "benchmarks/scratch_folder.h"
#include "sim/results/results_writer.h"

namespace dynascope {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

// Along the wake. Of eight mixed ones, two are lines and two boxes.
std::vector<Probe> eight_probes(const Scene& scene, const Box& domain, const char* source, bool are_mixed) {
  std::vector<Probe> probes;
  for (int i = 0; i < 8; ++i) {
    const char* type = !are_mixed || i < 4 ? "point" : i < 6 ? "line" : "box";
    Settings& settings = probes.emplace_back(make_probe(*scene.type, fmt::format("wake{}", i), type)).settings;
    const Double3 at = domain.centre() + Double3{domain.size().x * (i - 2) / 16, 0, 0};
    settings.set("source", source);
    settings.set(settings.schema().has("at") ? "at" : "from", at);
    if (settings.schema().has("to")) settings.set("to", at + domain.size() * 0.1);
  }
  return probes;
}

// As in the window: the session's own thread, and every plot painted ten times a second.
double rate_with_plots(Controller& controller) {
  QImage canvas(400, 200, QImage::Format_RGB32);
  const auto mark = [&] {
    std::pair<Index, Timer::time_point> now;
    controller.session().with_run([&](Run& run) { now = {run.clock().step, Timer::now()}; }).get();
    return now;
  };
  controller.finish();
  const auto [first, start] = mark();
  for (int tenth = 1; tenth <= 15; ++tenth) {
    controller.poll();
    QPainter painter(&canvas);
    for (const Chart& chart :
         charts_of(*controller.status().scene->type, controller.view(), {controller.status().results}, {}))
      paint_chart(painter, canvas.rect(), chart, {});
    std::this_thread::sleep_until(start + tenth * 100ms);
  }
  const auto [last, end] = mark();
  return static_cast<double>(last - first) / Seconds(end - start).count();
}

std::vector<Measurement> probe_cost(Executor& executor, Scene scene, const char* source) {
  const HeadlessPainting painting;
  scene.set("view.pace", "0");
  scene.view.plotted.clear();
  Controller controller(executor.backend());
  controller.on_error = [](const std::string& message) { throw ResourceError(message); };
  controller.open(scene);
  Box domain;
  controller.track(controller.session().with_run([&](Run& run) { domain = run.simulation().bounds(); }));
  rate_with_plots(controller);
  std::array<std::vector<double>, 3> rates;
  for (int round = 0; round < 5; ++round) {
    for (int kind = 0; kind < 3; ++kind) {
      controller.view().probes = kind == 0 ? std::vector<Probe>() : eight_probes(scene, domain, source, kind == 2);
      rates[kind].push_back(rate_with_plots(controller));
    }
  }
  return {{"solver rate alone", median(rates[0]), "steps/s"},
          {"cost of 8 points and their plots", 100 * (1 - median(rates[1]) / median(rates[0])), "%"},
          {"cost of 4 points, 2 lines and 2 boxes", 100 * (1 - median(rates[2]) / median(rates[0])), "%"}};
}

// Every field and a frame, as often as the disk takes them with a quarter to spare.
std::vector<Measurement> export_cost(Executor& executor) {
  constexpr int kExports = 6;
  const Scene scene = tunnel_scene(false);
  Run run(executor, scene);
  run.advance(4000);
  const ScratchFolder folder;
  ProbeSampler none(executor, 0);
  Film film(executor.backend(), kFullHd, folder.path, "", 30);
  const auto write = [&](ResultsWriter& writer) {
    writer.add(run);
    film.add(run, none, 1, [&](Index) { return scene.view; });
  };
  ResultsWriter with_stream(executor.backend(), folder.path, 0);
  ResultsWriter without(executor.backend(), folder.path, 0, ResultsWriter::Transfer::SolversStream);
  std::vector<double> alone(3);
  for (double& seconds : alone) {
    run.advance(2);
    seconds = seconds_taken([&] {
      write(with_stream);
      with_stream.finish();
    });
  }
  film.finish(false);
  const double bytes = folder.bytes() / 3;
  const Index steps = run.whole_strides(std::llround(1.25 * median(alone) * sustained_step_rate(run, 3)));
  const auto time_with = [&](ResultsWriter* writer) {
    const double seconds = seconds_taken([&] {
      for (int i = 0; i < kExports; ++i) {
        if (writer != nullptr) write(*writer);
        run.advance(steps);
        executor.wait();
      }
      if (writer != nullptr) writer->finish();
      film.finish(false);
    });
    return seconds;
  };
  const double bare = time_with(nullptr);
  const double overlapped = time_with(&with_stream);
  const double in_line = time_with(&without);
  return {{"steps between exports", static_cast<double>(steps), "steps"},
          {"written", kExports * bytes / overlapped / 1e6, "MB/s"},
          {"time with no export", bare, "s"},
          {"time with the second stream", overlapped, "s"},
          {"time without it", in_line, "s"},
          {"cost with the second stream", 100 * (overlapped / bare - 1), "%"},
          {"cost without it", 100 * (in_line / bare - 1), "%"}};
}

// A move comes just after a frame has been drawn, so it waits longest, and counts until a frame that shows it is
// finished.
std::vector<Measurement> latency(Executor& executor) {
  Screen screen(executor.backend(), tunnel_scene(false));
  Controller& controller = screen.controller();
  const SessionStatus& status = controller.status();
  while (status.clock.step < 4000 && !status.fault) screen.show_frame();
  std::vector<double> camera;
  std::vector<double> slider;
  const double speed = status.settings->number("speed");
  for (int trial = 0; trial < 40; ++trial) {
    Timer::time_point start;
    const auto after_a_frame = [&](const std::function<void()>& move) {
      screen.show_frame([&] {
        start = Timer::now();
        move();
      });
    };
    after_a_frame([&] { orbit(controller.view().settings, {0.01F, 0}); });
    screen.show_frame();
    camera.push_back(Seconds(screen.finished() - start).count());
    const std::size_t edits = status.scene->edits.size();
    after_a_frame([&] { controller.set("speed", speed * (trial % 2 == 0 ? 1.01 : 1)); });
    while (!status.fault && (status.scene->edits.size() == edits ||
                             screen.picture().frame().clock.step <= status.scene->edits.back().step))
      screen.show_frame();
    slider.push_back(Seconds(screen.finished() - start).count());
    // After a rest, a move begins a drag, which takes a snapshot.
    for (int frame = 0; frame < (trial % 4 == 0 ? 66 : 5); ++frame) screen.show_frame();
  }
  return {{"camera, median", 1000 * median(camera), "ms"},
          {"camera, worst of 40", 1000 * std::ranges::max(camera), "ms"},
          {"slider, median", 1000 * median(slider), "ms"},
          {"slider, worst of 40", 1000 * std::ranges::max(slider), "ms"}};
}

}  // namespace

std::vector<Benchmark> measuring_benchmarks() {
  return {{"probes-tunnel-256",
           [](Executor& executor) { return probe_cost(executor, tunnel_scene(false), "vorticity"); }, true},
          {"probes-cylinder",
           [](Executor& executor) { return probe_cost(executor, load_preset("fluid/cylinder"), "vorticity_z"); }},
          {"export-tunnel-256", export_cost, true},
          {"latency-tunnel-256", latency, true}};
}

}  // namespace dynascope
