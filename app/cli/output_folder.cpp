#include "app/cli/output_folder.h"

#include <fmt/format.h>

#include <sstream>

#include "app/cli/ranks.h"
#include "sim/engine/checkpoint.h"
#include "sim/results/isosurface_export.h"
#include "sim/results/shape_export.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;

// What a manifest keeps of a command. A number that does not apply is -1.
struct StoredCommand {
  std::string hash;  // of all that decides the results
  Index steps = -1;
  double time = -1;
  Index every = 0;
  Index frames = 0;
  Index edited_at = -1;  // the step at which --set changed a resumed run

  static StoredCommand parse(const std::string& text) {
    StoredCommand read;
    std::istringstream words(text);
    return words >> read.hash >> read.steps >> read.time >> read.every >> read.frames >> read.edited_at
               ? read
               : StoredCommand{};
  }
  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {} {} {} {}", hash, steps, time, every, frames, edited_at);
  }
  [[nodiscard]] bool has_goal_of(const StoredCommand& other) const {
    return steps == other.steps && time == other.time;
  }
};

StoredCommand stored_command_of(const RunOptions& options, const RunSetup& setup) {
  Scene scene = setup.scene();
  scene.end = setup.goal();
  scene.strip_folders();
  std::string whole = fmt::format("{} {} {} {} {} {}\n{}", kVersion, setup.first_step(), options.every, options.frames,
                                  options.films(), setup.resumes(), format_scene(scene, {}));
  for (const Edit& edit : setup.live_edits()) {
    whole += edit.key + to_toml(edit.value);
    for (const auto& [key, value] : edit.with) whole += key + to_toml(value);
  }
  return {hash_bytes(whole),
          scene.end.steps.value_or(-1),
          scene.end.time.value_or(-1),
          options.every,
          options.frames,
          setup.live_edits().empty() ? -1 : setup.first_step()};
}

bool start_alike(Scene one, Scene other) {
  for (Scene* scene : {&one, &other}) scene->change_files([](Input& file) { file.path = file.hash; });
  return one.type == other.type && one.seed == other.seed && one.parameters == other.parameters;
}

// Whether the folder's results are of a run that starts as this one does.
bool is_record_of(const Manifest& manifest, const Scene& scene) {
  if (!manifest.is_unedited(manifest.scene().filename()))
    return manifest.files.contains(kCheckpointName) || !holds_results(manifest.folder);
  try {
    return start_alike(read_scene(manifest.scene(), embedded_files_of(scene)), scene);
  } catch (const InputError&) {
    return false;
  }
}

// Whether a file is the input, or lies beside it and was read with it.
bool is_part_of(const Input& input, const Path& file) {
  std::error_code ignored;
  if (fs::equivalent(file, input.path, ignored)) return true;
  return holds_frames(*input.bytes) &&
         fs::equivalent(fs::absolute(file).parent_path(), input.path.parent_path(), ignored) &&
         std::ranges::any_of(unpack_frames(*input.bytes, input.path), [&](const ArchivedFile& part) {
           return read_start(file, part.bytes.size() + 1) == part.bytes;
         });
}

struct Export {
  const char* flag;
  std::string name;
  std::vector<Path> files;
};

std::vector<Export> exports_of(const RunOptions& options, const Scene& scene) {
  std::vector<Export> exports;
  exports.reserve(options.exports.size() + 4);
  for (const std::string& name : options.exports) exports.push_back({"--export", name, shape_files(*scene.type, name)});
  if (!options.isosurface.empty())
    exports.push_back({"--isosurface", options.isosurface, isosurface_files(scene.view.layers, options.isosurface)});
  if (!options.video.empty()) exports.push_back({"--video", options.video, {options.video}});
  if (!options.picture.empty()) exports.push_back({"--picture", options.picture, {options.picture}});
  if (!options.report.empty()) exports.push_back({"--report", options.report, {options.report}});
  return exports;
}

}  // namespace

RunOptions with_unfinished_request(RunOptions options) {
  const Path source = fs::absolute(options.source);
  if (source.filename() != kCheckpointName) return options;
  std::error_code absent;
  const auto holds_source = [&](const Path& folder) { return fs::equivalent(source.parent_path(), folder, absent); };
  for (const int number : default_folder_numbers()) {
    if (options.out.empty() && holds_source(default_folder(number))) options.out = default_folder(number);
  }
  if (!holds_source(options.out)) return options;
  const Manifest manifest = Manifest::read(options.out);
  if (manifest.has_ended || !manifest.files.contains(kCheckpointName)) return options;
  const StoredCommand request = StoredCommand::parse(manifest.command);
  if (options.every == 0) options.every = request.every;
  if (options.steps || options.until) return options;
  if (request.steps >= 0) options.steps = request.steps;
  if (request.time >= 0) options.until = to_toml(request.time);
  if (!options.films() && ranks() == nullptr) options.frames = request.frames;
  return options;
}

Path choose_folder(const RunOptions& options, Communicator* communicator,
                   const std::function<bool(const Path&)>& is_own, const std::function<void(const Path&)>& take) {
  int number = 1;
  const auto chosen = [&] { return options.out.empty() ? default_folder(number) : Path(options.out); };
  if (communicator == nullptr || communicator->rank() == 0) {
    if (options.out.empty() && !options.force) {
      number = take_default_folder(is_own, take);
    } else {
      take(chosen());
    }
  }
  if (communicator != nullptr) number = communicator->all_gather(number)[0];
  return chosen();
}

OutputFolder::OutputFolder(const RunOptions& options, const RunSetup& setup, Communicator* communicator)
    : options_(options),
      setup_(setup),
      names_(names_written_by(setup.scene(), options.frames > 0, options.plots)),
      command_(stored_command_of(options, setup).text()) {
  if (!setup.goal().is_set()) throw InputError(options.source + " has no [end]. Give --steps or --until");
  folder_ = choose_folder(
      options, communicator, [&](const Path& folder) { return is_unfinished_here(Manifest::read(folder)); },
      [&](const Path& folder) { take(folder); });
  if (communicator == nullptr || communicator->rank() == 0) {
    check_can_write(folder_ / kManifestName);
    if (options.frames > 0 && fs::exists(folder_ / "frames")) check_can_write(folder_ / frame_name(options.frames));
    check_exports();
  }
  if (communicator != nullptr) start_ = communicator->all_gather(start_)[0];
}

bool OutputFolder::has_source(const Path& folder) const {
  std::error_code absent;
  return setup_.resumes() && fs::equivalent(options_.source, folder / kCheckpointName, absent);
}

bool OutputFolder::is_unfinished_here(const Manifest& manifest) const {
  return !manifest.has_ended && manifest.command == command_;
}

void OutputFolder::take(const Path& folder) {
  folder_ = folder;
  start_ = Start::Afresh;
  lock_.emplace(folder, LockUse::Alone);
  const Manifest manifest = own_files(folder, names_);
  if (has_source(folder) && is_record_of(manifest, setup_.scene())) {
    start_ = Start::OwnCheckpoint;
    names_ = [others = names_](const std::string& name) { return name != kCheckpointName && others(name); };
  }
  refuse_folder_for_run(folder, names_);
  if (options_.force) return;
  if (continues()) return refuse_to_lose_later_results(manifest);
  const bool has_checkpoint = fs::exists(folder / kCheckpointName);
  // Another checkpoint may have been saved over its own.
  if (is_unfinished_here(manifest) &&
      (!has_checkpoint || start_alike(read_checkpoint_scene(folder / kCheckpointName), setup_.scene()))) {
    // An encoder cannot take up a film part way, so that needs its frames.
    if (has_checkpoint && (options_.video.empty() || options_.frames > 0)) start_ = Start::SameCommand;
  } else if (holds_results(folder)) {
    throw FolderTaken(folder.string() +
                      " holds another run's results. Choose another --out, or replace them with --force");
  }
}

// They may go if this run takes the same course, and at least as far.
void OutputFolder::refuse_to_lose_later_results(const Manifest& manifest) const {
  const Index last = last_step_written(manifest);
  if (last <= setup_.first_step() || is_unfinished_here(manifest)) return;
  const StoredCommand earlier = StoredCommand::parse(manifest.command);
  const StoredCommand own = StoredCommand::parse(command_);
  const bool goes_as_far =
      own.steps >= last || own.has_goal_of(earlier) || (earlier.time >= 0 && own.time >= earlier.time);
  if (!goes_as_far || own.edited_at >= 0 || earlier.edited_at == setup_.first_step() || earlier.hash.empty())
    throw InputError(folder_.string() +
                     " holds results from after its checkpoint, which this run would not make again. Choose another "
                     "--out, or discard those with --force");
}

void OutputFolder::check_exports() const {
  const Manifest manifest = Manifest::read(folder_);
  const bool goes_on = !manifest.has_ended && (continues() || is_unfinished_here(manifest));
  std::error_code error;
  for (const auto& [flag, name, files] : exports_of(options_, setup_.scene())) {
    if (const Path folder = fs::absolute(name).parent_path(); !fs::is_directory(folder, error))
      throw InputError(fmt::format("{} {}: there is no folder {}", flag, name, folder.string()));
    for (const Path& file : files) {
      if (setup_.scene().input && is_part_of(*setup_.scene().input, file))
        throw InputError(
            fmt::format("{} {} would replace the input, {}. Choose another name", flag, name, file.string()));
      for (const auto& [object, input] : setup_.scene().all_object_files()) {
        if (is_part_of(input, file))
          throw InputError(
              fmt::format("{} {} would replace the file of the object '{}'. Choose another name", flag, name, object));
      }
      if (!options_.force && fs::exists(file, error) && !(goes_on && manifest.has_export(file)))
        throw InputError(fmt::format("{} exists. Choose another {}, or replace it with --force", file.string(), flag));
      check_can_write(file);
    }
  }
}

void OutputFolder::begin(Index step) const {
  if (!continues()) return begin_results(folder_, names_, command_, options_.source);
  Manifest manifest = own_files(folder_, names_);
  manifest.files.insert(kCheckpointName);
  // While nothing else is asked for, the first command can still take the run up.
  const StoredCommand earlier = StoredCommand::parse(manifest.command);
  const StoredCommand own = StoredCommand::parse(command_);
  if (manifest.has_ended || earlier.hash.empty() || !own.has_goal_of(earlier) || own.every != earlier.every ||
      own.frames != earlier.frames || own.edited_at >= 0)
    manifest.command = command_;
  continue_results(manifest, step);
}

void OutputFolder::claim_exports() const {
  for (const Export& each : exports_of(options_, setup_.scene())) {
    for (const Path& file : each.files) claim_export(folder_, file);
  }
}

}  // namespace dynascope
