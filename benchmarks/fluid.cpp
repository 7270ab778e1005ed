#include <fmt/format.h>

#include <numbers>

#include "benchmarks/benchmark.h"
#include "benchmarks/large_inputs.h"
#include "benchmarks/timing.h"
#include "kernels/fluid/walls.h"
#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/fluid.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "sim/scene/shapes.h"
#include "validation/fluid/test_bodies.h"

namespace dynascope::fluid {
namespace {

using Measurements = std::vector<Measurement>;

// On one level, with no wall model. The rate comes first.
Measurements measure(Executor& executor, Scene scene, int boxes = 7) {
  scene.parameters.set("levels", Index{1});
  scene.parameters.set("turbulence", "smagorinsky");
  const double bandwidth = copy_bandwidth(executor);
  const LatticeGrid grid = Domain(scene.parameters).grid;
  const auto cells = static_cast<double>(cell_count(grid.cells));
  const Storage storage = storage_of(scene.parameters);
  const double bytes_moved = 2 * values_per_cell(storage, grid.dimensions) * value_bytes(storage);
  Run run(executor, scene);
  const double updates = cells * sustained_step_rate(run, boxes);
  return {{"rate", updates / 1e6, "MLUPS"},
          {"share of copy bandwidth", 100 * updates * bytes_moved / bandwidth, "%"},
          {"copy bandwidth", bandwidth / 1e9, "GB/s"},
          {"memory", static_cast<double>(executor.allocated_bytes()) / cells, "bytes/cell"}};
}

// A decaying vortex, so that the data are those of a real flow. Populations collide by BGK.
Scene periodic_box(Index side, const std::string& storage) {
  return preset_with("fluid/taylor-green",
                     {{"resolution", side}, {"collision", "bgk"}, {"viscosity", 0.003}, {"storage", storage}});
}

Measurements tunnel(Executor& executor, Index side, const std::string& storage) {
  Measurements rows = measure(
      executor,
      preset_with("fluid/wind-tunnel", {{"size", Double3{2, 2, 2}}, {"resolution", side}, {"storage", storage}}));
  rows.push_back({"share of the empty box",
                  100 * rows[0].value / measure(executor, periodic_box(side, storage), 3)[0].value, "%"});
  return rows;
}

Index usual_side(const Executor& executor) { return executor.on_gpu() ? 384 : 96; }

// Of the tunnel with its default settings, at 384 x 192 x 192.
double uniform_rate(Executor& executor, Changes changes = {}) {
  changes.insert(changes.begin(), {{"resolution", usual_side(executor)}, {"size", kUsualSize}});
  return measure(executor, preset_with("fluid/wind-tunnel", changes), 3)[0].value;
}

Measurements usual_tunnel(Executor& executor) {
  const Index side = usual_side(executor);
  const auto rate = [&](const Changes& changes) { return uniform_rate(executor, changes); };
  const double plain = rate({});
  const Double3 odd = Int3{1, 1, 3}.as<double>() * (3 / static_cast<double>(side));
  return {{"rate", plain, "MLUPS"},
          {"share with heat", 100 * rate({{"scalar", "heat"}}) / plain, "%"},
          {"share with a spinning body", 100 * rate({{"body.spin", 1.0}}) / plain, "%"},
          {"share at odd sizes", 100 * rate({{"resolution", side - 1}, {"size", kUsualSize - odd}}) / plain, "%"}};
}

// A duct that fills 5% of its box, beside the tunnel, and beside the same box with all of its cells stored.
Measurements winding_duct(Executor& executor, Index side) {
  const double uniform = uniform_rate(executor);
  Scene scene = helix_scene(executor.on_gpu() ? side : side / 2);
  const auto bytes_of = [&](const auto& make) {
    const std::size_t before = executor.allocated_bytes();
    make();
    return static_cast<double>(executor.allocated_bytes() - before);
  };
  std::optional<Run> run;
  const double bytes = bytes_of([&] { run.emplace(executor, scene); });
  const double steps = sustained_step_rate(*run, 3);
  const std::vector<float> solid = downloaded(executor, run->simulation().field("solid").samples.values,
                                              cell_count(Domain(scene.parameters).grid.cells));
  const auto fluid = static_cast<double>(std::ranges::count(solid, 0.0F));
  run.reset();
  // Populations are always dense, and take a little less than moments do.
  scene.parameters.set("storage", "fp32");
  const double dense_bytes = bytes_of([&] { run.emplace(executor, scene); });
  return {{"rate for each fluid cell", fluid * steps / 1e6, "MLUPS"},
          {"share of the uniform tunnel", 100 * fluid * steps / 1e6 / uniform, "%"},
          {"fluid", 100 * fluid / static_cast<double>(solid.size()), "%"},
          {"share of the whole box's memory", 100 * bytes / dense_bytes, "%"}};
}

// The Ahmed body in its usual domain, on the grid that is chosen for it or, on the CPU, a coarser one.
Measurements refined_car(Executor& executor) {
  Scene scene = ahmed_scene(25);
  scene.parameters.set("size", Double3{8, 2, 1.35} * 1.044);
  scene.parameters.set("origin", Double3{-2, -1, 0} * 1.044);
  if (!executor.on_gpu()) {
    scene.parameters.set("resolution", Index{96});
    scene.parameters.set("levels", Index{4});
  }
  const Arrangement made = arrange({scene.parameters, scene.parameters, scene.seed, scene.input, scene.files});
  const double uniform = uniform_rate(executor);
  Run run(executor, scene);
  const double steps = sustained_step_rate(run, 3);
  const double rate = updates_per_step(made.blocks) * steps / 1e6;
  return {{"rate", rate, "MLUPS"},
          {"share of the uniform tunnel", 100 * rate / uniform, "%"},
          {"cells", cells_in(made.blocks), ""},
          {"time for the wind to pass ten lengths", 10 * 1.044 / 40 / run.clock().time_step / steps, "s"}};
}

// The whole run, as a user waits for it.
Measurements pipe_bend(Executor& executor) {
  const Scene scene = preset_with("fluid/pipe-bend", {{"resolution", Index{executor.on_gpu() ? 242 : 62}}});
  std::optional<Run> run;
  const double start = seconds_taken([&] { run.emplace(executor, scene); });
  const double rest = seconds_taken([&] { run->advance_to(scene.end); });
  const auto cells = static_cast<double>(cell_count(run->simulation().field("solid").grid.points));
  return {{"time to set up", start, "s"},
          {"time until steady", rest, "s"},
          {"rate", cells * static_cast<double>(run->clock().step) / rest / 1e6, "MLUPS"}};
}

// A rippled ball, 0.8 of the box across: from the mesh on the host to the solid cells and the measured links.
Measurements voxelise(Executor& executor) {
  const Settings settings =
      preset_with("fluid/wind-tunnel", {{"size", Double3{1, 1, 1}}, {"resolution", Index{512}}, {"body.length", 0.8}})
          .parameters;
  const Domain domain(settings);
  const mesh::SceneShapes shapes{Body(rippled_ball(1'000'000), settings, domain).shape()};
  const std::array middle{Pose{{}, domain.in_cells(domain.size() * 0.5)}};
  std::vector<double> first(5);
  std::vector<double> again(5);
  for (std::size_t i = 0; i < first.size(); ++i) {
    Walls walls(executor, domain.grid, Storage::Fp32);
    const auto place = [&] {
      walls.place(middle, {});
      executor.wait();
    };
    first[i] = seconds_taken([&] {
      walls.set_shapes(shapes);
      place();
    });
    again[i] = seconds_taken(place);
  }
  return {{"triangles", static_cast<double>(shapes.moving.triangles.size()), ""},
          {"time", 1000 * median(first), "ms"},
          {"time when it has moved", 1000 * median(again), "ms"}};
}

// Cubes in a tunnel, on a grid of 10 x 10 in each layer: each an object, or all in one file.
Scene cubes(int count, bool are_one, int resolution) {
  const Double3 size{0.04, 0.04, 0.04};
  const Mesh cube = make_shape("box", size);
  std::string text = fmt::format(
      "simulation = 'fluid'\n[parameters]\nsize = [2, 1, 1]\nlevels = 1\nturbulence = 'smagorinsky'\nresolution = "
      "{}\n[objects]\n",
      resolution);
  std::string file;
  for (int k = 0; k < count; ++k) {
    const Double3 at = cell_at({10, 10, 10}, k).as<double>() * 0.083 + Double3{0.4, 0.13, 0.13};
    if (!are_one)
      text +=
          fmt::format("cube{} = {{role = 'wall', shape = 'box', size = {}, at = {}}}\n", k, to_toml(size), to_toml(at));
    for (const auto& corners : cube.triangles) {
      for (const int corner : corners) {
        const Double3 p = cube.vertices[corner] + at;
        file += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
      }
      file += "f -3 -2 -1\n";
    }
  }
  Scene scene = parse_scene(are_one ? text + "cubes.role = 'wall'" : text, "cubes.toml");
  if (!are_one) return scene;
  scene.parameters.set("cubes.file", "cubes.obj");
  scene.files["cubes"] = {"cubes.obj", "", std::make_shared<const std::string>(file)};
  return scene;
}

Measurements many_objects(Executor& executor) {
  const int resolution = executor.on_gpu() ? 384 : 96;
  Run one(executor, cubes(50, true, resolution));
  Run fifty(executor, cubes(50, false, resolution));
  // In turns, so that a change in the machine's speed affects both.
  std::vector<double> rates;
  std::vector<double> costs;
  for (int turn = 0; turn < 5; ++turn) {
    rates.push_back(sustained_step_rate(one, 1));
    costs.push_back(100 * (rates.back() / sustained_step_rate(fifty, 1) - 1));
  }
  const std::string text = format_scene(cubes(1000, false, resolution), {});
  return {
      {"steps with one object", median(rates), "steps/s"},
      {"cost of fifty", median(costs), "%"},
      {"time to add one during the run",
       seconds_taken([&] { fifty.edit("ball.role", "wall", {{"shape", "sphere"}, {"at", Double3{1.6, 0.5, 0.5}}}); }),
       "s"},
      {"time to load 1,000", seconds_taken([&] { const Run run(executor, parse_scene(text, "cubes.toml")); }), "s"}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  std::vector<Benchmark> all;
  for (const std::string storage : kStorageNames) {
    const std::string prefix = storage == "fp32" ? "" : storage + "-";
    for (const Index side : {256, 512}) {
      all.push_back({fmt::format("{}periodic-{}", prefix, side),
                     [=](Executor& executor) { return measure(executor, periodic_box(side, storage)); }, side > 256});
      all.push_back({fmt::format("{}tunnel-{}", prefix, side),
                     [=](Executor& executor) { return tunnel(executor, side, storage); }, side > 256});
    }
  }
  all.push_back(
      {"fp16-periodic-1200", [](Executor& executor) { return measure(executor, periodic_box(1200, "fp16")); }, true});
  all.push_back({"periodic-256-cpu",
                 [](Executor& /*gpu*/) {
                   Executor cpu(Backend::Cpu);
                   return measure(cpu, periodic_box(256, "fp32"));
                 },
                 true});
  all.push_back({"periodic-2048-2d", [](Executor& executor) {
                   Scene scene = periodic_box(2048, "fp32");
                   scene.parameters.set("dimensions", Index{2});
                   return measure(executor, scene);
                 }});
  all.push_back({"tunnel-384", usual_tunnel});
  all.push_back({"refined-car", refined_car});
  for (const Index side : {384, 768})
    all.push_back({fmt::format("winding-duct-{}", side),
                   [=](Executor& executor) { return winding_duct(executor, side); }, side > 384});
  all.push_back({"pipe-bend", pipe_bend});
  all.push_back({"voxelise", voxelise});
  all.push_back({"objects-50", many_objects});
  return all;
}

}  // namespace dynascope::fluid
