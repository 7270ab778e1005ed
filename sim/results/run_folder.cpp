#include "sim/results/run_folder.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "kernels/comm/communicator.h"
#include "sim/base/folder_lock.h"
#include "sim/results/probe_files.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFrame = R"(frames/\d{6}\.png)";
constexpr std::array kFixedNames = {"series.csv", "results.pvd", "summary.json", kCheckpointName};

struct StateFile {
  std::string output;
  Index step;
};

std::optional<StateFile> as_state_file(const std::string& name) {
  static const std::regex pattern(R"((\w+?)(_rank\d+)?_(\d{9,18})\.p?vt[ipu])");
  std::smatch found;
  if (!std::regex_match(name, found, pattern)) return std::nullopt;
  return StateFile{found[1], std::stoll(found[3])};
}

bool is_frame(const std::string& name) {
  static const std::regex pattern(kFrame);
  return std::regex_match(name, pattern);
}

bool has(const Path& folder, const std::string& name) {
  std::error_code absent;
  return fs::exists(folder / name, absent);
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const std::string within : {"", "frames/", "cases/"}) {
    for (const auto& entry : fs::directory_iterator(folder / within, absent))
      names.push_back(within + entry.path().filename().string());
  }
  return names;
}

// What a killed run was writing may be large, and is hidden.
void remove_unfinished(const Manifest& manifest) {
  std::map<Path, std::set<std::string>> by_folder;
  const auto add = [&](const Path& file) { by_folder[file.parent_path()].insert(file.filename()); };
  for (const std::string& name : manifest.files) add(manifest.folder / name);
  for (const std::string& name : manifest.exports) add(manifest.folder / name);
  add(manifest.scene());
  add(manifest.folder / kManifestName);
  const std::regex partial(R"((?:\.partial-\d+-)+(.+))");
  std::error_code ignored;
  for (const auto& [folder, names] : by_folder) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      const std::string name = entry.path().filename();
      if (std::smatch found; std::regex_match(name, found, partial) && names.contains(found[1]))
        fs::remove(entry.path(), ignored);
    }
  }
}

// Removes those of its files that `goes` picks, from the disk and from the manifest.
void remove_files(Manifest& manifest, const FileNames& goes) {
  std::erase_if(manifest.files, [&](const std::string& name) {
    if (!goes(name)) return false;
    fs::remove(manifest.folder / name);
    return true;
  });
}

}  // namespace

FileNames names_written_by(const Scene& scene, bool has_frames, const std::vector<std::string>& plots) {
  std::set<std::string> names(kFixedNames.begin(), kFixedNames.end());
  for (const Probe& probe : scene.view.probes) {
    for (const std::string& name : probe_file_names(probe)) names.insert(name);
  }
  for (const std::string& plot : scene.view.plot_names(*scene.type)) {
    for (const std::string& format : plots) names.insert(plot_name(plot, format));
  }
  return [names, has_frames, type = scene.type](const std::string& name) {
    const std::optional<StateFile> state = as_state_file(name);
    return state ? state->output == "fields" || type->find_output(state->output) != nullptr
                 : names.contains(name) || (has_frames && is_frame(name));
  };
}

std::vector<std::string> names_matching(const Path& folder, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<std::string> names = names_in(folder);
  std::erase_if(names, [&](const std::string& name) { return !std::regex_match(name, expression); });
  return names;
}

Manifest own_files(const Path& folder, const FileNames& wanted) {
  Manifest manifest = Manifest::read(folder);
  const bool is_sweep = has(folder, "sweep.json");
  if (manifest.exists || !has(folder, "scene.toml") ||
      !(is_sweep || has(folder, "results.pvd") || has(folder, "summary.json")))
    return manifest;
  manifest.exists = true;
  const std::string listed = read_start(folder / "results.pvd", std::size_t{1} << 30U);
  for (const std::string& name : names_in(folder)) {
    if (std::ranges::count(kFixedNames, name) > 0 || is_frame(name) || (wanted && wanted(name)) ||
        (as_state_file(name) && listed.find('"' + name + '"') != std::string::npos))
      manifest.files.insert(name);
  }
  // A scene that is newer than what was written after it has been edited.
  const std::string later = is_sweep ? "sweep.csv" : "summary.json";
  if (has(folder, later) && fs::last_write_time(folder / "scene.toml") <= fs::last_write_time(folder / later))
    manifest.adopt_scene("scene.toml");
  return manifest;
}

bool holds_results(const Path& folder) {
  const Manifest manifest = own_files(folder);
  return (manifest.exists && has(folder, manifest.scene().filename())) ||
         std::ranges::any_of(manifest.files, [&](const std::string& name) { return has(folder, name); });
}

void refuse_users_files(const Path& folder, const FileNames& wanted) {
  const Manifest manifest = own_files(folder, wanted);
  const auto refuse = [&](const std::string& name) {
    throw FolderTaken((folder / name).string() +
                      " was not written by a run here, and would be replaced. Rename it, or choose another folder");
  };
  if (!manifest.exists && has(folder, "scene.toml")) refuse("scene.toml");
  for (const std::string& name : names_in(folder)) {
    if (!manifest.files.contains(name) && wanted(name)) refuse(name);
  }
}

void refuse_folder_for_run(const Path& folder, const FileNames& wanted) {
  if (has(folder, "sweep.json"))
    throw FolderTaken(folder.string() + " holds a sweep, which a single run does not replace. Choose another folder");
  refuse_users_files(folder, wanted);
}

void check_can_write(const Path& file) { const AtomicFile trial(file); }

void begin_results(const Path& folder, const FileNames& wanted, const std::string& command, const Path& source) {
  Manifest earlier = own_files(folder, wanted);
  // From here on, a kill leaves results that are known to be a run's, and that no other command goes on with.
  if (earlier.command != command) earlier.command.clear();
  if (earlier.exists) earlier.write();
  std::error_code absent;
  const auto is_source = [&](const std::string& name) { return fs::equivalent(folder / name, source, absent); };
  remove_unfinished(earlier);
  remove_files(earlier, [&](const std::string& name) { return !is_source(name); });
  Manifest next{.folder = folder, .files = earlier.files, .command = command};
  for (const Manifest::SceneFile& scene : earlier.scenes) {
    if (is_source(scene.name)) {
      next.scenes.push_back(scene);
    } else if (earlier.is_unedited(scene.name)) {
      fs::remove(folder / scene.name);
    }
  }
  // The command may be killed again before it has replaced them.
  next.exports = earlier.has_ended ? std::set<std::string>() : earlier.exports;
  next.write();
}

void continue_results(Manifest manifest, Index step) {
  remove_unfinished(manifest);
  remove_files(manifest, [&](const std::string& name) {
    const std::optional<StateFile> state = as_state_file(name);
    return state ? state->step > step : name == "summary.json";
  });
  if (std::exchange(manifest.has_ended, false)) manifest.exports.clear();
  manifest.write();
}

Index last_step_written(const Manifest& manifest) {
  Index last = -1;
  for (const std::string& name : manifest.files) {
    if (const std::optional<StateFile> state = as_state_file(name); state && has(manifest.folder, name))
      last = std::max(last, state->step);
  }
  return last;
}

Index count_frames(const Path& folder) { return std::ssize(names_matching(folder, kFrame)); }

std::string frame_name(Index number) { return fmt::format("frames/{:06}.png", number); }

std::string plot_name(const std::string& plot, const std::string& format) {
  return fmt::format("plot.{}.{}", plot, format);
}

void remove_frames(const Path& folder, Index first) {
  Manifest manifest = Manifest::read(folder);
  remove_files(manifest,
               [from = frame_name(first)](const std::string& name) { return is_frame(name) && name >= from; });
}

Path default_folder(int number) { return number == 1 ? "dynascope-out" : fmt::format("dynascope-out-{}", number); }

std::set<int> default_folder_numbers() {
  std::set<int> numbers = {1};
  for (const std::string& name : names_matching(".", R"(dynascope-out-[1-9]\d{0,8})"))
    numbers.insert(std::stoi(name.substr(name.rfind('-') + 1)));
  return numbers;
}

int take_default_folder(const std::function<bool(const Path&)>& is_own, const std::function<void(const Path&)>& take) {
  const auto takes = [&](int number) {
    try {
      take(default_folder(number));
      return true;
    } catch (const FolderTaken&) {
      return false;
    }
  };
  for (const int number : default_folder_numbers()) {
    if (is_own(default_folder(number)) && takes(number)) return number;
  }
  int number = 1;
  while (!takes(number)) ++number;
  return number;
}

void write_series(const Path& folder, const SimulationType& type, const Series& series) {
  write_file(claim_file(folder, "series.csv"), format_csv(type.metrics, series));
}

void write_summary(const Path& folder, Run& run, const Summary& summary) {
  const SimulationType& type = *run.scene().type;
  const std::vector<double> values = run.metrics();
  nlohmann::ordered_json metrics = nlohmann::ordered_json::object();
  // What is not finite is written as null.
  for (std::size_t i = 0; i < values.size(); ++i) metrics[type.metrics[i].name] = run.fault() ? kUndefined : values[i];
  nlohmann::ordered_json json = {{"status", summary.status},
                                 {"simulation", type.name},
                                 {"version", kVersion},
                                 {"backend", backend_name(run.executor().backend())},
                                 {"display_path", summary.display_path},
                                 {"steps", run.clock().step},
                                 {"time", run.clock().time()},
                                 {"seconds", summary.seconds},
                                 {"state_hash", summary.state_hash},
                                 {"metrics", metrics},
                                 {"warnings", summary.warnings}};
  json["derived"] = nlohmann::ordered_json::object();
  for (const auto& [label, value] : run.simulation().derived()) json["derived"][label] = value;
  for (const ProbeRecord& record : summary.probes) {
    for (std::size_t i = 0; i < record.columns.size(); ++i)
      json["probes"][record.probe.name][record.columns[i].name] = record.values[i];
    if (record.probe.settings.schema().has("spectrum"))
      json["probes"][record.probe.name]["frequency"] = record.spectrum().frequency;
  }
  if (run.executor().communicator() != nullptr) json["ranks"] = run.executor().communicator()->size();
  if (!is_root_rank(run.executor())) return;
  write_file(claim_file(folder, "summary.json"),
             json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace dynascope
