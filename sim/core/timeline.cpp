#include "sim/core/timeline.h"

#include <algorithm>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

std::size_t bytes_of(const Instruments::Memory& tracks) {
  std::size_t bytes = 0;
  for (const auto& [probe, state] : tracks) bytes += state.labelling ? state.labelling->bytes() : 0;
  return bytes;
}

}  // namespace

bool Mark::lies_on(const std::vector<Edit>& course) const {
  return edits.size() <= course.size() && (edits.size() == course.size() || course[edits.size()].step >= clock.step) &&
         std::equal(edits.begin(), edits.end(), course.begin());
}

bool is_past(const Clock& clock, const Moment& moment) {
  if (moment.steps) return clock.step > *moment.steps;
  Clock before = clock;
  --before.step;
  return moment.time && clock.step > 0 && moment.steps_from(before) == 0;
}

void Timeline::start(Run& run) {
  marks_.clear();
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
  for (const auto& mark : marks_) total += mark->bytes;
  return total;
}

void Timeline::drop_one() {
  const auto way_back = std::find_if(marks_.rbegin(), marks_.rend(), [](const auto& mark) { return mark->is_settled; });
  std::vector<Index> worth;
  for (const auto& mark : marks_) {
    const auto before = mark->clock.step > 0 ? nearest(mark->edits, {.steps = mark->clock.step - 1}) : nullptr;
    const bool is_way_back = way_back != marks_.rend() && mark == *way_back;
    worth.push_back(is_way_back ? std::numeric_limits<Index>::max()
                                : mark->clock.step - (before ? before->clock.step : 0));
  }
  marks_.erase(marks_.begin() + (std::ranges::min_element(worth) - worth.begin()));
}

void Timeline::add(Run& run, const Instruments& instruments, bool is_settled) {
  const std::vector<Edit> edits(run.edits_made().begin(), run.edits_made().end());
  for (const auto& mark : marks_) {
    if (mark->clock.step != run.clock().step || mark->edits != edits) continue;
    mark->is_settled = mark->is_settled || is_settled;
    return;
  }
  Instruments::Memory tracks = instruments.memory();
  const std::size_t needed = run.state_bytes() + bytes_of(tracks);
  if (needed > budget()) return;

  while (bytes() + needed > budget() || marks_.size() >= kMostMarks) {
    // The last way back from a fault gives way only to a later one.
    if (marks_.size() == 1 && marks_[0]->is_settled && !is_settled) return;
    drop_one();
  }
  if (needed > free_memory(run.executor().backend()) / 2) return;
  try {
    Snapshot state = run.snapshot();
    // Another run's stream may read it.
    run.executor().wait();

    marks_.push_back(
        std::make_shared<Mark>(Mark{std::move(state), run.clock(), edits, std::move(tracks), needed, is_settled}));
  } catch (const ResourceError&) {
    // With no memory for it the run goes on. A failed GPU shows again here.
    run.executor().wait();
  }
}

void Timeline::keep_only(const std::vector<const std::vector<Edit>*>& courses) {
  std::erase_if(marks_, [&](const auto& mark) {
    return std::ranges::none_of(courses, [&](const auto* course) { return mark->lies_on(*course); });
  });
}

std::shared_ptr<const Mark> Timeline::nearest(const std::vector<Edit>& course, const Moment& moment,
                                              bool only_settled) const {
  std::vector<std::shared_ptr<const Mark>> marks(marks_.begin(), marks_.end());
  for (const auto& borrowed : borrowed_) {
    if (auto mark = borrowed.lock()) marks.push_back(std::move(mark));
  }
  std::shared_ptr<const Mark> best;
  for (const auto& mark : marks) {
    const bool is_later =
        !best || std::pair(mark->clock.step, mark->edits.size()) > std::pair(best->clock.step, best->edits.size());
    if (is_later && (!only_settled || mark->is_settled) && !is_past(mark->clock, moment) && mark->lies_on(course))
      best = mark;
  }
  return best;
}

void Timeline::borrow(const Timeline& other, const std::vector<Edit>& course) {
  std::ranges::copy_if(other.marks_, std::back_inserter(borrowed_),
                       [&](const auto& mark) { return mark->lies_on(course); });
}

std::vector<Index> Timeline::steps_on(const std::vector<Edit>& course) const {
  std::vector<Index> steps;
  for (const auto& mark : marks_) {
    if (mark->lies_on(course)) steps.push_back(mark->clock.step);
  }
  return steps;
}

}  // namespace dynascope
