#include "sim/models/fluid/history.h"

#include <algorithm>

namespace dynascope::fluid {

Index History::max_rows() const { return std::clamp<Index>((Index{1} << 20U) / width_, 64, 4096); }

void History::restart(double time) {
  start_ = time;
  rows_.clear();
}

void History::add(double time, std::span<const double> values) {
  rows_.push_back(time);
  rows_.insert(rows_.end(), values.begin(), values.end());
  Index stale = std::max<Index>(size() - max_rows(), 0);
  while (this->time(stale) < (start_ + time) / 2 && stale + 1 < size()) ++stale;
  rows_.erase(rows_.begin(), rows_.begin() + stale * width_);
}

void History::list_state(StateVisitor& visitor) {
  Index rows = size();
  visitor.value(name_ + "s_since", start_);
  visitor.value(name_ + "_rows", rows);
  rows_.resize(std::clamp<Index>(rows, 0, max_rows()) * width_);
  visitor.host_array(name_ + "s", rows_.data(), std::ssize(rows_));
}

std::vector<double> History::column(Index column) const {
  std::vector<double> values(size());
  for (Index row = 0; row < size(); ++row) values[row] = at(row, column);
  return values;
}

}  // namespace dynascope::fluid
