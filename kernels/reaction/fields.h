// The species' fields, and everything else that a pass over them needs.
#pragma once

#include <optional>
#include <span>

#include "kernels/core/capsule.h"
#include "kernels/core/clock.h"
#include "kernels/reaction/discretise.h"
#include "kernels/reaction/history.h"
#include "kernels/reaction/pass.h"
#include "kernels/reaction/plain_kernels.h"

namespace dynascope::reaction {

struct MeanAndDeviation {
  double mean;
  double deviation;
};

class Fields {
 public:
  // There is an order for each species. They start at zero. The mask is empty, or not 0 for each cell of the domain.
  Fields(Executor& executor, const FieldGrid& grid, std::vector<double> orders, HistoryKind history, std::uint64_t seed,
         std::span<const double> mask = {});

  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] const FieldGrid& grid() const { return grid_; }
  [[nodiscard]] int species() const { return static_cast<int>(orders_.size()); }
  [[nodiscard]] const std::vector<double>& orders() const { return orders_; }
  [[nodiscard]] const void* plane(int species) const { return now_[species]; }
  // Null if there is none. As a plane of a pass, it follows the species.
  [[nodiscard]] const void* mask() const { return mask_[0]; }

  void set_values(Variables variables, const BoundaryValues& boundary_values);
  // Reads the present state and the mask, and writes the next state.
  [[nodiscard]] Bindings bindings(const Clock& clock) const;
  // Null for a species of order 1.
  History* history(int species) { return histories_[species] ? &*histories_[species] : nullptr; }
  // Adds the outputs for a second copy of the next state. See Pass::writes_sample.
  void bind_state_copy(Bindings& bindings);
  // Makes the next state the present one.
  void end_pass(bool has_sample);
  // Each tap's value at each cell, with no launch. Empty unless the last pass left a StateSample of exactly these
  // cells.
  [[nodiscard]] std::vector<double> sampled_taps(const Program& program, std::span<const Index> cells) const;

  // Throws InputError if the grid is too small for it.
  [[nodiscard]] std::unique_ptr<Pass> prepare(const Graph& graph, std::span<const int> outputs,
                                              PassOptions options) const;
  // A pass whose one output is the formula, or beyond the mask the wall value of `species`.
  [[nodiscard]] std::unique_ptr<Pass> prepare_formula(const Graph& formulas, int formula, const Discretisation& how,
                                                      int species) const;
  void evaluate(Pass& formula, const Clock& clock, void* out) const;

  void assign(int species, Pass& formula, const Clock& clock);
  void assign(int species, std::span<const double> values) { upload(now_, species, values); }
  // From a whole plane in the executor's memory. Cells beyond the mask keep their values.
  void assign_plane(int species, const void* plane);
  void paint(int species, const Capsule& capsule, double value);

  void copy_state_to(Planes& copy);
  void copy_state_from(const Planes& copy);

  // Of a plane, within the mask.
  [[nodiscard]] Extremes<double> extremes(const void* plane) const;
  [[nodiscard]] MeanAndDeviation mean_and_deviation(const void* plane, double near_mean) const;

  void list_state(StateVisitor& visitor, std::span<const std::string> names);

 private:
  // Call whenever the state changes other than by a pass.
  void invalidate_sample() { has_sample_ = has_state_copy_ = false; }
  void fetch_sample();
  void copy_planes(const Planes& to, const Planes& from);
  void upload(const Planes& planes, int plane, std::span<const double> values);

  Executor& executor_;
  FieldGrid grid_;
  std::vector<double> orders_;
  std::uint64_t seed_;
  Planes now_;
  Planes next_;
  Planes mask_;
  Planes state_copy_;
  bool has_state_copy_ = false;
  std::unique_ptr<StateSample<double>> sample_;
  bool has_sample_ = false;
  std::vector<std::optional<History>> histories_;
  Variables variables_;
  BoundaryValues boundary_values_{};
};

}  // namespace dynascope::reaction
