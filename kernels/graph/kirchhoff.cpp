#include <cfloat>

#include "kernels/graph/kirchhoff_kernels.h"

namespace dynascope::graph {
namespace {

constexpr int kBatch = 40;
constexpr int kMaxIterations = 100'000;
// Batches without a new low of the imbalance, after which the direction is given up; and then the solve.
constexpr int kPatience = 50;

}  // namespace

Kirchhoff::Kirchhoff(Executor& executor)
    : executor_(executor),
      conductances_(executor),
      pressures_(executor),
      net_inflows_(executor),
      rows_(executor),
      work_(executor),
      searches_(executor),
      sums_(executor, 2 * kBatch + 1) {}

Balance Kirchhoff::solve(const Chains& chains, const Circuit& circuit, double tolerance) {
  const Index knots = chains.knot_count();
  const Matrix matrix{chains.view(), conductances_.resize(chains.link_count()), pressures_.resize(knots),
                      rows_.resize(knots), work_.resize(knots)};
  for_each(executor_, chains.link_count(), SumResistances{matrix, circuit.resistances});
  for_each(executor_, knots, LayOutRows{matrix, circuit});
  Search* before = searches_.cleared(2 * knots);
  Search* after = before + knots;

  Balance balance;
  double lowest = DBL_MAX;
  double last_energy = 0;  // at the start of the last iteration, or 0 to start with a new direction
  for (int in_vain = 0;; balance.iterations += kBatch) {
    const LargestTerms largest = reduce(executor_, knots, FindInflows{matrix, net_inflows_.resize(knots)});
    const SummedTerms sums = reduce(executor_, knots, SumInflows{matrix, net_inflows_.data(), largest, before});
    balance.imbalance = sums.imbalance.value() * largest.imbalance;
    balance.through = sums.through.value() * largest.through;
    balance.rounding = sums.pushes.value() * largest.pushes * DBL_EPSILON;
    in_vain = balance.imbalance < lowest ? 0 : in_vain + 1;
    lowest = std::min(lowest, balance.imbalance);
    if (balance.meets(tolerance) || balance.iterations >= kMaxIterations || in_vain > 4 * kPatience) break;

    const double energy = sums.energy.value() * largest.energy;
    const auto kept = static_cast<float>(last_energy > 0 && in_vain != kPatience ? energy / last_energy : 0);
    sums_.fill_bytes(0);
    for (int i = 0; i < kBatch; ++i) {
      const Products products{sums_.data(), i, Products::kUnit / energy};
      accumulate(executor_, knots, Turn{matrix, products, before, after, kept}, sums_.data() + 2 * i + 1);
      accumulate(executor_, knots, Descend{matrix.work, products, after}, sums_.data() + 2 * i + 2);
      std::swap(before, after);
    }
    for_each(executor_, knots, TakeChanges{matrix});
    // A direction is worth keeping only if the iterated residual stayed near the true one.
    const std::int64_t left = downloaded(executor_, sums_.data() + 2 * (kBatch - 1), 1)[0];
    last_energy = left > 100 * Products::kSpent ? energy * static_cast<double>(left) / Products::kUnit : 0;
  }
  for_each(executor_, chains.link_count(), SpreadFlows{matrix, circuit, balance.imbalance + balance.rounding});
  return balance;
}

}  // namespace dynascope::graph
