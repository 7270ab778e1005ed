// list, describe and info.
#include "render/shared_resource.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "kernels/core/error.h"
#include "render/egl_context.h"
#include "sim/results/run_folder.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Value& value) {
  return std::visit(
      [](const auto& held) -> Json {
        if constexpr (std::is_same_v<decltype(held), const Double3&>) {
          return {held.x, held.y, held.z};
        } else {
          return held;
        }
      },
      value);
}

Json describe_json(const Scene& scene) {
  Json parameters = Json::array();
  for (const Parameter& parameter : scene.parameters.schema().parameters()) {
    Json row = {{"key", parameter.key},
                {"label", parameter.label},
                {"group", parameter.group},
                {"type", parameter.type_name()},
                {"unit", parameter.unit},
                {"value", to_json(scene.parameters[parameter.key])},
                {"default", to_json(parameter.initial)},
                {"live", parameter.applies != Applies::OnRestart},
                {"in_use", scene.parameters.is_active(parameter)},
                {"help", parameter.help}};
    if (parameter.low < parameter.high) row.update({{"min", parameter.low}, {"max", parameter.high}});
    if (!parameter.choices.empty()) row["choices"] = parameter.choices;
    parameters.push_back(row);
  }
  Json metrics = Json::array();
  for (const Quantity& metric : scene.type->metrics) {
    metrics.push_back({{"name", metric.name}, {"label", metric.label}, {"unit", metric.unit}});
  }
  Json qualities = Json::array();
  for (const Quality& quality : scene.qualities) qualities.push_back(quality.name);
  return {{"simulation", scene.type->name},
          {"title", scene.title},
          {"description", scene.description},
          {"time_unit", scene.type->time_unit},
          {"qualities", qualities},
          {"parameters", parameters},
          {"metrics", metrics}};
}

void describe_text(const Scene& scene) {
  fmt::print("{}\n{}\n", scene.title, scene.description);
  std::string group;
  for (const Parameter& parameter : scene.parameters.schema().parameters()) {
    if (!scene.parameters.is_active(parameter)) continue;
    if (std::exchange(group, parameter.group) != parameter.group) fmt::print("\n{}\n", group);
    fmt::print("  {} = {}  ({}; {})\n      {}\n", parameter.key, to_toml(scene.parameters[parameter.key]),
               parameter.allowed(), parameter.applies == Applies::OnRestart ? "restarts" : "live", parameter.help);
  }
  std::string roles;
  for (const auto& role : scene.parameters.schema().roles()) {
    if (scene.parameters.is_active({.when = role->when})) roles += fmt::format("  {:<9} {}\n", role->name, role->help);
  }
  if (!roles.empty()) fmt::print("\nRoles for objects (--set NAME.role=ROLE, then NAME.KEY=VALUE)\n{}", roles);
  fmt::print("\nQuality tiers (--set quality=NAME)\n");
  for (const Quality& quality : scene.qualities) {
    for (const auto& [key, value] : quality.values) fmt::print("  {:<9} {} = {}\n", quality.name, key, to_toml(value));
  }
  fmt::print("\nLayers (--set layers.NAME.KEY=VALUE)\n");
  for (const Layer& layer : scene.view.layers)
    fmt::print("  {:<16} {} of {}\n", layer.name, layer.type, layer.settings.word("source"));
  fmt::print("\nProbes (--set probes.NAME.type=TYPE, then probes.NAME.KEY=VALUE)\n  types: {}\n",
             fmt::join(probe_types(*scene.type), ", "));
  for (const Probe& probe : scene.view.probes)
    fmt::print("  {:<16} {} of {}\n", probe.name, probe.type, probe.settings.word("source"));
  fmt::print("\nMetrics{}\n", scene.type->time_unit.empty() ? "" : " (time is in " + scene.type->time_unit + ")");
  for (const Quantity& metric : scene.type->metrics) {
    fmt::print("  {:<18} {}{}\n", metric.name, metric.label, metric.unit.empty() ? "" : " (" + metric.unit + ")");
  }
}

void print_table(const std::string& title, const Schema& schema, const std::string& only_group = "") {
  fmt::print("\n## {}\n\n| Key | Default | Allowed | Applies | Meaning |\n|---|---|---|---|---|\n", title);
  for (const Parameter& parameter : schema.parameters()) {
    if (!only_group.empty() && parameter.group != only_group) continue;
    // What a layer can show, or a probe measure, depends on the simulation.
    const std::array kOwn = {"source", "colour_by", "attribute", "component"};
    if (schema.has("source") && (schema.has("plotted") || schema.has("visible")) &&
        std::ranges::count(kOwn, parameter.key) > 0)
      continue;
    if (parameter.is_declared || !parameter.object.empty()) continue;
    fmt::print("| `{}` | {} | {} | {} | {} |\n", parameter.key,
               parameter.is_text ? "" : "`" + to_toml(parameter.initial) + "`", parameter.allowed(),
               parameter.applies == Applies::OnRestart ? "on restart" : "live", parameter.help);
  }
}

void print_role(const SimulationType& type, const Role& role) {
  Schema own;
  own.add_group("", role.parameters);
  print_table(fmt::format("{}: objects with role = {}", type.name, role.name), own);
  fmt::print("\n{}", role.help);
  std::vector<std::string> names;
  for (const Object& object : type.schema->objects()) {
    if (object.role->name == role.name) names.push_back(object.name);
  }
  if (!names.empty()) fmt::print(" Stock objects: `{}`.", fmt::join(names, "`, `"));
  names.clear();
  for (const Quantity& metric : role.metrics) names.push_back("NAME_" + metric.name);
  if (!names.empty()) fmt::print(" Metrics: `{}`.", fmt::join(names, "`, `"));
  fmt::print("\n");
}

std::string cuda_version(int number) {
  return number == 0 ? "none" : fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

}  // namespace

Backend choose_backend(const std::string& wanted) {
  if (wanted == "cpu") return Backend::Cpu;
  if (gpu_info().usable) return Backend::Cuda;
  if (wanted == "cuda") throw ResourceError("--backend cuda cannot run: " + gpu_info().why_not + ". Use --backend cpu");
  say(fmt::format("Using the CPU: {}.\n", gpu_info().why_not));
  return Backend::Cpu;
}

int list_command(bool json) {
  Json rows = Json::array();
  for (const std::string& name : preset_names()) {
    const std::string title = load_preset(name).title;
    rows.push_back({{"name", name}, {"title", title}});
    if (!json) fmt::print("{:<34}{}\n", name, title);
  }
  if (json) fmt::print("{}\n", rows.dump(2));
  return Success;
}

int describe_command(const std::string& source, bool json) {
  const Scene scene = load_scene(source);
  if (json) {
    fmt::print("{}\n", describe_json(scene).dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    describe_text(scene);
  }
  return Success;
}

int reference_command() {
  fmt::print(
      "# Parameters\n\nGenerated by `dynascope reference`. A preset may change a default; `dynascope describe PRESET` "
      "shows its values.\n");
  std::map<std::string, Layer> layers;
  std::map<std::string, Probe> probes;
  for (const SimulationType& type : simulation_types()) {
    print_table(type.name, *type.schema);
    for (const auto& role : type.schema->roles()) print_role(type, *role);
  }
  for (const std::string& preset : preset_names()) {
    const SimulationType& type = *load_preset(preset).type;
    for (const std::string& kind : layer_types(type)) layers.try_emplace(kind, make_layer(type, kind, kind));
    for (const std::string& kind : probe_types(type)) probes.try_emplace(kind, make_probe(type, "any", kind));
  }
  print_table("view", View().settings.schema());
  print_table("brush", View(find_simulation("reaction")).brush.schema());
  for (const auto& [kind, layer] : layers) print_table("Layers: " + kind, layer.settings.schema(), "Shape");
  print_table("Colour of a curve", layers.at("curve").settings.schema(), "Colour");
  print_table("Colour, in every other layer", layers.at("volume").settings.schema(), "Colour");
  fmt::print(
      "\nEvery layer also has `source`, the output that it shows, and `colour_by`: `source`, another field, an "
      "attribute of a network, or `plain`. Each simulation's page lists its outputs.\n");
  for (const auto& [kind, probe] : probes) print_table("Probes: " + kind, probe.settings.schema());
  fmt::print(
      "\nEvery probe also has `source`, the output that it measures. Of a vector, it takes the `component` `length`, "
      "`x`, `y` or `z`. An item has the `attribute` to plot.\n");
  print_table("plots", PlotStyle().settings.schema());
  print_table("film", View().film.schema());
  return Success;
}

int info_command(const std::string& wanted, bool json) {
  const Backend backend = choose_backend(wanted);
  const GpuInfo& gpu = gpu_info();
  Json info = {{"version", kVersion},
               {"backend", backend_name(backend)},
               {"backends", gpu.usable ? Json::array({"cuda", "cpu"}) : Json::array({"cpu"})},
               {"cuda_built", kCudaBuilt},
               {"mpi_built", DYNASCOPE_MPI != 0},
               {"cuda_runtime", cuda_version(gpu.runtime_version)},
               {"cuda_driver", cuda_version(gpu.driver_version)},
               {"gpu", gpu.usable ? Json(gpu.name) : Json()},
               {"gpu_memory", gpu.usable ? Json(gpu.memory) : Json()},
               {"no_gpu_because", gpu.usable ? Json() : Json(gpu.why_not)},
               {"cpu_threads", default_cpu_threads()},
               {"cpu_vectors", isa_name(vector_isa())}};
  try {
    const EglContext context(backend);
    const DisplayPath path = choose_display_path(backend);
    info.update({{"gl_renderer", gl_renderer()},
                 {"gl_version", reinterpret_cast<const char*>(glGetString(GL_VERSION))},
                 {"display_path", path.name()},
                 {"display_path_because", path.why}});
  } catch (const ResourceError& error) {
    info.update({{"gl_renderer", nullptr},
                 {"gl_version", nullptr},
                 {"display_path", "none"},
                 {"display_path_because", error.what()}});
  }
  if (json) fmt::print("{}\n", info.dump(2));
  for (const auto& [key, value] : info.items()) {
    if (!json && !value.is_null())
      fmt::print("{:<22}{}\n", key, value.is_string() ? value.get<std::string>() : value.dump());
  }
  return Success;
}

}  // namespace dynascope
