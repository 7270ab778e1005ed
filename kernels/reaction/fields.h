// The species on their grid, with all that a pass over them takes.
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

struct Spread {
  double mean;
  double deviation;
};

class Fields {
 public:
  // There is an order for each species. They start at zero. The mask is empty, or 1 for each cell of the domain.
  Fields(Executor& executor, const FieldGrid& grid, std::vector<double> orders, HistoryKind history, std::uint64_t seed,
         std::span<const double> mask = {});

  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] const FieldGrid& grid() const { return grid_; }
  [[nodiscard]] int species() const { return static_cast<int>(orders_.size()); }
  [[nodiscard]] const std::vector<double>& orders() const { return orders_; }
  [[nodiscard]] const void* plane(int species) const { return now_[species]; }
  // Null if there is none. As a plane of a pass, it follows the species.
  [[nodiscard]] const void* mask() const { return mask_[0]; }

  void set_values(Variables variables, const EdgeValues& edge_values);
  // Reads the present state and the mask, and writes the next state.
  [[nodiscard]] Bindings bindings(const Clock& clock) const;
  // Null for a species of order 1.
  History* history(int species) { return histories_[species] ? &*histories_[species] : nullptr; }
  // Adds the outputs for a second copy of the next state. See Pass::digests.
  void bind_twin(Bindings& bindings);
  // Makes the next state the present one.
  void end_pass(bool is_digested);
  // Each tap's value at each cell, with no launch. Empty unless the last pass left a digest of just these cells.
  [[nodiscard]] std::vector<double> digested(const Program& program, std::span<const Index> cells) const;

  // Throws InputError if the grid is too small for it.
  [[nodiscard]] std::unique_ptr<Pass> prepare(const Graph& graph, std::span<const int> outputs,
                                              PassOptions options) const;
  // A pass whose one output is the formula, or beyond the mask the wall value of `species`.
  [[nodiscard]] std::unique_ptr<Pass> prepare_formula(const Graph& formulas, int formula, const Discretisation& how,
                                                      int species) const;
  void evaluate(Pass& formula, const Clock& clock, void* out) const;

  void assign(int species, Pass& formula, const Clock& clock);
  void assign(int species, std::span<const double> values) { upload(now_, species, values); }
  void paint(int species, const Capsule& capsule, double value);

  void copy_state_to(Planes& copy);
  void copy_state_from(const Planes& copy);

  // Of a plane, within the mask.
  [[nodiscard]] Extremes<double> extremes(const void* plane) const;
  [[nodiscard]] Spread spread(const void* plane, double near_mean) const;

  void list_state(StateVisitor& visitor, std::span<const std::string> names);

 private:
  // Whenever the state changes other than by a pass.
  void forget_digest() { is_digested_ = has_twin_ = false; }
  void take_digest();
  void copy_planes(const Planes& to, const Planes& from);
  void upload(const Planes& planes, int plane, std::span<const double> values);

  Executor& executor_;
  FieldGrid grid_;
  std::vector<double> orders_;
  std::uint64_t seed_;
  Planes now_;
  Planes next_;
  Planes mask_;
  Planes twin_;
  bool has_twin_ = false;
  std::unique_ptr<Digest<double>> digest_;
  bool is_digested_ = false;
  std::vector<std::optional<History>> histories_;
  Variables variables_;
  EdgeValues edge_values_{};
};

}  // namespace dynascope::reaction
