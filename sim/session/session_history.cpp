// A session's past: edits, seeking and branches.
#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/session/session.h"

namespace dynascope {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

constexpr std::size_t kMaxGestures = 1000;

std::vector<Edit> edits_until(const Scene& scene, Index step) {
  return {scene.edits.begin(), scene.edits.begin() + scene.edits_until(step)};
}

// Whether a change now would alter what has been run, or what a scene has recorded for later.
bool is_in_past(const Run& run, Index furthest_step) {
  return run.clock().step < furthest_step || run.edits_made().size() < run.scene().edits.size();
}

// A press of a counter, such as a dose, acts in the step that follows it. So one that was made at the step where a
// branch begins belongs to the course that is left behind. The first `inherited` edits are that course's.
std::vector<Edit> without_inherited_presses(const Run& run, std::size_t inherited) {
  const Scene& scene = run.scene();
  const Schema& schema = run.settings().schema();
  std::map<std::string, Index> dropped;
  std::vector<Edit> history;
  for (std::size_t i = 0; i < scene.edits.size(); ++i) {
    Edit edit = scene.edits[i];
    if (edit.step == run.clock().step && schema.has(edit.key) && schema[edit.key].is_counter) {
      auto& count = std::get<Index>(edit.value);
      if (i < inherited) {
        dropped[edit.key] = count - scene.parameters_after(scene.edits_until(edit.step - 1)).integer(edit.key);
        continue;
      }
      count = std::max<Index>(count - dropped[edit.key], 0);
    }
    history.push_back(std::move(edit));
  }
  return history;
}

}  // namespace

void Session::take_snapshot(bool is_settled) {
  timeline_.add(run(), sampler_, is_settled);
  snapshot_after_ = run().clock().step;
}

void Session::edit(const std::string& subject, const std::function<void()>& change) {
  const bool is_past = is_in_past(run(), draft_.furthest_step);
  if (is_past && branches_.size() + 1 >= kMaxBranches)
    throw InputError(
        fmt::format("a change here would begin a branch, and there are {} already. Delete one", kMaxBranches));
  // The rest of a drag needs none.
  if (is_past || subject != last_edited_ || Timer::now() - last_edit_ > 1s) take_snapshot(true);
  const std::size_t made = run().edits_made().size();
  const std::vector<Edit> before = is_past ? run().scene().edits : std::vector<Edit>();
  change();
  if (run().edits_made().size() == made) return;
  if (is_past) branch_off(before, made);
  last_edited_ = subject;
  last_edit_ = Timer::now();
  since_edit_ = {};
  changed();
}

Session::Done Session::paint(Index gesture, const Stroke& stroke) {
  return post([this, gesture, stroke] {
    finish_seek();
    if (run().fault()) throw InputError("the run has diverged. Go back before painting");
    const bool begins = gestures_.empty() || gestures_.back().number != gesture;
    const bool is_past = is_in_past(run(), draft_.furthest_step);
    Gesture before{gesture, run().clock().step};
    if (begins) before.edits = is_past ? edits_until(run().scene(), before.step) : run().scene().edits;
    edit(std::to_string(gesture), [&] { run().paint(stroke); });
    if (begins) gestures_.push_back(std::move(before));
    if (gestures_.size() > kMaxGestures) gestures_.pop_front();
  });
}

Session::Done Session::take_back(Index gesture) {
  return post([this, gesture] {
    const auto found = std::ranges::find(gestures_, gesture, &Gesture::number);
    if (found == gestures_.end()) return;
    const Gesture before = std::move(*found);
    gestures_.erase(found, gestures_.end());
    const bool was_playing = draft_.playing && !replay_stop_.is_set();
    go_back(before.edits, std::min(before.step, run().clock().step));
    draft_.playing = draft_.playing || was_playing;
  });
}

// What follows a seek is meant for where it ends.
void Session::finish_seek() {
  if (!replay_stop_.is_set()) return;
  sampler_.advance(run(), std::numeric_limits<Index>::max(), std::exchange(replay_stop_, {}));
  draft_.playing = false;
}

void Session::start_seek(const Moment& stop) {
  const bool goes_on = !run().reached(stop) && !run().fault();
  if (goes_on != draft_.playing) set_playing(goes_on);
  replay_stop_ = goes_on ? stop : Moment{};
}

void Session::restore(const std::vector<Edit>& history, const Moment& stop) {
  const std::shared_ptr<const TimelineSnapshot> mark = timeline_.nearest(history, stop);
  Scene scene = run().scene();
  scene.edits = history;
  run_.reset();
  run_ = mark ? std::make_unique<Run>(executor_, scene, mark->state) : std::make_unique<Run>(executor_, scene);
  sampler_.restore_trackers(*run_, mark ? mark->tracks : ProbeSampler::TrackerStates{});
  snapshot_after_ = run_->clock().step;
  last_edited_.clear();
  since_edit_ = {};
  start_seek(stop);
}

Session::Done Session::seek(const Moment& moment) {
  return post([this, moment] {
    const std::shared_ptr<const TimelineSnapshot> mark = timeline_.nearest(run().scene().edits, moment);
    const bool jumps = is_past(run().clock(), moment) || (mark && mark->clock.step > run().clock().step);
    const bool was_playing = draft_.playing;
    jumps ? restore(run().scene().edits, moment) : start_seek(moment);
    if (jumps || (was_playing && !draft_.playing)) changed();
  });
}

void Session::forget_after(Index step) {
  draft_.furthest_step = step;
  std::erase_if(series_, [&](const SeriesRow& row) { return row.step > step; });
  sampler_.drop_after(step);
  next_refresh_ = {};
}

void Session::drop_unused_snapshots() {
  std::vector<const std::vector<Edit>*> histories = {&run().scene().edits};
  for (const Branch& branch : branches_) histories.push_back(&branch.edits);
  timeline_.keep_only(histories);
}

void Session::go_back(const std::vector<Edit>& history, Index stop) {
  // Edits that a diverged run never reached are not what broke it, so they stay, as a branch.
  if (run().fault() && run().edits_made().size() < run().scene().edits.size() && branches_.size() + 1 < kMaxBranches)
    branch_off(std::vector(run().scene().edits), 0);
  std::erase_if(gestures_,
                [&](const Gesture& gesture) { return gesture.edits.size() >= history.size() && gesture.step >= stop; });
  forget_after(stop);
  restore(history, {.steps = stop});
  drop_unused_snapshots();
  changed();
}

std::shared_ptr<const TimelineSnapshot> Session::recovery_snapshot() const {
  return timeline_.nearest(run().scene().edits, {.steps = run().last_sound_step()}, true);
}

void Session::go_back_to_snapshot() {
  const std::shared_ptr<const TimelineSnapshot> mark = recovery_snapshot();
  go_back(mark ? mark->edits : edits_until(run().scene(), 0), mark ? mark->clock.step : 0);
}

Session::Done Session::rewind_to_snapshot() {
  return post([this] { go_back_to_snapshot(); });
}

Session::Done Session::replay_to_before_fault() {
  return post([this] { go_back(edits_until(run().scene(), run().last_sound_step()), run().last_sound_step()); });
}

void Session::branch_off(const std::vector<Edit>& left_behind, std::size_t inherited) {
  const Index step = run().clock().step;
  const Index steps = std::max(draft_.furthest_step, left_behind.empty() ? 0 : left_behind.back().step);
  draft_.results.probes = std::make_shared<const ProbeRecords>(sampler_.records());
  branches_.push_back({draft_.results.name, steps, left_behind});
  draft_.others.push_back(draft_.results);
  std::string name = "A";
  while (std::ranges::count(branches_, name, &Branch::name) > 0) ++name[0];
  draft_.results.name = name;
  draft_.results.colour = 0;
  while (std::ranges::count(draft_.others, draft_.results.colour, &BranchResults::colour) > 0) ++draft_.results.colour;
  run().drop_later_edits();
  std::erase_if(gestures_, [&](const Gesture& gesture) { return gesture.step > step; });
  forget_after(step);
  const std::vector<Edit> history = without_inherited_presses(run(), inherited);
  if (step == steps || history == run().scene().edits) return;
  const bool was_playing = draft_.playing;
  restore(history, {.steps = step});
  finish_seek();
  set_playing(was_playing);
}

Session::Done Session::begin_branch() {
  return post([this] {
    finish_seek();
    if (branches_.size() + 1 >= kMaxBranches)
      throw InputError(fmt::format("there are {} branches already. Delete one", kMaxBranches));
    if (run().check_health()) take_snapshot(true);
    branch_off(std::vector(run().scene().edits), run().edits_made().size());
    changed();
  });
}

std::size_t Session::index_of_branch(const std::string& name) const {
  const auto found = std::ranges::find(branches_, name, &Branch::name);
  if (found == branches_.end()) throw InputError(fmt::format("there is no other branch {}", quote(name)));
  return found - branches_.begin();
}

Session::Done Session::switch_branch(const std::string& name) {
  return post([this, name] {
    const std::size_t index = index_of_branch(name);
    if (run().check_health()) take_snapshot(false);
    draft_.results.probes = std::make_shared<const ProbeRecords>(sampler_.records());
    const Branch next =
        std::exchange(branches_[index], {draft_.results.name, draft_.furthest_step, run().scene().edits});
    std::swap(draft_.results, draft_.others[index]);
    series_ = *draft_.results.series;
    sampler_.take_records(*draft_.results.probes);
    draft_.furthest_step = next.steps;
    gestures_.clear();
    // A branch that came from a file has no records yet, and gets them by being run.
    restore(next.edits, {.steps = series_.empty() ? 0 : next.steps});
    start_seek({.steps = next.steps});
    changed();
  });
}

Session::Done Session::rename_branch(const std::string& from, const std::string& to) {
  return post([this, from, to] {
    check_branch_name(to);
    if (to == draft_.results.name || std::ranges::count(branches_, to, &Branch::name) > 0)
      throw InputError(fmt::format("there is a branch {} already. Choose another name", quote(to)));
    if (from == draft_.results.name) {
      draft_.results.name = to;
    } else {
      const std::size_t index = index_of_branch(from);
      branches_[index].name = draft_.others[index].name = to;
    }
    changed();
  });
}

Session::Done Session::delete_branch(const std::string& name) {
  return post([this, name] {
    const auto index = static_cast<Index>(index_of_branch(name));
    branches_.erase(branches_.begin() + index);
    draft_.others.erase(draft_.others.begin() + index);
    drop_unused_snapshots();
    changed();
  });
}

Session::Done Session::open_branch(Session& other, const std::string& name) {
  return post([this, &other, name] {
    std::optional<Scene> scene;
    BranchResults results;
    other
        .post([&] {
          results = other.draft_.others[other.index_of_branch(name)];
          scene = other.run().scene();
          scene->edits = other.branches_[other.index_of_branch(name)].edits;
          probes_ = other.probes_;
          if (!results.series->empty()) timeline_.borrow(other.timeline_, scene->edits);
        })
        .get();
    scene->branch = name;
    replace(*scene, {});
    series_ = *results.series;
    sampler_.take_records(*results.probes);
    sampler_.restore_trackers(run(), {});
    changed();
  });
}

}  // namespace dynascope
