#include <cfloat>

#include "kernels/graph/kirchhoff_kernels.h"

namespace dynascope::graph {
namespace {

constexpr int kBatch = 40;
constexpr int kMaxIterations = 100'000;
// After this many batches with no new minimum of the imbalance, the search direction is reset. After four times as
// many, the solve stops.
constexpr int kMaxStalledBatches = 50;

}  // namespace

KirchhoffSolver::KirchhoffSolver(Executor& executor)
    : executor_(executor),
      conductances_(executor),
      pressures_(executor),
      net_inflows_(executor),
      rows_(executor),
      work_(executor),
      vectors_(executor),
      sums_(executor, 2 * kBatch + 1) {}

Balance KirchhoffSolver::solve(const Chains& chains, const Circuit& circuit, double tolerance) {
  const Index junctions = chains.junction_count();
  const Matrix matrix{chains.view(), conductances_.resize(chains.link_count()), pressures_.resize(junctions),
                      rows_.resize(junctions), work_.resize(junctions)};
  for_each(executor_, chains.link_count(), SumResistances{matrix, circuit.resistances});
  for_each(executor_, junctions, AssembleRows{matrix, circuit});
  CgVectors* before = vectors_.cleared(2 * junctions);
  CgVectors* after = before + junctions;

  Balance balance;
  double lowest = DBL_MAX;
  double last_energy = 0;  // at the start of the last iteration, or 0 to reset the search direction
  for (int stalled_batches = 0;; balance.iterations += kBatch) {
    const LargestTerms largest = reduce(executor_, junctions, FindInflows{matrix, net_inflows_.resize(junctions)});
    const SummedTerms sums = reduce(executor_, junctions, SumInflows{matrix, net_inflows_.data(), largest, before});
    balance.imbalance = sums.imbalance.value() * largest.imbalance;
    balance.through = sums.through.value() * largest.through;
    balance.rounding = sums.magnitude.value() * largest.magnitude * DBL_EPSILON;
    stalled_batches = balance.imbalance < lowest ? 0 : stalled_batches + 1;
    lowest = std::min(lowest, balance.imbalance);
    if (balance.meets(tolerance) || balance.iterations >= kMaxIterations || stalled_batches > 4 * kMaxStalledBatches)
      break;

    const double energy = sums.energy.value() * largest.energy;
    const auto beta =
        static_cast<float>(last_energy > 0 && stalled_batches != kMaxStalledBatches ? energy / last_energy : 0);
    sums_.fill_bytes(0);
    for (int i = 0; i < kBatch; ++i) {
      const DotProducts products{sums_.data(), i, DotProducts::kUnit / energy};
      accumulate(executor_, junctions, UpdateDirection{matrix, products, before, after, beta},
                 sums_.data() + 2 * i + 1);
      accumulate(executor_, junctions, UpdateSolution{matrix.work, products, after}, sums_.data() + 2 * i + 2);
      std::swap(before, after);
    }
    for_each(executor_, junctions, ApplyCorrection{matrix});
    // Keep the search direction only if the recursive residual stayed near the true one.
    const std::int64_t left = downloaded(executor_, sums_.data() + 2 * (kBatch - 1), 1)[0];
    last_energy = left > 100 * DotProducts::kNegligible ? energy * static_cast<double>(left) / DotProducts::kUnit : 0;
  }
  for_each(executor_, chains.link_count(), WriteSegmentFlows{matrix, circuit, balance.imbalance + balance.rounding});
  return balance;
}

}  // namespace dynascope::graph
