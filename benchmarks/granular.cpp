#include <fmt/format.h>
#include <unistd.h>

#include "benchmarks/benchmark.h"
#include "benchmarks/peer.h"
#include "benchmarks/timing.h"
#include "sim/formats/points/feature_writer.h"
#include "sim/models/granular/granular.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "sim/scene/shapes.h"

namespace dynascope::granular {
namespace {

constexpr double kDiameter = 0.003;

// A bed so many grains deep on a periodic slope. Soft grains settle in few steps.
Scene incline(Index count, const std::string& shape, double layers = 20) {
  const bool is_round = shape == "sphere";
  const double width = kDiameter * std::sqrt(static_cast<double>(count) / (1.13 * layers));
  return scene_with("granular", {{"periodic", "xy"},
                                 {"width", width},
                                 {"depth", width},
                                 {"height", (is_round ? 2.1 : 3.3) * layers * kDiameter},
                                 {"count", count},
                                 {"feed", "once"},
                                 {"orientations", false},
                                 {"grain.shape", shape},
                                 {"grain.diameter", kDiameter},
                                 {"grain.young", 1e6},
                                 {"grain.friction", is_round ? 0.3 : 0.2},
                                 {"wall.friction", 1.0},
                                 {"wall.rolling", 0.5},
                                 {"grain.restitution", 0.3}});
}

// Lets the grains settle, tilts them, and then stiffens them a little at a time.
void set_flowing(Run& run, double rough, double seconds) {
  run.advance_to({.time = 0.2});
  run.edit("rough", rough);
  run.edit("slope", 24.0);
  run.advance_to({.time = 0.2 + seconds});
  for (const double young : {2e6, 4e6, 7e6, 1e7}) {
    run.edit("grain.young", young);
    run.advance(300);
  }
}

std::vector<Measurement> report(Run& run, double steps_per_second) {
  const double present = run.metric("present");
  return {{"rate", steps_per_second * present / 1e6, "M grain-steps/s"},
          {"steps", steps_per_second, "steps/s"},
          {"memory", static_cast<double>(run.executor().allocated_bytes()) / present, "bytes/grain"},
          {"solid fraction", run.metric("packing_fraction"), ""},
          {"contacts per grain", run.metric("coordination"), ""},
          {"root mean square speed", std::sqrt(2 * run.metric("kinetic_energy") / run.metric("mass")), "m/s"},
          {"grains gone", run.settings().integer("count") - present, ""}};
}

Benchmark on_a_wall(const std::string& name, Index count, const std::string& shape) {
  return {name,
          [=](Executor& executor) {
            Run run(executor, incline(count, shape));
            set_flowing(run, 0, 0.1);
            return report(run, sustained_step_rate(run, 5));
          },
          true};
}

// The same grains and triangles, as one wall and as fifty. Then how long a scene of a thousand takes to start.
std::vector<Measurement> many_walls(Executor& executor) {
  const auto with_posts = [](Index grains, int count, bool are_one) {
    Scene scene = incline(grains, "sphere");
    const double width = scene.parameters.number("width");
    const int across = static_cast<int>(std::ceil(std::sqrt(count)));
    const Double3 size{0.1 * width / across, 0.1 * width / across, 0.1 * width / across};
    std::vector<std::pair<std::string, std::string>> roles;
    roles.reserve(count);
    for (int k = 0; k < (are_one ? 1 : count); ++k) roles.emplace_back(fmt::format("post{}", k), "wall");
    scene.parameters.set_roles(roles);
    scene.parameters.set("feed", "fill");
    std::string joined_posts;
    for (int k = 0; k < count; ++k) {
      const Double3 at = (cell_at({across, across, 1}, k).as<double>() + Double3{0.5, 0.5, 0.05}) * (width / across) -
                         Double3{width / 2, width / 2, 0};
      if (are_one) {
        const Mesh box = make_shape("box", size);
        for (const auto& corners : box.triangles) {
          for (const int corner : corners)
            joined_posts += fmt::format("v {} {} {}\n", box.vertices[corner].x + at.x, box.vertices[corner].y + at.y,
                                        box.vertices[corner].z + at.z);
          joined_posts += "f -3 -2 -1\n";
        }
        continue;
      }
      for (const auto& [key, value] : Changes{{".shape", "box"}, {".size", size}, {".at", at}})
        scene.parameters.set(roles[k].first + key, value);
    }
    if (are_one) {
      scene.parameters.set("post0.file", "posts.obj");
      scene.files["post0"] = {"posts.obj", "", std::make_shared<const std::string>(joined_posts)};
    }
    return scene;
  };
  double adding = 0;
  const auto rate = [&](bool are_one) {
    Run run(executor, with_posts(executor.on_gpu() ? 1'000'000 : 20'000, 50, are_one));
    set_flowing(run, 0, 0.1);
    const double steps = sustained_step_rate(run, 5);
    if (!are_one) adding = seconds_taken([&] { run.edit("plate.role", "wall", {{"shape", "plane"}}); });
    return steps;
  };
  const double one = rate(true);
  const double fifty = rate(false);
  const std::string text = format_scene(with_posts(20'000, 1000, false), {});
  return {
      {"steps with one wall object", one, "steps/s"},
      {"cost of fifty", 100 * (one / fifty - 1), "%"},
      {"time to add one during the run", adding, "s"},
      {"time to load 1,000", seconds_taken([&] { const Run run(executor, parse_scene(text, "posts.toml")); }), "s"}};
}

// Both codes take the same steps from the same grains: one stretch to warm up, and five that are timed.
std::vector<Measurement> beside_lammps(Executor& /*chosen*/) {
  constexpr Index kStretch = 400;
  Executor cpu(Backend::Cpu);
  Run run(cpu, incline(32'000, "sphere"));
  set_flowing(run, 1.5, 0.4);
  const Path start = std::filesystem::temp_directory_path() / fmt::format("dynascope-{}-grains.csv", getpid());
  write_features(start, run.simulation().features("grains"));
  run.advance(kStretch);
  std::vector<double> rates(5);
  for (double& rate : rates) rate = kStretch / seconds_taken([&] { run.advance(kStretch); });
  std::vector<Measurement> rows = report(run, run.check_health() ? median(rates) : kUndefined);
  rows.push_back({"kinetic energy", run.metric("kinetic_energy"), "J"});

  const Settings& settings = run.settings();
  for (const std::string style : {"granular", "gran/hertz/history"}) {
    std::vector<std::string> arguments = {start, style, std::to_string(cpu.threads())};
    for (const double number :
         {settings.number("width"), settings.number("height"), settings.number("slope"), run.clock().time_step,
          settings.number("grain.young"), settings.number("grain.friction"), settings.number("grain.restitution"),
          double{kStretch}})
      arguments.push_back(fmt::format("{}", number));
    if (const auto peer = run_peer("incline_lammps.py", arguments)) {
      rows.push_back({"LAMMPS, " + style, *peer / 1e6, "M grain-steps/s"});
      rows.push_back({"over LAMMPS, " + style, 1e6 * rows[0].value / *peer, "times"});
    }
  }
  std::filesystem::remove(start);
  return rows;
}

// The largest beds, which are only shown to fit and to run: they are shallower, and are timed just after they
// have landed under strong gravity.
Benchmark at_full_size(const std::string& name, Index count, const std::string& shape) {
  return {name,
          [=](Executor& executor) {
            Run run(executor, incline(count, shape, 8));
            run.edit("gravity", 100.0);
            run.edit("drag", 50.0);
            run.advance_to({.time = shape == "sphere" ? 0.04 : 0.052});
            return report(run, sustained_step_rate(run, 3));
          },
          true};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {on_a_wall("spheres-4m", 4'000'000, "sphere"),
          on_a_wall("spheres-50k", 50'000, "sphere"),
          on_a_wall("dodecahedra-1m", 1'000'000, "dodecahedron"),
          {"objects-50", many_walls},
          {"spheres-32k-cpu", beside_lammps},
          at_full_size("spheres-100m", 100'000'000, "sphere"),
          at_full_size("dodecahedra-34m", 34'000'000, "dodecahedron")};
}

}  // namespace dynascope::granular
