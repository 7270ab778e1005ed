// The current and mean forces and moments on each part of the objects, in N and N m. The last part is the drawn
// obstacles.
#pragma once

#include "sim/models/fluid/load_filter.h"
#include "sim/models/fluid/load_history.h"
#include "sim/models/fluid/object_set.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class Loads {
 public:
  Loads(RefinedLattice& lattice, const Arrangement& arrangement, const ObjectSet& objects);

  // Steps between samples: fifty to a hundred to a period of shedding.
  [[nodiscard]] Index interval() const { return interval_; }
  [[nodiscard]] bool has_bodies() const { return objects_.parts() > 0 || lattice_.has_drawing(); }
  void sample(double time, const Scales& scales) { history_.add(time, filter_.end_block(scales)); }
  void restart(double time) { history_.restart(time); }
  [[nodiscard]] double means_since() const { return history_.start(); }
  [[nodiscard]] bool has_walls() const { return totalled_.size() > 1 || lattice_.has_drawing(); }
  // Whether the mean load on the walls is known to this share of its size.
  [[nodiscard]] bool have_settled(const Scales& scales, double share) const;
  LoadFilter& filter() { return filter_; }
  void list_state(StateVisitor& visitor);

  struct Metrics {
    std::vector<double> totals;  // over the walls and the drawn obstacles, as load_metrics() names them
    std::vector<double> errors;  // as load_error_metrics() does
    std::map<std::string, std::vector<double>> of_objects;  // as their roles do
  };
  [[nodiscard]] Metrics metrics(const Scales& scales, bool has_stepped);
  // The mean force on each of the first few parts, if there are several.
  [[nodiscard]] std::vector<Derived> derived(const Scales& scales) const;
  // A point at each part's centroid, with moments about it.
  SurfaceView surface(const Scales& scales);

 private:
  [[nodiscard]] int parts() const { return objects_.parts() + (lattice_.has_drawing() ? 1 : 0); }
  [[nodiscard]] LoadHistory::Summary summary(std::span<const int> parts, const Scales& scales) const;
  // The point that a part's moment is about.
  [[nodiscard]] Double3 centre(int part, const Scales& scales) const;
  [[nodiscard]] std::vector<double> totals(const std::vector<Load>& loads, const LoadHistory::Summary& means,
                                           const Scales& scales) const;
  [[nodiscard]] std::vector<double> of_object(std::size_t body, const std::vector<Load>& loads,
                                              const Scales& scales) const;

  RefinedLattice& lattice_;
  const ObjectSet& objects_;
  std::vector<int> totalled_;  // the parts of walls, and the drawn obstacles
  Index interval_;
  LoadHistory history_;
  LoadFilter filter_;
  Buffer<Double3> points_;
  Buffer<float> columns_;
};

std::vector<Quantity> load_metrics();
std::vector<Quantity> load_error_metrics();
std::vector<Quantity> load_attributes();

}  // namespace dynascope::fluid
