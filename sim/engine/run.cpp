#include "sim/engine/run.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "kernels/comm/communicator.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/engine/state_arrays.h"
#include "sim/formats/npy_file.h"

namespace dynascope {
namespace {

class EachEntry : public StateVisitor {
 public:
  explicit EachEntry(std::function<void(const StateEntry&)> work, bool overwrites = false)
      : work_(std::move(work)), overwrites_(overwrites) {}
  void visit(const StateEntry& entry) override { work_(entry); }
  [[nodiscard]] bool overwrites() const override { return overwrites_; }

 private:
  std::function<void(const StateEntry&)> work_;
  bool overwrites_;
};

void check_splits(const SimulationType& type, const Settings& settings) {
  const char* why = type.factory->prevents_split != nullptr ? type.factory->prevents_split(settings) : "";
  if (why == nullptr) return;
  throw InputError(
      fmt::format("{}{}{} cannot be split over ranks. Run it without mpirun, or give ranks the cases of a sweep",
                  type.name, *why != 0 ? " with " : "", why));
}

// Returns whether the edit rebuilds the solver.
bool apply_and_test_rebuild(const SimulationType& type, const Edit& edit, Settings& settings, ObjectFiles& files) {
  const Schema& schema = settings.schema();
  const bool is_objects = !edit.key.empty() && (!schema.has(edit.key) || !schema[edit.key].object.empty());
  const std::optional<Settings> before = is_objects ? std::optional(settings) : std::nullopt;
  edit.apply_to(settings, files);
  if (!before || type.effect_of(*before, edit.key, settings) != Applies::OnRebuild) return false;
  std::ignore = with_object_metrics(type, settings);  // it refuses a name whose metrics are taken
  return true;
}

}  // namespace

void check_fits(const std::string& key, Index least, Index given, Backend backend, std::size_t available,
                const std::function<double(Index)>& bytes_at) {
  const auto room = static_cast<double>(available);
  const double needed = bytes_at(given);
  if (needed <= room) return;
  Index size = least;
  for (Index too_large = given; too_large - size > 1;) {
    const Index middle = (size + too_large) / 2;
    (bytes_at(middle) > 0.95 * room ? too_large : size) = middle;
  }
  throw TooLargeError(
      fmt::format("{} = {} needs {} of {}memory, and {} is free. {}", key, given, format_bytes(needed),
                  backend == Backend::Cuda ? "GPU " : "", format_bytes(room),
                  bytes_at(size) <= room ? fmt::format("{} = {} would fit", key, size) : "No size would fit"));
}

void check_fits(const SimulationType& type, const Settings& settings, Backend backend, std::size_t available) {
  if (type.factory->bytes_needed(settings) <= static_cast<double>(available)) return;
  const std::string& key = type.factory->size_key;
  check_fits(key, static_cast<Index>(settings.schema()[key].low), settings.integer(key), backend, available,
             [&](Index size) {
               Settings smaller = settings;
               smaller.set(key, size);
               return type.factory->bytes_needed(smaller);
             });
}

void for_each_piece(Executor& executor, const StateEntry& entry, bool overwrite,
                    const std::function<void(std::size_t, void*, std::size_t)>& work) {
  const bool in_place = entry.on_host || !executor.on_gpu();
  Communicator* communicator = entry.own && !overwrite ? executor.communicator() : nullptr;
  const auto [first, past] = entry.own.value_or(std::pair<Index, Index>(0, entry.count));
  const ByteRange own{first * element_bytes(entry.element), past * element_bytes(entry.element)};
  const std::vector<ByteRange> all = communicator != nullptr ? communicator->all_gather(own) : std::vector<ByteRange>();
  std::vector<char> piece(in_place && communicator == nullptr ? 0 : std::min(Executor::kStagingBytes, entry.bytes()));
  for (std::size_t at = own.from; at < own.to; at += Executor::kStagingBytes) {
    const std::size_t bytes = std::min(Executor::kStagingBytes, own.to - at);
    char* data = static_cast<char*>(entry.data) + at;
    char* on_host = in_place ? data : piece.data();
    if (!in_place && !overwrite) executor.download(on_host, data, bytes);
    if (communicator == nullptr || communicator->rank() == 0) {
      work(at, on_host, bytes);
    } else {
      communicator->start(std::array{Communicator::Message{0, 0, {on_host, bytes}}}, {});
      communicator->finish();
    }
    if (!in_place && overwrite) executor.upload(data, on_host, bytes);
  }
  for (int rank = 1; rank < std::ssize(all) && is_root_rank(executor); ++rank) {
    for (std::size_t at = all[rank].from; at < all[rank].to; at += Executor::kStagingBytes) {
      const std::size_t bytes = std::min(Executor::kStagingBytes, all[rank].to - at);
      communicator->start({}, std::array{Communicator::Message{rank, 0, {piece.data(), bytes}}});
      communicator->finish();
      work(at, piece.data(), bytes);
    }
  }
}

Run::Run(Executor& executor, const Scene& scene, Progress progress)
    : executor_(executor), scene_(scene), next_edit_(progress.edits), last_sound_step_(progress.step) {
  scene_.follow_parameters();
  scene_.branches.clear();
  scene_.opens_at.reset();
  settings_ = scene_.parameters;
  files_ = scene_.files;
  std::optional<Rebuild> rebuild;
  for (Index i = 0; i < progress.edits; ++i) {
    if (apply_and_test_rebuild(*scene_.type, scene_.edits[i], settings_, files_))
      rebuild = rebuild_after(i, scene_.edits[i], settings_);
  }
  simulation_ = create(settings_, files_, rebuild ? &*rebuild : nullptr, progress.step + progress.edits > 0);
  if (const SimulationType* bare = simulation_->own_type()) {
    const SimulationType& own = with_object_metrics(*bare, scene_.parameters, scene_.later_objects);
    scene_.view.adapt(*std::exchange(scene_.type, &own), own);
  }
  find_columns();
}

std::unique_ptr<Simulation> Run::create(const Settings& settings, const ObjectFiles& files, const Rebuild* rebuild,
                                        bool resumes) const {
  const int ranks = executor_.communicator() != nullptr ? executor_.communicator()->size() : 1;
  if (ranks > 1) check_splits(*scene_.type, settings);
  if (const auto checks_own = scene_.type->factory->checks_own_size; checks_own == nullptr || !checks_own(settings))
    check_fits(*scene_.type, settings, executor_.backend(), ranks * free_memory(executor_.backend()));
  return scene_.type->factory->create(
      executor_, {settings, scene_.parameters, scene_.seed, scene_.input, files, resumes, rebuild, &scene_.files});
}

Rebuild Run::rebuild_after(Index edits, const Edit& last, const Settings& settings) const {
  Rebuild rebuild{settings, {last.object()}};
  for (const Edit& edit : std::span(scene_.edits).first(edits)) rebuild.edited.insert(edit.object());
  return rebuild;
}

void Run::find_columns() {
  columns_.clear();
  const SimulationType& own = with_object_metrics(*scene_.type, settings_);
  if (&own == scene_.type) return;
  std::map<std::string, std::size_t> places;
  for (const Quantity& metric : scene_.type->metrics) places.emplace(metric.name, places.size());
  for (const Quantity& metric : own.metrics) columns_.push_back(places.at(metric.name));
}

Run::Run(Executor& executor, const Scene& scene) : Run(executor, scene, Progress{0, 0}) { apply_due_edits(); }

Run::Run(Executor& executor, const Scene& scene, Index step, StateVisitor& source)
    : Run(executor, scene, Progress{step, scene.edits_until(step)}) {
  list_state(source);
}

Run::Run(Executor& executor, const Scene& scene, const Snapshot& snapshot)
    : Run(executor, scene, Progress{snapshot.step, snapshot.edits}) {
  auto host = snapshot.on_host.begin();
  auto device = snapshot.on_device.begin();
  EachEntry restore(
      [&](const StateEntry& entry) {
        if (entry.on_host) {
          std::memcpy(entry.data, (host++)->data(), entry.bytes());
        } else {
          executor.copy(entry.data, (device++)->data(), entry.bytes());
        }
      },
      true);
  list_state(restore);
  executor.wait();
  apply_due_edits();
}

void Run::apply_array(const Edit& edit, const Input& file) {
  try {
    const StateArray array(executor_, find_writable(*simulation_, edit.written), parse_npy(*file.bytes));
    simulation_->write(edit.written, array.values());
  } catch (const InputError& error) {
    throw InputError(fmt::format("the array that is written at step {}, {}: {}", edit.step,
                                 file.path.filename().string(), error.what()));
  }
}

void Run::apply(const Edit& edit) {
  if (edit.stroke) return simulation_->paint(*edit.stroke);
  if (edit.file && edit.key.empty()) return apply_array(edit, *edit.file);
  Settings changed = settings_;
  ObjectFiles files = files_;
  if (apply_and_test_rebuild(*scene_.type, edit, changed, files)) {
    const Rebuild rebuild = rebuild_after(next_edit_, edit, changed);
    std::unique_ptr<Simulation> next = create(changed, files, &rebuild, true);
    next->take_over(executor_, *simulation_);
    next->apply(changed);
    simulation_ = std::move(next);
  } else {
    simulation_->apply(changed);
  }
  settings_ = std::move(changed);
  files_ = std::move(files);
}

void Run::apply_due_edits() {
  for (; next_edit_ < std::ssize(scene_.edits) && scene_.edits[next_edit_].step <= clock().step; ++next_edit_) {
    const Edit& edit = scene_.edits[next_edit_];
    apply(edit);
    if (edit.key.ends_with(".role")) find_columns();
  }
}

Index Run::steps_until(const Moment& moment) const {
  // A result is not finished while an edit of it is still to come.
  const bool awaits_edit = moment.finished && next_edit_ < std::ssize(scene_.edits);
  return std::max(moment.steps_from(clock()), awaits_edit ? scene_.edits.back().step - clock().step : 0);
}

Index Run::prepare_to_land() {
  const char* key = simulation_->landing_key();
  const Index left = end_.time && !end_.steps && key != nullptr ? end_.steps_from(clock()) : 0;
  if (left == 1 && clock().time_at(clock().step + 1) > *end_.time + 1e-6 * clock().time_step) edit(key, *end_.time);
  return left == 0 ? std::numeric_limits<Index>::max() : std::max<Index>(left - 1, 1);
}

void Run::refuse_obstacle() const {
  if (const std::string obstacle = simulation_->obstacle(); !obstacle.empty()) throw InputError(obstacle);
}

void Run::end_at(const Moment& end) {
  refuse_obstacle();
  if (const std::string why = end.finished ? simulation_->why_unsettled() : ""; !why.empty())
    throw InputError(
        fmt::format("this run will not become steady, since {}. Give --steps or --until, or an [end]", why));
  prepare_until(end);
  end_ = end;
}

void Run::advance(Index max_steps, const Moment& stop) {
  for (const Index start = clock().step; !fault_ && clock().step - start < max_steps && !reached(stop);) {
    refuse_obstacle();
    const Index step = clock().step;
    const Index before_landing = prepare_to_land();
    Index steps =
        std::min({max_steps - (step - start), steps_until(stop), before_landing, kCheckEvery - step % kCheckEvery});
    if (next_edit_ < std::ssize(scene_.edits)) steps = std::min(steps, scene_.edits[next_edit_].step - step);
    simulation_->advance(steps);
    apply_due_edits();
    if (clock().step % kCheckEvery == 0 || simulation_->suspects_fault()) check_health();
  }
}

Index Run::whole_strides(Index max_steps) const {
  const Index stride = simulation_->stride();
  return max_steps < stride ? max_steps : max_steps - (clock().step + max_steps) % stride;
}

void Run::check_later_rebuilds() const {
  Settings settings = settings_;
  ObjectFiles files = files_;
  for (Index i = next_edit_; i < std::ssize(scene_.edits); ++i) {
    const Edit& edit = scene_.edits[i];
    try {
      if (!apply_and_test_rebuild(*scene_.type, edit, settings, files)) continue;
      const Rebuild rebuild = rebuild_after(i, edit, settings);
      std::ignore = create(settings, files, &rebuild, true);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the edit of {} at step {}: {}", edit.key, edit.step, error.what()));
    }
  }
}

void Run::prepare_until(const Moment& end) {
  check_later_rebuilds();
  if (end.is_set()) simulation_->reserve(end.steps_from(clock()));
}

void Run::edit(const std::string& key, const Value& value, const Changes& with, const std::optional<Input>& file) {
  Edit made{clock().step, key, value, {}, with};
  Settings changed = settings_;
  made.check_and_apply(changed);
  if (changed == settings_ && !file) return;
  if (scene_.type->effect_of(settings_, key, changed) == Applies::OnRestart) {
    const bool is_live = changed.schema().has(key) && changed.schema()[key].applies != Applies::OnRestart;
    throw InputError(fmt::format("{} cannot change {}during a run. Start a new one from the scene", key,
                                 is_live ? "in this way " : ""));
  }
  if (const Value* path = made.file_value()) {
    made.set_file(file ? *file
                       : read_object_file(made.object(),
                                          std::filesystem::absolute(std::get<std::string>(*path)).lexically_normal()));
  }
  const bool sets_role = settings_.schema().is_role_key(key);
  apply(made);
  const Schema& schema = settings_.schema();
  std::erase_if(scene_.edits, [&](const Edit& later) {
    if (later.step <= clock().step || later.key.empty()) return false;
    // A new text may no longer declare what they name.
    return later.key == key || (sets_role && later.object() == made.object()) ||
           (schema.declares_others(key) &&
            (!schema.has(later.key) || std::holds_alternative<std::string>(later.value)));
  });
  scene_.edits.insert(scene_.edits.begin() + next_edit_++, std::move(made));
  if (!sets_role) return;
  scene_.follow_parameters();
  find_columns();
}

void Run::paint(const Stroke& stroke) {
  stroke.check(scene_.type->brush.targets);
  simulation_->paint(stroke);
  scene_.edits.insert(scene_.edits.begin() + next_edit_++, {.step = clock().step, .stroke = stroke});
}

void Run::write(const std::string& name, const ArrayView& array) {
  const StateArray values(executor_, find_writable(*simulation_, name), array);
  Input file = values.as_file();
  if (!written_.contains(file.hash) && written_bytes_ + file.bytes->size() > kMaxWrittenBytes) {
    throw TooLargeError(fmt::format(
        "the arrays that this run has recorded would pass the limit of {}. Write less often, or start a new run and "
        "write the present state into that",
        format_bytes(kMaxWrittenBytes)));
  }
  simulation_->write(name, values.values());
  const auto [kept, is_new] = written_.emplace(file.hash, file.bytes);
  written_bytes_ += is_new ? file.bytes->size() : 0;
  file.bytes = kept->second;
  scene_.edits.insert(scene_.edits.begin() + next_edit_++, {.step = clock().step, .file = file, .written = name});
}

bool Run::check_health() {
  if (fault_) return false;
  if (const std::optional<std::string> found = simulation_->fault()) {
    fault_ = fmt::format("the run diverged between steps {} and {}: {}", last_sound_step_, clock().step, *found);
    return false;
  }
  last_sound_step_ = clock().step;
  return true;
}

std::vector<double> Run::metrics() const {
  std::vector<double> own = simulation_->metrics();
  if (columns_.empty()) return own;
  std::vector<double> all(scene_.type->metrics.size(), kUndefined);
  for (std::size_t i = 0; i < own.size(); ++i) all[columns_[i]] = own[i];
  return all;
}

double Run::metric(std::string_view name) const {
  const std::vector<Quantity>& names = scene_.type->metrics;
  return metrics().at(std::ranges::find(names, name, &Quantity::name) - names.begin());
}

void Run::list_state(StateVisitor& visitor) {
  simulation_->list_clock(visitor);
  simulation_->list_state(visitor);
}

std::string Run::state_hash(const std::set<std::string>& left_out) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  EachEntry hash([&](const StateEntry& entry) {
    if (left_out.contains(entry.name)) return;
    XXH3_64bits_update(state.get(), entry.name.data(), entry.name.size());
    for_each_piece(executor_, entry, false, [&](std::size_t, const void* data, std::size_t bytes) {
      XXH3_64bits_update(state.get(), data, bytes);
    });
  });
  list_state(hash);
  return fmt::format("{:016x}", broadcast(executor_, XXH3_64bits_digest(state.get())));
}

std::size_t Run::state_bytes() {
  std::size_t total = 0;
  EachEntry count([&](const StateEntry& entry) { total += entry.bytes(); });
  list_state(count);
  return total;
}

Snapshot Run::snapshot() {
  Snapshot saved{clock().step, next_edit_};
  EachEntry save([&](const StateEntry& entry) {
    const char* data = static_cast<const char*>(entry.data);
    if (entry.on_host) {
      saved.on_host.emplace_back(data, data + entry.bytes());
      return;
    }
    saved.on_device.emplace_back(executor_, static_cast<Index>(entry.bytes()));
    executor_.copy(saved.on_device.back().data(), data, entry.bytes());
  });
  list_state(save);
  return saved;
}

}  // namespace dynascope
