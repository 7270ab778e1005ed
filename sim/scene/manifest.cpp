#include "sim/scene/manifest.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <limits>

#include "kernels/core/error.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;

std::string hash_of_file(const Path& path) {
  return hash_bytes(read_start(path, std::numeric_limits<std::size_t>::max()));
}

// A folder may come from anywhere, and its manifest says what gets deleted.
bool lies_within(const Path& name) {
  return name.has_filename() && name.is_relative() && std::ranges::count(name, Path("..")) == 0;
}

std::string export_name(const Path& folder, const Path& file) {
  std::string name = fs::proximate(fs::absolute(file), fs::absolute(folder));
  std::ranges::replace(name, '\n', ' ');
  return name;
}

void append(const Path& folder, const std::string& line) {
  std::ofstream file(folder / kManifestName, std::ios::app);
  // In one write, since a sweep's shards all add to it.
  if (!(file << line + "\n").flush())
    throw ResourceError(
        fmt::format("cannot write {}: {}", (folder / kManifestName).string(), std::generic_category().message(errno)));
}

}  // namespace

Manifest Manifest::read(const Path& folder) {
  std::ifstream lines(folder / kManifestName);
  Manifest found{folder, lines.is_open()};
  // A last line with no end was cut short by a full disk.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    const std::string kind = line.substr(0, line.find(' '));
    const std::string rest = line.substr(std::min(kind.size() + 1, line.size()));
    const std::size_t space = rest.find(' ');
    if (kind == "file" && lies_within(rest)) found.files.insert(rest);
    if (kind == "scene" && lies_within(rest.substr(space + 1)))
      found.scenes.push_back({rest.substr(space + 1), rest.substr(0, space)});
    if (kind == "export") found.exports.insert(rest);
    if (kind == "command") found.command = rest;
    if (kind == "ended") found.has_ended = true;
  }
  return found;
}

void Manifest::write() const {
  std::string text = "command " + command + "\n";
  for (const auto& [name, hash] : scenes) text += fmt::format("scene {} {}\n", hash, name);
  for (const std::string& name : files) text += "file " + name + "\n";
  for (const std::string& name : exports) text += "export " + name + "\n";
  write_file(folder / kManifestName, text + (has_ended ? "ended\n" : ""));
}

bool Manifest::is_unedited(const std::string& name) const {
  const std::string hash = hash_of_file(folder / name);
  return std::ranges::any_of(scenes, [&](const SceneFile& each) { return each.name == name && each.hash == hash; });
}

void Manifest::adopt_scene(const std::string& name) { scenes.push_back({name, hash_of_file(folder / name)}); }

bool Manifest::has_export(const Path& file) const { return exports.contains(export_name(folder, file)); }

Path Manifest::scene() const {
  const auto last = std::find_if(scenes.rbegin(), scenes.rend(),
                                 [](const SceneFile& each) { return each.name.starts_with("scene."); });
  return folder / (last == scenes.rend() ? "scene.toml" : last->name);
}

Path claim_file(const Path& folder, const std::string& name) {
  append(folder, "file " + name);
  return folder / name;
}

void claim_export(const Path& folder, const Path& file) { append(folder, "export " + export_name(folder, file)); }

void record_end(const Path& folder) { append(folder, "ended"); }

Path write_own_scene(const Scene& scene, const Path& folder, const std::string& stem) {
  const Manifest manifest = Manifest::read(folder);
  std::string name = stem + ".toml";
  for (int number = 2; fs::exists(folder / name) && !manifest.is_unedited(name); ++number)
    name = fmt::format("{}.{}.toml", stem, number);
  AtomicFile file(folder / name);
  write_scene(scene, file.temporary());
  append(folder, fmt::format("scene {} {}", hash_of_file(file.temporary()), name));
  file.commit();
  return folder / name;
}

}  // namespace dynascope
