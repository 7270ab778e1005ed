#include "sim/script/scripted_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sim/base/folder_lock.h"
#include "sim/base/stopwatch.h"
#include "sim/base/text.h"
#include "sim/engine/checkpoint.h"
#include "sim/engine/state_arrays.h"
#include "sim/results/present_results.h"
#include "sim/results/probe_files.h"

namespace dynascope {
namespace {

constexpr double kSecondsBetweenPauses = 0.03;
constexpr Index kEndless = std::numeric_limits<Index>::max();

// The same for each way of naming it.
Path whole_path(const Path& path) { return (std::filesystem::absolute(path) / "").lexically_normal().parent_path(); }

std::string summary_hash(const Path& folder) { return hash_bytes(read_start(folder / "summary.json", 1U << 20U)); }

}  // namespace

Backend backend_named(const std::string& name) {
  if (name == "cpu") return Backend::Cpu;
  if (name != "auto" && name != "cuda")
    throw InputError(fmt::format("the back end {} is not known. Use auto, cuda or cpu", quote(name)));
  if (gpu_info().usable) return Backend::Cuda;
  if (name == "cuda") throw ResourceError("the back end cuda cannot run: " + gpu_info().why_not + ". Use cpu");
  return Backend::Cpu;
}

ScriptedRun::ScriptedRun(const ScriptOptions& options)
    : options_(options),
      executor_(options.backend, options.threads),
      pool_(std::make_shared<ArrayPool>(options.backend, true)) {}

ScriptedRun::ScriptedRun(const Scene& scene, const ScriptOptions& options) : ScriptedRun(options) {
  Scene own = scene;
  if (own.opens_at) own.end = {.steps = own.opens_at};
  run_ = std::make_unique<Run>(executor_, own);
  begin();
}

ScriptedRun::ScriptedRun(const Path& checkpoint, const ScriptOptions& options) : ScriptedRun(options) {
  run_ = resume(executor_, checkpoint);
  checkpoints_.insert(whole_path(checkpoint));
  begin();
}

void ScriptedRun::begin() {
  const std::vector<Probe>& probes = run_->scene().view.probes;
  sampler_ = std::make_unique<ProbeSampler>(executor_, probe_rows_that_fit(probes));
  sampler_->set(*run_, probes);
}

std::unique_ptr<ScriptedRun> ScriptedRun::branch() {
  refuse_fault();
  std::unique_ptr<ScriptedRun> other(new ScriptedRun(options_));
  const Snapshot state = run_->snapshot();
  sampler_->refresh(*run_);
  const ProbeSampler::TrackerStates tracks = sampler_->memory();
  executor_.wait();
  other->run_ = std::make_unique<Run>(other->executor_, run_->scene(), state);
  other->begin();
  other->sampler_->take_records(sampler_->records());
  other->sampler_->restore_trackers(*other->run_, tracks);
  other->series_ = series_;
  other->executor_.wait();
  return other;
}

void ScriptedRun::refuse_fault() const {
  if (const std::optional<std::string>& fault = run_->fault()) throw DivergedError(*fault);
}

// By the step alone, so that the rows do not depend on how a script divides its calls.
Index ScriptedRun::row_spacing() const {
  constexpr Index kRowsForEachDoubling = 50;
  if (options_.every > 0) return options_.every;
  const SimulationType& type = *run_->scene().type;
  const Index least = type.has_long_steps ? 1 : Run::kCheckEvery;
  const auto spread = static_cast<std::uint64_t>(run_->clock().step / (least * kRowsForEachDoubling));
  return least * static_cast<Index>(std::bit_floor(spread | 1U));
}

void ScriptedRun::take_steps(Index steps, const Moment& stop, const Pause& pause) {
  const Clock start = run_->clock();
  // Only now, so that it has what was written before the first step.
  if (series_.empty()) record(series_, *run_);
  double unpaused = 0;
  for (Index left = steps; left > 0 && !run_->fault() && !run_->reached(stop);) {
    const Index before = run_->clock().step;
    const Index to_row = row_spacing() - before % row_spacing();
    const double seconds = seconds_taken([&] {
      sampler_->advance(*run_, std::min({run_->whole_strides(batch_), left, to_row}), stop);
      if (run_->clock().step - before == to_row && !run_->fault()) record(series_, *run_);
      executor_.wait();
    });
    const Index taken = run_->clock().step - before;
    left -= taken;
    const double fitting = kSecondsBetweenPauses * static_cast<double>(taken) / std::max(seconds, 1e-9);
    batch_ = std::llround(std::clamp(fitting, 1.0, std::min(8 * static_cast<double>(batch_), 1e15)));
    unpaused += seconds;
    if (!pause || unpaused < kSecondsBetweenPauses / 2) continue;
    unpaused = 0;
    const auto done = static_cast<double>(steps - left);
    if (stop.time) {
      pause(std::min((run_->clock().time() - start.time()) / (*stop.time - start.time()), 1.0));
    } else {
      pause(stop.finished ? kUndefined : done / static_cast<double>(steps));
    }
  }
  refuse_fault();
}

void ScriptedRun::advance(Index steps, const Pause& pause) {
  constexpr Index kMaxSteps = 9'000'000'000'000'000;
  if (steps < 0 || steps > kMaxSteps - run_->clock().step)
    throw InputError(fmt::format("{} steps are asked for, where 0 to 9e15 are expected", steps));
  // A short call has no time for what only a long one needs.
  if (std::exchange(has_end_, false) || steps > Run::kCheckEvery) run_->end_at({.steps = run_->clock().step + steps});
  take_steps(steps, {}, pause);
}

void ScriptedRun::advance_to(const Moment& moment, const Pause& pause) {
  const Moment goal = moment.is_set() ? moment : run_->scene().end;
  if (!goal.is_set()) throw InputError("this scene has no end. Give a count of steps or a time");
  check_end(*run_->scene().type, goal);
  run_->end_at(goal);
  has_end_ = true;
  take_steps(goal.steps ? goal.steps_from(run_->clock()) : kEndless, goal, pause);
  run_->check_health();
  refuse_fault();
}

void ScriptedRun::set(const Assignment& change, const std::vector<Assignment>& with) {
  if (View::owns(change.key) || change.key == "quality")
    throw InputError(change.key + " cannot change during a run. Set it in the scene, and start a new run");
  Settings settings = run_->settings();
  std::optional<Input> file;
  const auto value_of = [&](const std::string& key, const Assignment& given) {
    const std::optional<Input> own = file_of(given, key);
    if (own) file = own;
    settings.set_from_text(key, own ? own->path.string() : given.text);
    return settings.schema().has(key) ? settings[key] : kNoRole;
  };
  const Value value = value_of(change.key, change);
  Changes values;
  for (const Assignment& each : with)
    values.emplace_back(each.key, value_of(change.key.substr(0, change.key.rfind('.') + 1) + each.key, each));
  run_->edit(change.key, value, values, file);
  batch_ = std::min<Index>(batch_, 8);
}

void ScriptedRun::write(const std::string& name, const ArrayView& array) {
  refuse_fault();
  run_->write(name, array);
}

void ScriptedRun::paint(const Stroke& stroke) { run_->paint(stroke); }

std::vector<const Output*> ScriptedRun::outputs() const {
  std::vector<const Output*> offered;
  for (const Output& each : run_->scene().type->outputs) {
    if (run_->simulation().offers(each.quantity.name)) offered.push_back(&each);
  }
  return offered;
}

OutputArrays ScriptedRun::output(const std::string& name) {
  const Output* wanted = run_->scene().type->find_output(name);
  if (wanted == nullptr || !run_->simulation().offers(name)) {
    std::vector<std::string> names;
    for (const Output* each : outputs()) names.push_back(each->quantity.name);
    throw InputError(fmt::format("this run has no output {}. {}", quote(name), suggest(name, names)));
  }
  OutputArrays found = arrays_of(*run_, *wanted, *pool_, {}, true);
  if (!wanted->is_field() && wanted->type != Output::Type::SpaceTime) return found;
  NamedArray& field = found.arrays[0];
  const Int3 points = found.grid.points;
  std::vector<Index> shape = wanted->is_field() ? shape_of_grid(points) : std::vector<Index>{points.y, points.x};
  if (field.components > 1) shape.push_back(field.components);
  field.array = field.array.reshaped(std::move(shape));
  return found;
}

Array ScriptedRun::read(const std::string& name) {
  if (const Output* field = run_->scene().type->find_output(name); field != nullptr && field->is_field())
    return output(name).arrays[0].array;
  const Writable wanted = find_writable(run_->simulation(), name);
  Array rows(executor_, run_->simulation().read(name), wanted.element, wanted.shape, *pool_);
  executor_.wait();
  return rows;
}

Series ScriptedRun::series() {
  Series rows = series_;
  if (!run_->fault()) record(rows, *run_);
  return rows;
}

void ScriptedRun::save(const Path& folder, bool force) {
  const Path whole = whole_path(folder);
  const bool is_own = saved_.contains(whole) && saved_[whole] == summary_hash(whole);
  if (!force && !is_own && holds_results(folder))
    throw FolderTaken(folder.string() + " holds another run's results. Choose another folder, or give force=True");
  write_present_results(folder, *run_, *sampler_, run_->scene().view, series_, executor_.on_gpu() ? "none" : "cpu",
                        checkpoints_.contains(whole / kCheckpointName) ? whole / kCheckpointName : Path());
  record_end(folder);
  saved_[whole] = summary_hash(whole);
}

void ScriptedRun::checkpoint(const Path& path) {
  run_->check_health();
  refuse_fault();
  write_checkpoint(*run_, run_->scene(), path);
  checkpoints_.insert(whole_path(path));
}

}  // namespace dynascope
