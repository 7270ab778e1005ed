// Samples of some values over the latter half of the time since the flow was last changed.
#pragma once

#include <span>
#include <vector>

#include "kernels/core/state.h"

namespace dynascope::fluid {

class History {
 public:
  // It is stored as NAMEs, NAMEs_since and NAME_rows.
  History(std::string name, Index columns) : name_(std::move(name)), width_(1 + columns) {}

  void restart(double time);
  void add(double time, std::span<const double> values);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] Index size() const { return std::ssize(rows_) / width_; }
  [[nodiscard]] double time(Index row) const { return rows_[row * width_]; }
  [[nodiscard]] double at(Index row, Index column) const { return rows_[row * width_ + 1 + column]; }
  [[nodiscard]] std::vector<double> column(Index column) const;

 private:
  // Fewer where there are very many columns.
  [[nodiscard]] Index max_rows() const;

  std::string name_;
  Index width_;
  double start_ = 0;
  std::vector<double> rows_;  // the time, and then the values
};

}  // namespace dynascope::fluid
