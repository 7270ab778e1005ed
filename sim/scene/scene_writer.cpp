#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

void append_value(std::string& out, std::string_view key, const Value& value, const std::string& unit = "") {
  out += fmt::format("{} = {}{}{}\n", key, to_toml(value), unit.empty() ? "" : "  # ", unit);
}

void append_settings(std::string& out, const Settings& settings) {
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (!parameter.is_declared && parameter.object.empty())
      append_value(out, parameter.key, settings[parameter.key], parameter.unit);
  }
}

std::string path_from(const Path& folder, const Path& path) {
  return path.is_relative() ? path : std::filesystem::proximate(path, folder.empty() ? "." : folder);
}

// Whether it follows exactly from its twin, which can then be edited alone. A stock object's keys are all listed.
bool goes_without_saying(const Settings& settings, const Parameter& parameter) {
  if (parameter.same_as.empty()) return false;
  const Object& object = *settings.schema().find_object(parameter.object);
  return !object.is_stock &&
         object.role->follow(settings, object.name, parameter.same_as).at(0).second == settings[parameter.key];
}

void append_objects(std::string& out, const Scene& scene, const Path& folder) {
  const Schema& schema = scene.parameters.schema();
  for (const Object& stock : scene.type->schema->objects()) {
    if (!schema.has(stock.key("role"))) out += fmt::format("\n[objects.{}]\nrole = \"{}\"\n", stock.name, kNoRole);
  }
  for (const Parameter& parameter : schema.parameters()) {
    if (parameter.object.empty()) continue;
    const std::string_view key = std::string_view(parameter.key).substr(parameter.object.size() + 1);
    if (key == "role") out += fmt::format("\n[objects.{}]\n", parameter.object);
    if (const auto file = scene.files.find(parameter.object); key == "file" && file != scene.files.end()) {
      append_value(out, key, path_from(folder, file->second.path));
      append_value(out, "hash", file->second.hash);
    } else if (!goes_without_saying(scene.parameters, parameter)) {
      append_value(out, key, scene.parameters[parameter.key], parameter.unit);
    }
  }
}

void append_edit(std::string& out, Edit edit, const char* list, const Path& folder) {
  out += fmt::format("\n[[{}]]\nstep = {}\n", list, edit.step);
  if (edit.file && edit.key.empty()) {
    append_value(out, "write", edit.written);
    append_value(out, "file", path_from(folder, edit.file->path));
    return append_value(out, "hash", edit.file->hash);
  }
  if (edit.file) *edit.file_value() = path_from(folder, edit.file->path);
  if (!edit.stroke) {
    out += fmt::format("key = {}\nvalue = {}\n", to_toml(edit.key), to_toml(edit.value));
    for (const auto& [key, value] : edit.with) append_value(out, "with." + key, value);
    if (edit.file) append_value(out, "hash", edit.file->hash);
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

std::string toml_key(const std::string& name) {
  const bool is_bare =
      !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return is_bare ? name : to_toml(name);
}

void append_layers(std::string& out, const char* table, const std::vector<Layer>& layers) {
  for (const Layer& layer : layers) {
    out += fmt::format("\n[{}.{}]\ntype = {}\n", table, toml_key(layer.name), to_toml(layer.type));
    append_settings(out, layer.settings);
  }
}

void append_plots(std::string& out, const Scene& scene) {
  for (const std::string& name : scene.view.plot_names(*scene.type)) {
    const auto found = scene.view.plots.find(name);
    if (found == scene.view.plots.end()) continue;
    out += fmt::format("\n[plots.{}]\n", toml_key(name));
    append_settings(out, found->second.settings);
    for (const Reference& reference : found->second.references) {
      out +=
          fmt::format("\n[[plots.{}.references]]\nlabel = {}\npoints = [", toml_key(name), to_toml(reference.source));
      for (const auto& [x, y] : reference.points) out += fmt::format("[{}, {}], ", to_toml(x), to_toml(y));
      out += "]\n";
    }
  }
}

void append_film(std::string& out, const Scene& scene) {
  out += "\n[film]\n";
  append_settings(out, scene.view.film);
  for (const KeyFrame& key : scene.view.keys) {
    out += fmt::format("\n[[keys]]\ntime = {}\n", to_toml(key.time));
    for (const auto& [name, value] : key.values) {
      try {
        const bool is_bare = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos;
        out += fmt::format("{} = {}\n", is_bare ? name : to_toml(name), to_toml(scene.checked_for_key(name, value)));
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): what it names has gone
      }
    }
  }
}

bool is_unchanged(const SimulationType& type, const Input& input) {
  try {
    const InputKind* kind = type.input.kind_of(input.path);
    return (kind != nullptr ? kind->read : read_file)(input.path, input.bytes->size()) == *input.bytes;
  } catch (const InputError&) {
    return false;
  }
}

// A user's file stays where it is, unless it has gone or changed. A copy that was made for another scene comes along,
// since that scene's folder may be tidied away.
Path kept_for(const SimulationType& type, const Input& file, Path folder) {
  const std::string stem = file.path.stem();
  const std::string mark = "-" + file.hash.substr(0, 8);
  const bool is_there = is_unchanged(type, file);
  if (is_there && !stem.ends_with(mark)) return file.path;
  // A script may write thousands of arrays.
  if (extension_of(file.path) == ".npy") make_folder(folder /= "arrays");
  Input copy = file;
  copy.path = folder / fmt::format("{}{}{}", stem, stem.ends_with(mark) ? "" : mark,
                                   holds_frames(*file.bytes) ? kFramesExtension : file.path.extension().string());
  // A link takes no room, which counts for a sweep's many cases.
  if (std::error_code ignored; is_there) std::filesystem::create_hard_link(file.path, copy.path, ignored);
  if (!is_unchanged(type, copy)) write_file(copy.path, *file.bytes);
  return copy.path;
}

}  // namespace

std::string format_scene(const Scene& scene, const Path& folder) {
  std::string out =
      fmt::format("format = {}\nsimulation = {}\ntitle = {}\ndescription = {}\nseed = {}\n", kFormatVersion,
                  to_toml(scene.type->name), to_toml(scene.title), to_toml(scene.description), scene.seed);
  std::vector<std::string> pinned = scene.view.pinned;
  std::erase_if(pinned, [&](const std::string& key) { return !scene.parameters.schema().has(key); });
  out += fmt::format("pinned = {}\nplotted = {}\n", name_list(pinned), name_list(scene.view.plotted));
  std::vector<std::string> hidden = scene.view.hidden;
  std::erase_if(hidden,
                [&](const std::string& name) { return scene.parameters.schema().find_object(name) == nullptr; });
  if (!hidden.empty()) out += fmt::format("hidden = {}\n", name_list(hidden));
  if (scene.opens_at) out += fmt::format("step = {}\n", *scene.opens_at);
  if (!scene.branches.empty()) out += fmt::format("branch = {}\n", to_toml(scene.branch));
  if (scene.input) {
    out += fmt::format("\n[input]\npath = {}\nhash = {}\n", to_toml(path_from(folder, scene.input->path)),
                       to_toml(scene.input->hash));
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
  append_objects(out, scene, folder);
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
  append_layers(out, "layers", scene.view.layers);
  append_layers(out, "probes", scene.view.probes);
  append_plots(out, scene);
  append_film(out, scene);
  for (const Edit& edit : scene.edits) append_edit(out, edit, "edits", folder);
  for (const Branch& branch : scene.branches) {
    out += fmt::format("\n[[branches]]\nname = {}\nsteps = {}\n", to_toml(branch.name), branch.steps);
    for (const Edit& edit : branch.edits) append_edit(out, edit, "branches.edits", folder);
  }
  return out;
}

PngMetadata png_metadata_of(Scene scene, Index step, const Path& folder, std::size_t max_input_bytes) {
  scene.opens_at = step;
  scene.branches.clear();
  const EmbeddedFiles embedded = embedded_files_of(scene);
  const bool takes_input = scene.input && scene.input->bytes->size() <= max_input_bytes;
  scene.strip_folders();
  return {format_scene(scene, folder), takes_input ? *embedded.input : "",
          embedded.of_objects.size() <= max_input_bytes ? embedded.of_objects : ""};
}

EmbeddedFiles embedded_files_of(const Scene& scene) {
  std::vector<ArchivedFile> distinct;
  std::set<std::string> hashes;
  for (const auto& [name, file] : scene.all_object_files()) {
    if (hashes.insert(file.hash).second) distinct.push_back({file.hash, *file.bytes});
  }
  return {scene.input ? scene.input->bytes : nullptr, distinct.empty() ? "" : pack_frames(distinct)};
}

void write_scene(Scene scene, const Path& path) {
  std::map<Path, Path> places;
  scene.change_files([&](Input& file) {
    const auto [place, is_new] = places.try_emplace(file.path / file.hash, file.path);
    if (is_new) place->second = kept_for(*scene.type, file, std::filesystem::absolute(path).parent_path());
    file.path = place->second;
  });
  write_file(path, format_scene(scene, path.parent_path()));
}

}  // namespace dynascope
