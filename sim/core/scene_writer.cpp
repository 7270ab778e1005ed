#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/core/scene_file.h"

namespace dynascope {
namespace {

void append_settings(std::string& out, const Settings& settings) {
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (parameter.is_declared) continue;
    out += fmt::format("{} = {}{}{}\n", parameter.key, to_toml(settings[parameter.key]),
                       parameter.unit.empty() ? "" : "  # ", parameter.unit);
  }
}

void append_edit(std::string& out, const Edit& edit) {
  out += fmt::format("\n[[edits]]\nstep = {}\n", edit.step);
  if (!edit.stroke) {
    out += fmt::format("key = {}\nvalue = {}\n", to_toml(edit.key), to_toml(edit.value));
    return;
  }
  const Stroke& stroke = *edit.stroke;
  std::string points;
  for (const Double3& point : stroke.points) points += (points.empty() ? "" : ", ") + to_toml(point);
  out += fmt::format("paint = {}\nvalue = {}\nradius = {}\npoints = [{}]\n", to_toml(stroke.target),
                     to_toml(stroke.value), to_toml(stroke.radius), points);
}

std::string name_list(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + to_toml(name);
  return "[" + list + "]";
}

bool is_unchanged(const SimulationType& type, const Input& input) {
  try {
    const InputKind* kind = type.reads(input.path);
    return kind != nullptr && kind->read(input.path, input.bytes->size()) == *input.bytes;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string format_scene(const Scene& scene, const Path& folder) {
  std::string out =
      fmt::format("format = {}\nsimulation = {}\ntitle = {}\ndescription = {}\nseed = {}\n", kFormatVersion,
                  to_toml(scene.type->name), to_toml(scene.title), to_toml(scene.description), scene.seed);
  std::vector<std::string> pinned = scene.view.pinned;
  std::erase_if(pinned, [&](const std::string& key) { return !scene.parameters.schema().has(key); });
  out += fmt::format("pinned = {}\nplotted = {}\n", name_list(pinned), name_list(scene.view.plotted));
  if (scene.input) {
    const Path relative = std::filesystem::proximate(scene.input->path, folder.empty() ? "." : folder);
    out += fmt::format("\n[input]\npath = {}\nhash = {}\n", to_toml(relative.string()), to_toml(scene.input->hash));
  }
  if (scene.end.steps) {
    out += fmt::format("\n[end]\nsteps = {}\n", *scene.end.steps);
  } else if (scene.end.finished) {
    out += "\n[end]\nfinished = true\n";
  } else if (scene.end.time) {
    out += fmt::format("\n[end]\ntime = {}{}{}\n", to_toml(*scene.end.time),
                       scene.type->time_unit.empty() ? "" : "  # ", scene.type->time_unit);
  }
  out += "\n[parameters]\n";
  append_settings(out, scene.parameters);
  for (const Quality& quality : scene.qualities) {
    out += fmt::format("\n[quality.{}]\n", quality.name);
    for (const auto& [key, value] : quality.values) {
      if (scene.parameters.schema().has(key)) out += fmt::format("{} = {}\n", key, to_toml(value));
    }
  }
  out += "\n[view]\n";
  append_settings(out, scene.view.settings);
  if (!scene.type->brush.targets.empty()) out += "\n[brush]\n";
  append_settings(out, scene.view.brush);
  if (scene.view.layers.empty()) out += "\n[layers]\n";
  for (const Layer& layer : scene.view.layers) {
    const bool is_bare = !layer.name.empty() &&
                         layer.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    out += fmt::format("\n[layers.{}]\ntype = {}\n", is_bare ? layer.name : to_toml(layer.name), to_toml(layer.type));
    append_settings(out, layer.settings);
  }
  for (const Edit& edit : scene.edits) append_edit(out, edit);
  return out;
}

void write_scene(Scene scene, const Path& path) {
  if (scene.input && !is_unchanged(*scene.type, *scene.input)) {
    Input& input = *scene.input;
    input.path = path.parent_path() /
                 fmt::format("{}-{}{}", input.path.stem().string(), input.hash.substr(0, 8),
                             holds_frames(*input.bytes) ? kFramesExtension : input.path.extension().string());
    write_file(input.path, *input.bytes);
  }
  write_file(path, format_scene(scene, path.parent_path()));
}

}  // namespace dynascope
