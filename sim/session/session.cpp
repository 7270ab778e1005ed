#include "sim/session/session.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"

namespace dynascope {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

// A frame's data waits for the batch in progress, and must be ready within the same sixtieth of a second.
constexpr std::chrono::duration<double> kBatchTime = 4ms;
constexpr auto kSampleEvery = 80ms;
constexpr std::size_t kMaxRows = 8192;
constexpr std::size_t kMaxProbeRows = 40'000;
// A run that has gone on for this long since an edit is taken to have survived it.
constexpr auto kSettlesIn = 3s;

}  // namespace

Session::Session(Backend backend, int threads)
    : executor_(backend, threads), sampler_(executor_, kMaxProbeRows), thread_([this] { loop(); }) {}

Session::~Session() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

SessionStatus Session::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

Session::Done Session::post(std::function<void()> command) {
  std::packaged_task<void()> task([this, command = std::move(command)] {
    command();
    publish();
  });
  Done done = task.get_future();
  {
    const std::lock_guard lock(mutex_);
    commands_.push_back(std::move(task));
  }
  wake_.notify_one();
  return done;
}

Run& Session::run() const {
  if (!run_) throw InputError("no scene is open. Pick a preset");
  return *run_;
}

void Session::replace(const Scene& scene, const MakeRun& make) {
  const auto build = [&] {
    std::unique_ptr<Run> made = make ? make(executor_) : std::make_unique<Run>(executor_, scene);
    made->prepare_until(scene.end);
    return made;
  };
  const std::size_t available = free_memory(executor_.backend());
  const double needed = scene.type->factory->bytes_needed(scene.parameters);
  // Where that is only an upper bound, the run may fit all the same.
  std::unique_ptr<Run> built;
  if (const auto checks_own = scene.type->factory->checks_own_size;
      needed > static_cast<double>(available) && checks_own != nullptr && checks_own(scene.parameters)) {
    try {
      built = build();
    } catch (const TooLargeError&) {
      if (needed > static_cast<double>(available + executor_.allocated_bytes())) throw;
    }
  }
  if (!built) check_fits(*scene.type, scene.parameters, executor_.backend(), available + executor_.allocated_bytes());
  // The old run stays until the new one stands, unless there is no room for both. Then a failure restarts it.
  std::optional<Scene> fallback;
  if (!built && needed > static_cast<double>(available)) {
    timeline_.clear();
    if (run_) fallback = run_->scene();
    run_.reset();
  }
  try {
    run_ = built ? std::move(built) : build();
  } catch (const std::exception&) {
    if (fallback) replace(*fallback, {});
    throw;
  }
  timeline_.start(*run_);
  draft_.bounds = run_->simulation().bounds();
  branches_ = scene.branches;
  draft_.results = {scene.branch};
  draft_.others.clear();
  for (const Branch& branch : branches_) draft_.others.push_back({branch.name});
  // In the order of their names, which is the one that they were made in.
  for (BranchResults& other : draft_.others) {
    for (const BranchResults& each : draft_.others) other.colour += each.name < other.name ? 1 : 0;
    ++(other.name < scene.branch ? draft_.results : other).colour;
  }
  draft_.furthest_step = snapshot_after_ = run_->clock().step;
  draft_.has_failed = false;
  ++draft_.starts;
  sampler_.set(*run_, {});
  sampler_.set(*run_, probes_);
  gestures_.clear();
  shapes_ = {};
  draft_.settings.reset();
  series_.clear();
  replay_stop_ = {};
  batch_ = 1;
  owed_time_ = 0;
  sample_every_ = kSampleEvery;
  next_snapshot_ = Timer::now() + 1s;
  since_edit_ = kSettlesIn;
  // A run that was resumed would otherwise have to be repeated from its start.
  if (run_->clock().step > 0) take_snapshot(true);
  changed();
}

Session::Done Session::open(Scene scene) {
  return open([scene = std::move(scene)] { return scene; }, {});
}

Session::Done Session::open(std::function<Scene()> read, MakeRun make) {
  return post([this, read = std::move(read), make = std::move(make)] {
    const Scene scene = read();
    const std::vector<Probe> before = std::exchange(probes_, scene.view.probes);
    try {
      replace(scene, make);
    } catch (const std::exception&) {
      probes_ = before;
      throw;
    }
    // Or a short run could pass its end under the last scene's playback, and then never pause there.
    set_playing(false);
  });
}

Session::Done Session::set(const std::string& key, const Value& value, const Changes& with) {
  return post([this, key, value, with] {
    Settings wanted = run().settings();
    Edit{0, key, value, {}, with}.apply_to(wanted);
    const Applies effect = run().scene().type->effect_of(run().settings(), key, wanted);
    const bool is_of_placed_object =
        wanted.schema().has(key) && wanted.schema().has(wanted.schema()[key].object + ".at");
    const bool shapes_start = effect == Applies::OnRebuild || (is_of_placed_object && !draft_.playing);
    if (effect == Applies::OnRestart || (shapes_start && !draft_.has_begun())) {
      Scene scene = run().scene().from_step(run().clock().step);
      scene.parameters = wanted;
      return replace(scene, {});
    }
    finish_seek();
    // A cure for a diverged run is of use only before the fault.
    if (!run().check_health()) go_back_to_snapshot();
    const bool was_finished = run().clock().is_finished;
    edit(key, [&] { run().edit(key, value, with); });
    // A result that was finished has to be worked out again to show the change.
    if (was_finished && !run().clock().is_finished && pause_at_end_ && run().scene().type->finishes) set_playing(true);
  });
}

Session::Done Session::restart(std::function<void(Scene&)> change) {
  return post([this, change = std::move(change)] {
    Scene scene = run().scene().from_step(run().clock().step);
    if (change) change(scene);
    replace(scene, {});
  });
}

void Session::set_playing(bool playing) {
  draft_.playing = playing;
  last_batch_ = rate_since_ = Timer::now();
  rate_steps_ = 0;
}

Session::Done Session::play(bool playing) {
  return post([this, playing] {
    if (playing && run().fault()) throw InputError("the run has diverged. Go back, or change a parameter, first");
    set_playing(playing);
    replay_stop_ = {};
    if (!playing && run_) changed();
  });
}

Session::Done Session::step() {
  return post([this] {
    draft_.playing = false;
    replay_stop_ = {};
    sampler_.advance(run(), 1);
    run().check_health();
    changed();
  });
}

Session::Done Session::set_playback(double pace, bool pause_at_end, double snapshot_bytes) {
  return post([=, this] {
    pace_ = pace;
    pause_at_end_ = pause_at_end;
    timeline_.set_budget(snapshot_bytes);
  });
}

Session::Done Session::set_probes(std::vector<Probe> probes) {
  return post([this, probes = std::move(probes)] {
    sampler_.set(run(), probes_ = probes);
    next_refresh_ = {};
    changed();
  });
}

Session::Done Session::with_sampler(std::function<void(Run&, ProbeSampler&)> work) {
  return post([this, work = std::move(work)] { work(run(), sampler_); });
}

Session::Done Session::with_run(std::function<void(Run&)> work) {
  return post([this, work = std::move(work)] { work(run()); });
}

void Session::loop() {
  if (executor_.on_gpu()) use_chosen_gpu();
  Seconds rest{};
  for (;;) {
    std::deque<std::packaged_task<void()>> commands;
    {
      std::unique_lock lock(mutex_);
      if (rest > Seconds::zero()) wake_.wait_for(lock, rest, [&] { return stopping_ || !commands_.empty(); });
      if (stopping_) return;
      commands.swap(commands_);
    }
    for (auto& command : commands) command();
    rest = 1s;
    if (!draft_.playing || !run_ || !draft_.obstacle.empty()) continue;
    try {
      rest = advance_batch();
    } catch (const std::exception& error) {
      draft_.playing = false;
      draft_.fault = error.what();
      draft_.has_failed = true;
    }
    publish();
  }
}

Session::Seconds Session::advance_batch() {
  const Instant start = Timer::now();
  const Clock before = run_->clock();
  double steps = batch_;
  if (pace_ > 0 && !replay_stop_.is_set()) {
    // What a slow machine could not do in time is forgiven, so that it never races to catch up.
    owed_time_ = std::min(owed_time_ + pace_ * Seconds(start - last_batch_).count(), 0.1 * pace_ + before.time_step);
    steps = std::min(steps, owed_time_ / before.time_step);
  }
  since_edit_ += start - std::exchange(last_batch_, start);
  if (steps < 1) return std::clamp(Seconds((before.time_step - owed_time_) / pace_), kBatchTime, Seconds(0.1));

  Moment stop = replay_stop_;
  if (!stop.is_set() && pause_at_end_ && !run_->reached(run_->scene().end)) stop = run_->scene().end;
  const Settings settings = run_->settings();
  sampler_.advance(*run_, run_->whole_strides(static_cast<Index>(steps)), stop);
  executor_.wait();

  const Instant now = Timer::now();
  const Index taken = run_->clock().step - before.step;
  batch_ = std::clamp(static_cast<double>(taken) * kBatchTime / Seconds(now - start), 1.0, 2 * batch_);
  owed_time_ = std::max(0.0, owed_time_ - (run_->clock().time() - before.time()));
  rate_steps_ += taken;
  draft_.furthest_step = std::max(draft_.furthest_step, run_->clock().step);
  ++draft_.revision;
  if (run_->fault() || run_->reached(stop)) {
    draft_.playing = false;
    replay_stop_ = {};
  }
  if (!draft_.playing || !(settings == run_->settings())) changed();
  keep_records(now);
  return Seconds::zero();
}

void Session::keep_records(Instant now) {
  if (const Seconds elapsed = now - rate_since_; elapsed > 0.5s) {
    draft_.steps_per_second = static_cast<double>(std::exchange(rate_steps_, 0)) / elapsed.count();
    rate_since_ = now;
  }
  // A seek covers far more time in a second, so it takes rows as often as they are cheap.
  if (replay_stop_.is_set() && now >= next_seek_row_ && !run_->fault() && series_.size() < kMaxRows / 2) {
    record_among(series_, *run_);
    next_seek_row_ = now + 30 * (Timer::now() - now);
  }
  if (now - last_sample_ < sample_every_ || run_->fault()) return;
  last_sample_ = now;
  take_row();
  if (now < next_snapshot_ || !run_->check_health()) return;
  // On a stretch that has been run before, there may be one already.
  const auto passed = timeline_.nearest(run_->scene().edits, {.steps = run_->clock().step});
  if (!passed || passed->clock.step <= snapshot_after_) take_snapshot(since_edit_ >= kSettlesIn);
  snapshot_after_ = run_->clock().step;
  next_snapshot_ = now + std::max<Timer::duration>(1s, 100 * (Timer::now() - now));
}

void Session::take_row() {
  // An object that has been added brings columns.
  const std::size_t columns = run_->scene().type->metrics.size();
  if (!series_.empty() && series_.front().metrics.size() < columns) {
    for (SeriesRow& row : series_) row.metrics.resize(columns, kUndefined);
  }
  if (!run_->fault()) draft_.metrics = record_among(series_, *run_).metrics;
  if (series_.size() > kMaxRows) {
    for (std::size_t i = 1; 2 * i < series_.size(); ++i) series_[i] = std::move(series_[2 * i]);
    series_.resize((series_.size() + 1) / 2);
    sample_every_ = std::min<Seconds>(2 * sample_every_, 1s);
  }
  // Curves and spectra get at most a twentieth of a running solver's time.
  if (const Instant start = Timer::now(); !draft_.playing || start >= next_refresh_) {
    sampler_.refresh(*run_);
    draft_.results.probes = std::make_shared<const ProbeRecords>(sampler_.records());
    next_refresh_ = start + std::min<Timer::duration>(20 * (Timer::now() - start), 3s);
  }
  draft_.results.series = std::make_shared<const Series>(series_);
  draft_.derived = run_->simulation().derived();
  draft_.warnings = run_->simulation().warnings();
  draft_.references = run_->simulation().references();
  draft_.chosen = run_->simulation().chosen();
}

void Session::changed() {
  take_row();
  const auto scene = std::make_shared<Scene>(run_->scene());
  scene->branch = draft_.results.name;
  scene->branches = branches_;
  draft_.scene = scene;
  if (!draft_.settings || !(*draft_.settings == run_->settings())) {
    draft_.settings = std::make_shared<const Settings>(run_->settings());
    draft_.shapes = std::make_shared<const std::vector<ObjectShape>>(shapes_.of(*run_));
    draft_.sites = run_->simulation().sites();
    draft_.choices = run_->simulation().choices();
  }
  draft_.arrows = run_->simulation().arrows();
  draft_.fault = run_->fault();
  draft_.obstacle = run_->simulation().obstacle();
  ++draft_.revision;
}

void Session::publish() {
  if (run_) {
    draft_.clock = run_->clock();
    draft_.furthest_step = std::max(draft_.furthest_step, draft_.clock.step);
    draft_.last_sound_step = run_->last_sound_step();
    if (run_->fault()) draft_.fault = run_->fault();
  }
  // These compare every edit, so they are not worked out after each batch.
  if (run_ && (draft_.scene != status_.scene || draft_.results.series != status_.results.series ||
               timeline_.bytes() != draft_.snapshot_bytes)) {
    const std::shared_ptr<const TimelineSnapshot> back = recovery_snapshot();
    draft_.snapshot_step = back ? std::optional(back->clock.step) : std::nullopt;
    draft_.snapshot_steps = timeline_.steps_on(run_->scene().edits);
  }
  draft_.snapshot_bytes = timeline_.bytes();
  draft_.snapshot_budget = timeline_.budget();
  if (draft_.fault || !draft_.obstacle.empty()) draft_.playing = false;
  if (!draft_.playing) draft_.steps_per_second = 0;
  draft_.is_seeking = draft_.playing && replay_stop_.is_set();
  draft_.sought_step = draft_.is_seeking ? replay_stop_.steps : std::nullopt;
  const std::lock_guard lock(mutex_);
  status_ = draft_;
}

}  // namespace dynascope
