#include "sim/core/session.h"

#include <algorithm>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

// A frame's data waits for the batch in progress, and must be ready within the same sixtieth of a second.
constexpr std::chrono::duration<double> kBatchTime = 4ms;
constexpr auto kSampleEvery = 80ms;
constexpr auto kSnapshotEvery = 5s;
constexpr std::size_t kMostRows = 8192;
// Earlier gestures than the last few are taken back by replaying the run.
constexpr std::size_t kMostGestures = 1000;
constexpr std::size_t kMostGestureStates = 8;

}  // namespace

Session::Session(Backend backend, int threads) : executor_(backend, threads), thread_([this] { loop(); }) {}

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
    std::unique_ptr<Run> built = make ? make(executor_) : std::make_unique<Run>(executor_, scene);
    built->reserve_until(scene.end);
    return built;
  };
  const std::size_t available = free_memory(executor_.backend());
  check_fits(*scene.type, scene.parameters, executor_.backend(), available + executor_.allocated_bytes());
  // The old run stays until the new one stands, unless there is no room for both. Then a failure restarts it.
  std::optional<Scene> fallback;
  if (scene.type->bytes_needed(scene.parameters) > static_cast<double>(available)) {
    snapshot_.reset();
    gestures_.clear();
    if (run_) fallback = run_->scene();
    run_.reset();
  }
  try {
    run_ = build();
  } catch (const std::exception&) {
    if (fallback) replace(*fallback, {});
    throw;
  }
  snapshot_.reset();
  gestures_.clear();
  series_.clear();
  replay_stop_ = {};
  batch_ = 1;
  owed_time_ = 0;
  sample_every_ = kSampleEvery;
  last_snapshot_ = Timer::now() - kSnapshotEvery + 1s;
  changed();
}

Session::Done Session::open(Scene scene, MakeRun make) {
  return post([this, scene = std::move(scene), make = std::move(make)] { replace(scene, make); });
}

Session::Done Session::set(const std::string& key, const Value& value) {
  return post([this, key, value] {
    Settings wanted = run().settings();
    wanted.set(key, value);
    if (!run().scene().type->restarts(run().settings(), key, wanted)) {
      // A cure for a diverged run is of use only before the fault.
      if (run().fault()) go_back(snapshot_ ? snapshot_->step : 0);
      const bool was_finished = run().clock().is_finished;
      run().edit(key, value);
      // A run that paused only because it was finished has work to do again.
      if (was_finished && !run().clock().is_finished && pause_at_end_) set_playing(true);
      // Until the run has outlived the edit for a while, the snapshot from before it is the way back.
      last_snapshot_ = Timer::now();
      changed();
      return;
    }
    Scene scene = run().scene().from_step(run().clock().step);
    scene.parameters = wanted;
    replace(scene, {});
  });
}

void Session::begin_gesture(Index number) {
  if (gestures_.size() == kMostGestures) gestures_.pop_front();
  const auto has_room = [&] { return run().state_bytes() < free_memory(executor_.backend()) / 3; };
  for (std::size_t i = 0; i < gestures_.size(); ++i) {
    if (gestures_[i].state && (i + kMostGestureStates <= gestures_.size() || !has_room())) gestures_[i].state.reset();
  }
  gestures_.push_back(
      {number, run().clock().step, run().scene().edits, has_room() ? std::optional(run().snapshot()) : std::nullopt});
}

Session::Done Session::paint(Index gesture, const Stroke& stroke) {
  return post([this, gesture, stroke] {
    if (run().fault()) throw InputError("the run has diverged. Go back before painting");
    if (gestures_.empty() || gestures_.back().number != gesture) begin_gesture(gesture);
    run().paint(stroke);
    last_snapshot_ = Timer::now();
    changed();
  });
}

Session::Done Session::take_back(Index gesture) {
  return post([this, gesture] {
    const auto found = std::ranges::find(gestures_, gesture, &Gesture::number);
    if (found == gestures_.end()) return;
    const Gesture before = std::move(*found);
    gestures_.erase(found, gestures_.end());
    Scene scene = run().scene();
    scene.edits = before.edits;
    const Index stop = std::min(before.step, run().clock().step);
    if (snapshot_ && (snapshot_->step > stop || snapshot_->edits > scene.edits_until(stop))) snapshot_.reset();
    const bool was_playing = draft_.playing;
    restore(scene, before.state ? before.state : snapshot_, stop);
    draft_.playing = draft_.playing || was_playing;
  });
}

Session::Done Session::restart(std::function<void(Scene&)> change) {
  return post([this, change = std::move(change)] {
    Scene scene = run().scene().from_step(run().clock().step);
    if (change) change(scene);
    replace(scene, {});
  });
}

Session::Done Session::replay() {
  return post([this] {
    // The strokes will be made again, so they can still be taken back.
    for (Gesture& gesture : gestures_) gesture.state.reset();
    std::deque<Gesture> gestures = std::exchange(gestures_, {});
    replace(Scene(run().scene()), {});
    gestures_ = std::move(gestures);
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
    if (snapshot_) last_snapshot_ = Timer::now();
    if (!playing) replay_stop_ = {};
    if (!playing && run_) changed();
  });
}

Session::Done Session::step() {
  return post([this] {
    draft_.playing = false;
    run().advance(1);
    run().check_health();
    changed();
  });
}

Session::Done Session::set_playback(double pace, bool pause_at_end) {
  return post([this, pace, pause_at_end] {
    pace_ = pace;
    pause_at_end_ = pause_at_end;
  });
}

void Session::go_back(Index stop) {
  Scene scene = run().scene();
  scene.edits.resize(snapshot_ && snapshot_->step == stop ? snapshot_->edits : scene.edits_until(stop));
  std::erase_if(gestures_, [&](const Gesture& gesture) { return gesture.step >= stop; });
  restore(scene, snapshot_, stop);
}

void Session::restore(const Scene& scene, const std::optional<Snapshot>& state, Index stop) {
  run_.reset();
  run_ = state ? std::make_unique<Run>(executor_, scene, *state) : std::make_unique<Run>(executor_, scene);
  draft_.playing = run_->clock().step < stop;
  replay_stop_ = draft_.playing ? Moment{.steps = stop} : Moment{};
  changed();
}

Session::Done Session::rewind_to_snapshot() {
  return post([this] { go_back(snapshot_ ? snapshot_->step : 0); });
}

Session::Done Session::replay_to_before_fault() {
  return post([this] { go_back(run().last_sound_step()); });
}

Session::Done Session::with_run(std::function<void(Run&)> work) {
  return post([this, work = std::move(work)] { work(run()); });
}

void Session::loop() {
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
    if (!draft_.playing || !run_) continue;
    try {
      rest = advance_batch();
    } catch (const std::exception& error) {
      draft_.playing = false;
      draft_.fault = error.what();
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
  last_batch_ = start;
  if (steps < 1) return std::clamp(Seconds((before.time_step - owed_time_) / pace_), kBatchTime, Seconds(0.1));

  Moment stop = replay_stop_;
  if (!stop.is_set() && pause_at_end_ && !run_->reached(run_->scene().end)) stop = run_->scene().end;
  const Settings settings = run_->settings();
  run_->advance(run_->whole_strides(static_cast<Index>(steps)), stop);
  executor_.wait();

  const Instant now = Timer::now();
  const Index taken = run_->clock().step - before.step;
  batch_ = std::clamp(static_cast<double>(taken) * kBatchTime / Seconds(now - start), 1.0, 2 * batch_);
  owed_time_ = std::max(0.0, owed_time_ - (run_->clock().time() - before.time()));
  rate_steps_ += taken;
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
  if (now - last_sample_ < sample_every_ || run_->fault()) return;
  last_sample_ = now;
  record(series_, *run_);
  if (series_.size() > kMostRows) {
    for (std::size_t i = 1; 2 * i < series_.size(); ++i) series_[i] = std::move(series_[2 * i]);
    series_.resize((series_.size() + 1) / 2);
    sample_every_ *= 2;
  }
  draft_.series = std::make_shared<const Series>(series_);
  draft_.derived = run_->simulation().derived();
  draft_.warnings = run_->simulation().warnings();
  draft_.references = run_->simulation().references();

  if (now - last_snapshot_ < kSnapshotEvery || !run_->check_health()) return;
  last_snapshot_ = now;
  if (snapshot_ || run_->state_bytes() < free_memory(executor_.backend()) / 3) {
    snapshot_ = run_->snapshot(snapshot_ ? std::move(*snapshot_) : Snapshot{});
  }
}

void Session::changed() {
  if (!run_->fault()) record(series_, *run_);
  draft_.scene = std::make_shared<const Scene>(run_->scene());
  draft_.settings = std::make_shared<const Settings>(run_->settings());
  draft_.series = std::make_shared<const Series>(series_);
  draft_.derived = run_->simulation().derived();
  draft_.warnings = run_->simulation().warnings();
  draft_.references = run_->simulation().references();
  draft_.fault = run_->fault();
  ++draft_.revision;
}

void Session::publish() {
  if (run_) {
    draft_.clock = run_->clock();
    draft_.last_sound_step = run_->last_sound_step();
    if (run_->fault()) draft_.fault = run_->fault();
  }
  if (draft_.fault) draft_.playing = false;
  if (!draft_.playing) draft_.steps_per_second = 0;
  draft_.snapshot_step = snapshot_ ? std::optional(snapshot_->step) : std::nullopt;
  const std::lock_guard lock(mutex_);
  status_ = draft_;
}

}  // namespace dynascope
