
#include "benchmarks/screen.h"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "benchmarks/benchmark.h"
#include "benchmarks/large_inputs.h"
#include "benchmarks/peer.h"
#include "benchmarks/scratch_folder.h"
#include "kernels/comm/halo.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

// The window prints the steady clock once it has drawn a state that has moved, and quits.
std::vector<Measurement> first_picture(Executor& executor) {
  std::vector<double> seconds(5);
  for (double& each : seconds) {
    const std::chrono::duration<double> start = Timer::now().time_since_epoch();
    const auto shown = parse_number(trimmed(
        output_of({"env", "DYNASCOPE_TIME_START=1", own_program(), "--backend", backend_name(executor.backend())})));
    if (!shown) throw TooLargeError("it needs a display");
    each = *shown - start.count();
  }
  return {{"to the first moving picture", median(seconds), "s"}, {"the first of five starts", seconds[0], "s"}};
}

// The real window imports a file for each purpose, three times (see app/desktop/self_timing.h).
std::vector<Measurement> timed_imports(Executor& executor, const std::string& name, const std::string& bytes,
                                       const std::vector<std::string>& purposes) {
  const ScratchFolder folder;
  write_file(folder.path / name, bytes);
  std::vector<Measurement> rows;
  for (const std::string& purpose : purposes) {
    std::vector<double> previews(3);
    std::vector<double> pictures(3);
    std::vector<double> stalls(3);
    for (std::size_t i = 0; i < stalls.size(); ++i) {
      // With settings of its own, so that the user's recent files stay as they are.
      std::istringstream printed(
          output_of({"env", "XDG_CONFIG_HOME=" + folder.path.string(), "XDG_DATA_HOME=" + folder.path.string(),
                     fmt::format("DYNASCOPE_TIME_IMPORT={}\n{}", purpose, (folder.path / name).string()), own_program(),
                     "--backend", backend_name(executor.backend())}));
      if (!(printed >> previews[i] >> pictures[i] >> stalls[i]))
        throw TooLargeError("it needs a display, and the memory for that file");
    }
    rows.push_back({purpose + ": to the preview", median(previews), "s"});
    rows.push_back({purpose + ": from Open to the picture", median(pictures), "s"});
    rows.push_back({purpose + ": longest stall", 1000 * median(stalls), "ms"});
    rows.push_back({purpose + ": the same, the first time", 1000 * stalls[0], "ms"});
  }
  return rows;
}

constexpr int kLargeImport = 10'000'000;

std::vector<Measurement> import_body(Executor& executor) {
  return timed_imports(executor, "ball.stl", as_binary_stl(rippled_ball(kLargeImport)),
                       {"quick picture", "drag and lift"});
}

std::vector<Measurement> import_pipe(Executor& executor) {
  return timed_imports(executor, "bend.stl", as_binary_stl(corrugated_bend(kLargeImport)), {"Flow through"});
}

std::vector<Measurement> import_survey(Executor& executor) {
  return timed_imports(executor, "hills.las", survey_as_las(kLargeImport), {"Terrain"});
}

// The whole command, from a scan of grains on disk to its results on disk.
std::vector<Measurement> permeability_of_a_scan(Executor& executor) {
  const Index side = executor.on_gpu() ? 256 : 48;
  Run grains(executor,
             preset_with("fluid/porous", {{"resolution", side}, {"grains.porosity", 0.2}, {"grains.diameter", 0.12}}));
  std::string scan = fmt::format("NRRD0004\ntype: uchar\ndimension: 3\nsizes: {0} {0} {0}\nencoding: raw\n\n", side);
  for (const float solid : downloaded(executor, grains.simulation().field("solid").samples.values, side * side * side))
    scan += static_cast<char>(solid);
  const ScratchFolder scratch;
  const Path& folder = scratch.path;
  write_file(folder / "scan.nrrd", scan);
  const double whole = seconds_taken([&] {
    output_of({own_program(), "run", "fluid/porous", "--input", folder / "scan.nrrd", "--set", "voxel_size=5e-6",
               "--out", folder / "out", "--backend", backend_name(executor.backend())});
  });
  const auto summary = nlohmann::json::parse(read_file(folder / "out/summary.json", 1U << 20U));
  return {{"the whole command", whole, "s"}, {"stepping", summary["seconds"], "s"}, {"steps", summary["steps"], ""}};
}

struct Footprint {
  double host;
  double device;
  double gl_objects = 0;
};

Footprint footprint(Backend backend) {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  // What is free on the GPU counts OpenGL's memory too.
  Footprint found{pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6,
                  backend == Backend::Cuda ? -static_cast<double>(free_memory(backend)) / 1e6 : 0};
  for (GLuint name = 1; name < 200'000; ++name)
    found.gl_objects += glIsTexture(name) + glIsBuffer(name) + glIsFramebuffer(name) + glIsProgram(name);
  return found;
}

// Each preset in turn, with a probe, an edit, a rewind and three sizes of picture. The first round fills the caches.
std::vector<Measurement> many_presets(Executor& executor) {
  constexpr int kLoads = 200;
  const std::vector<std::string> names = preset_names();
  Screen screen(executor.backend(), load_preset(names[0]));
  Controller& controller = screen.controller();
  std::vector<Footprint> rounds;
  for (int load = 0; load < kLoads || load % std::ssize(names) != 0; ++load) {
    Scene scene = load_preset(names[load % names.size()]);
    scene.set_quality("low");
    scene.set("probes.any.type", probe_types(*scene.type)[0]);
    controller.open(scene);
    const auto show = [&](glm::ivec2 size) {
      controller.finish();
      screen.resize(size);
      for (int frame = 0; frame < 2; ++frame) screen.show_frame();
    };
    show({200 + load % 7 * 30, 150 + load % 5 * 20});
    for (const std::string& key : scene.view.pinned) {
      const Parameter& parameter = scene.parameters.schema()[key];
      if (parameter.applies == Applies::Live && std::holds_alternative<double>(parameter.initial))
        controller.set(key, std::max(0.9 * scene.parameters.number(key), parameter.low));
    }
    show({400, 240});
    controller.seek({.steps = 0});
    show({320, 200});
    if ((load + 1) % std::ssize(names) == 0) rounds.push_back(footprint(executor.backend()));
  }
  std::vector<Measurement> rows = {{"loads", static_cast<double>(rounds.size() * names.size()), ""}};
  for (std::size_t i = 0; i < rounds.size(); ++i)
    rows.push_back({fmt::format("host memory after round {}", i + 1), rounds[i].host, "MB"});
  if (executor.on_gpu())
    rows.push_back({"growth of GPU memory since round 1", rounds.back().device - rounds[0].device, "MB"});
  rows.push_back({"growth in OpenGL objects since round 1", rounds.back().gl_objects - rounds[0].gl_objects, ""});
  return rows;
}

// Ranks must take the same steps, so this counts those instead of seconds.
double step_seconds(Executor& executor, const Scene& scene) {
  constexpr Index kSteps = 200;
  Run run(executor, scene);
  run.advance(20);
  std::vector<double> seconds(3);
  for (double& each : seconds) {
    executor.wait();
    each = seconds_taken([&] {
             run.advance(kSteps);
             executor.wait();
           }) /
           kSteps;
  }
  return median(seconds);
}

// Five populations each way, as in a step, with nothing to hide them.
double trade_seconds(Executor& executor, Int3 cells) {
  const Slab own = own_slab(executor, cells, 2);
  const Buffer<float> values = layered_buffer<float>(executor, cell_count(cells), own, 5);
  Halo halo(executor, own);
  std::vector<double> seconds(41);
  for (double& each : seconds) {
    halo.add_both_ways(values.data(), sizeof(float), 5);
    each = seconds_taken([&] { halo.exchange(); });
  }
  return median(seconds);
}

std::vector<Measurement> split_fluid(Executor& executor) {
  constexpr int kSide = 512;
  const Scene scene =
      preset_with("fluid/wind-tunnel", {{"size", Double3{2, 2, 2}}, {"resolution", Index{kSide}}, {"storage", "fp32"}});
  const double step = step_seconds(executor, scene);
  if (executor.communicator() != nullptr)
    return {{"a step", 1000 * step, "ms"},
            {"its halos alone", 1000 * trade_seconds(executor, {kSide, kSide, kSide}), "ms"}};
  const auto rows = nlohmann::json::parse(output_of({"mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none",
                                                     own_program(), "bench", "--json", "ranks/tunnel-512"}),
                                          nullptr, false);
  if (!rows.is_array() || rows.size() != 2) throw TooLargeError("it needs mpirun, and a build with MPI");
  const double split = rows[0]["value"];
  return {{"a step on one rank", 1000 * step, "ms"},
          {"a step on two", split, "ms"},
          {"share of one rank's rate", 1e5 * step / split, "%"},
          {"its halos alone", rows[1]["value"], "ms"}};
}

}  // namespace

std::vector<Benchmark> system_benchmarks() {
  return {{"start", first_picture},
          {"import-body-10m", import_body, true},
          {"import-pipe-10m", import_pipe, true},
          {"import-survey-10m", import_survey, true},
          {"presets-200", many_presets},
          {"permeability-256", permeability_of_a_scan}};
}

std::vector<Benchmark> rank_benchmarks() { return {{"tunnel-512", split_fluid, true}}; }

}  // namespace dynascope
