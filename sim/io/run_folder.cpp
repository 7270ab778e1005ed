#include "sim/io/run_folder.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>
#include "kernels/core/error.h"
#include "kernels/core/team.h"

namespace dynascope {
namespace {

std::vector<Path> matching(const Path& folder, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<Path> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (std::regex_match(entry.path().filename().string(), expression)) found.push_back(entry.path());
  }
  return found;
}

std::vector<Path> frames(const Path& folder) { return matching(folder / "frames", R"(\d{6}\.png)"); }

std::vector<Path> states_after(const Path& folder, Index step) {
  std::vector<Path> states = matching(folder, R"(\w+_\d{9,18}\.p?vt[ipu])");
  std::erase_if(states, [&](const Path& path) {
    const std::string name = path.stem();
    return std::stoll(name.substr(name.rfind('_') + 1)) <= step;
  });
  return states;
}

std::vector<Path> results(const Path& folder) {
  return matching(
      folder,
      R"(scene\.toml|series\.csv|results\.pvd|checkpoint\.h5|summary\.json|(probe|plot)\.[\w.-]+\.(csv|svg|pdf)|\w+_\d{9,}\.p?vt[ipu])");
}

// What a killed run was writing may be large, and is hidden.
void remove_unfinished(const Path& folder) {
  for (const Path& path : matching(folder, R"(\.partial-\d+-(checkpoint\.h5|\w+_\d{9,}\.p?vt[ipu]))"))
    std::filesystem::remove(path);
}

}  // namespace

bool holds_results(const Path& folder) { return !results(folder).empty() || !frames(folder).empty(); }

void refuse_users_files(const Path& folder) {
  std::error_code absent;
  if (std::filesystem::exists(folder, absent) && !std::filesystem::is_directory(folder, absent))
    throw InputError(folder.string() + " is a file. Name a folder for the results");
  const auto has = [&](const char* name) { return std::filesystem::exists(folder / name, absent); };
  if (has("scene.toml") && !has("results.pvd") && !has("summary.json") && !has("sweep.json"))
    throw InputError((folder / "scene.toml").string() +
                     " would be replaced by the results' own. Rename it, or choose another folder");
}

void refuse_folder_for_run(const Path& folder) {
  refuse_users_files(folder);
  if (std::error_code absent; std::filesystem::exists(folder / "sweep.json", absent))
    throw InputError(folder.string() + " holds a sweep, which a single run does not replace. Choose another folder");
}

void remove_frames(const Path& folder) {
  for (const Path& path : frames(folder)) std::filesystem::remove(path);
}

void remove_results(const Path& folder, const Path& source) {
  std::error_code absent;
  // Whenever this is killed, no scene may be left without results.pvd, or it would pass for a user's own.
  const bool keeps_scene = std::filesystem::equivalent(folder / "scene.toml", source, absent);
  if (!keeps_scene) std::filesystem::remove(folder / "scene.toml", absent);
  for (const Path& path : results(folder)) {
    if (!std::filesystem::equivalent(path, source, absent) && !(keeps_scene && path.filename() == "results.pvd"))
      std::filesystem::remove(path);
  }
  remove_frames(folder);
  remove_unfinished(folder);
}

void remove_results_after(const Path& folder, Index step) {
  for (const Path& path : states_after(folder, step)) std::filesystem::remove(path);
  std::filesystem::remove(folder / "summary.json");
  remove_unfinished(folder);
}

bool holds_results_after(const Path& folder, Index step) { return !states_after(folder, step).empty(); }

Index count_frames(const Path& folder) { return std::ssize(frames(folder)); }

Path frame_path(const Path& folder, Index number) { return folder / "frames" / fmt::format("{:06}.png", number); }

void write_summary(const Path& folder, Run& run, const Summary& summary) {
  const SimulationType& type = *run.scene().type;
  const std::vector<double> values = run.simulation().metrics();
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
                                 {"state_hash", run.state_hash()},
                                 {"metrics", metrics},
                                 {"warnings", summary.warnings}};
  for (const ProbeRecord& record : summary.probes) {
    for (std::size_t i = 0; i < record.columns.size(); ++i)
      json["probes"][record.probe.name][record.columns[i].name] = record.values[i];
    if (record.probe.settings.schema().has("spectrum"))
      json["probes"][record.probe.name]["frequency"] = record.spectrum().frequency;
  }
  if (run.executor().team() != nullptr) json["ranks"] = run.executor().team()->size();
  if (!leads(run.executor())) return;
  write_file(folder / "summary.json", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace dynascope
