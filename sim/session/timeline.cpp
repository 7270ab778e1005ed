#include "sim/session/timeline.h"

#include <algorithm>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

std::size_t bytes_of(const ProbeSampler::TrackerStates& tracks) {
  std::size_t bytes = 0;
  for (const auto& [probe, state] : tracks) bytes += state.labelling ? state.labelling->bytes() : 0;
  return bytes;
}

}  // namespace

bool TimelineSnapshot::is_on_history(const std::vector<Edit>& history) const {
  return edits.size() <= history.size() &&
         (edits.size() == history.size() || history[edits.size()].step >= clock.step) &&
         std::equal(edits.begin(), edits.end(), history.begin());
}

bool is_past(const Clock& clock, const Moment& moment) {
  if (moment.steps) return clock.step > *moment.steps;
  Clock before = clock;
  --before.step;
  return moment.time && clock.step > 0 && moment.steps_from(before) == 0;
}

void Timeline::start(Run& run) {
  snapshots_.clear();
  const std::size_t usual = run.executor().on_gpu() ? 16'000'000'000 : 4'000'000'000;
  automatic_budget_ = std::min(std::max(usual, run.state_bytes() * 9 / 8), free_memory(run.executor().backend()) / 3);
}

void Timeline::set_budget(double bytes) {
  wanted_budget_ = bytes;
  while (this->bytes() > budget()) drop_one();
}

std::size_t Timeline::budget() const {
  return wanted_budget_ > 0 ? static_cast<std::size_t>(wanted_budget_) : automatic_budget_;
}

std::size_t Timeline::bytes() const {
  std::size_t total = 0;
  for (const auto& mark : snapshots_) total += mark->bytes;
  return total;
}

void Timeline::drop_one() {
  const auto recovery_snapshot =
      std::find_if(snapshots_.rbegin(), snapshots_.rend(), [](const auto& mark) { return mark->is_settled; });
  std::vector<Index> worth;
  for (const auto& mark : snapshots_) {
    const auto before = mark->clock.step > 0 ? nearest(mark->edits, {.steps = mark->clock.step - 1}) : nullptr;
    const bool is_way_back = recovery_snapshot != snapshots_.rend() && mark == *recovery_snapshot;
    worth.push_back(is_way_back ? std::numeric_limits<Index>::max()
                                : mark->clock.step - (before ? before->clock.step : 0));
  }
  snapshots_.erase(snapshots_.begin() + (std::ranges::min_element(worth) - worth.begin()));
}

void Timeline::add(Run& run, const ProbeSampler& sampler, bool is_settled) {
  const std::vector<Edit> edits(run.edits_made().begin(), run.edits_made().end());
  for (const auto& mark : snapshots_) {
    if (mark->clock.step != run.clock().step || mark->edits != edits) continue;
    mark->is_settled = mark->is_settled || is_settled;
    return;
  }
  ProbeSampler::TrackerStates tracks = sampler.memory();
  const std::size_t needed = run.state_bytes() + bytes_of(tracks);
  if (needed > budget()) return;

  while (bytes() + needed > budget() || snapshots_.size() >= kMaxSnapshots) {
    // The last way back from a fault gives way only to a later one.
    if (snapshots_.size() == 1 && snapshots_[0]->is_settled && !is_settled) return;
    drop_one();
  }
  if (needed > free_memory(run.executor().backend()) / 2) return;
  try {
    Snapshot state = run.snapshot();
    // Another run's stream may read it.
    run.executor().wait();

    snapshots_.push_back(std::make_shared<TimelineSnapshot>(
        TimelineSnapshot{std::move(state), run.clock(), edits, std::move(tracks), needed, is_settled}));
  } catch (const ResourceError&) {
    // With no memory for it the run goes on. A failed GPU shows again here.
    run.executor().wait();
  }
}

void Timeline::keep_only(const std::vector<const std::vector<Edit>*>& histories) {
  std::erase_if(snapshots_, [&](const auto& mark) {
    return std::ranges::none_of(histories, [&](const auto* history) { return mark->is_on_history(*history); });
  });
}

std::shared_ptr<const TimelineSnapshot> Timeline::nearest(const std::vector<Edit>& history, const Moment& moment,
                                                          bool only_settled) const {
  std::vector<std::shared_ptr<const TimelineSnapshot>> marks(snapshots_.begin(), snapshots_.end());
  for (const auto& borrowed : borrowed_) {
    if (auto mark = borrowed.lock()) marks.push_back(std::move(mark));
  }
  std::shared_ptr<const TimelineSnapshot> best;
  for (const auto& mark : marks) {
    const bool is_later =
        !best || std::pair(mark->clock.step, mark->edits.size()) > std::pair(best->clock.step, best->edits.size());
    if (is_later && (!only_settled || mark->is_settled) && !is_past(mark->clock, moment) &&
        mark->is_on_history(history))
      best = mark;
  }
  return best;
}

void Timeline::borrow(const Timeline& other, const std::vector<Edit>& history) {
  std::ranges::copy_if(other.snapshots_, std::back_inserter(borrowed_),
                       [&](const auto& mark) { return mark->is_on_history(history); });
}

std::vector<Index> Timeline::steps_on(const std::vector<Edit>& history) const {
  std::vector<Index> steps;
  for (const auto& mark : snapshots_) {
    if (mark->is_on_history(history)) steps.push_back(mark->clock.step);
  }
  return steps;
}

}  // namespace dynascope
