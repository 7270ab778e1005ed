// Snapshots of a run, within a budget of memory. Branches share those from before they part.
#pragma once

#include "sim/analysis/instruments.h"

namespace dynascope {

struct Mark {
  Snapshot state;
  Clock clock;
  std::vector<Edit> edits;  // that led to it
  Instruments::Memory tracks;
  std::size_t bytes;
  // The run had outlived its last edit for a while, or was about to get a new one. So it is a way back from a fault.
  bool is_settled;

  // Whether a run with these edits passes through it.
  [[nodiscard]] bool lies_on(const std::vector<Edit>& course) const;
};

// Whether a run at this clock has gone beyond the first step that reaches the moment.
bool is_past(const Clock& clock, const Moment& moment);

class Timeline {
 public:
  static constexpr std::size_t kMostMarks = 100;

  // At 0 it follows from the memory that was free at the start.
  void set_budget(double bytes);
  [[nodiscard]] std::size_t budget() const;
  [[nodiscard]] std::size_t bytes() const;
  void start(Run& run);
  void clear() { marks_.clear(); }

  // To make room, it drops those that save the fewest steps. It does nothing if the state alone is too large.
  void add(Run& run, const Instruments& instruments, bool is_settled);
  // Drops those that lie on none of these courses.
  void keep_only(const std::vector<const std::vector<Edit>*>& courses);
  // Can use another's snapshots on a course for as long as that keeps them.
  void borrow(const Timeline& other, const std::vector<Edit>& course);

  // The last one on a course that is not past the moment. Null if there is none.
  [[nodiscard]] std::shared_ptr<const Mark> nearest(const std::vector<Edit>& course, const Moment& moment,
                                                    bool only_settled = false) const;
  [[nodiscard]] std::vector<Index> steps_on(const std::vector<Edit>& course) const;

 private:
  void drop_one();

  std::vector<std::shared_ptr<Mark>> marks_;  // in the order in which they were taken
  std::vector<std::weak_ptr<const Mark>> borrowed_;
  double wanted_budget_ = 0;
  std::size_t automatic_budget_ = 0;
};

}  // namespace dynascope
