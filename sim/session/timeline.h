// Snapshots of a run, within a budget of memory. Branches share those from before they diverge.
#pragma once

#include "sim/analysis/probe_sampler.h"

namespace dynascope {

struct TimelineSnapshot {
  Snapshot state;
  Clock clock;
  std::vector<Edit> edits;  // that led to it
  ProbeSampler::TrackerStates tracks;
  std::size_t bytes;
  // The run had outlived its last edit for a while, or was about to get a new one. So it is safe to recover from.
  bool is_settled;

  // Whether a run with these edits passes through it.
  [[nodiscard]] bool is_on_history(const std::vector<Edit>& history) const;
};

// Whether a run at this clock has gone beyond the first step that reaches the moment.
bool is_past(const Clock& clock, const Moment& moment);

class Timeline {
 public:
  static constexpr std::size_t kMaxSnapshots = 100;

  // At 0 it follows from the memory that was free at the start.
  void set_budget(double bytes);
  [[nodiscard]] std::size_t budget() const;
  [[nodiscard]] std::size_t bytes() const;
  void start(Run& run);
  void clear() { snapshots_.clear(); }

  // To make room, it drops those that save the fewest steps. It does nothing if the state alone is too large.
  void add(Run& run, const ProbeSampler& sampler, bool is_settled);
  // Drops those that lie on none of these histories.
  void keep_only(const std::vector<const std::vector<Edit>*>& histories);
  // Shares another timeline's snapshots on a history, for as long as that timeline keeps them.
  void borrow(const Timeline& other, const std::vector<Edit>& history);

  // The last one on a history that is not past the moment. Null if there is none.
  [[nodiscard]] std::shared_ptr<const TimelineSnapshot> nearest(const std::vector<Edit>& history, const Moment& moment,
                                                                bool only_settled = false) const;
  [[nodiscard]] std::vector<Index> steps_on(const std::vector<Edit>& history) const;

 private:
  void drop_one();

  std::vector<std::shared_ptr<TimelineSnapshot>> snapshots_;  // in the order in which they were taken
  std::vector<std::weak_ptr<const TimelineSnapshot>> borrowed_;
  double wanted_budget_ = 0;
  std::size_t automatic_budget_ = 0;
};

}  // namespace dynascope
