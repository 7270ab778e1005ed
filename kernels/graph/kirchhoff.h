// Pressures and flows in a network of resistances, with the pressure held at some nodes.
//
// Each chain is one resistance, so only knots are unknown. Conjugate gradients with a diagonal preconditioner run in
// FP32, and after each batch the true FP64 balance replaces their residual while their direction is kept (Sleijpen and
// van der Vorst 1996).
#pragma once

#include "kernels/graph/chains.h"

namespace dynascope::graph {

struct Circuit {
  const double* resistances;    // of each segment
  const std::uint8_t* is_held;  // of each node. Held nodes are knots, and every component has one.
  double* pressures;            // of each node: held, or the first guess
  double* flows;                // of each segment, from its first node. Those of a ring with no knot are left alone.
};

struct Balance {
  double imbalance = 0;  // the sum of its size over the free nodes, and so a bound on the error of any flow
  double through = 0;    // what enters at the held nodes
  double rounding = 0;   // the least imbalance that FP64 can promise
  int iterations = 0;

  [[nodiscard]] bool meets(double tolerance) const { return imbalance <= max(tolerance * through, rounding); }
};

// A knot's first links in one aligned read. Few knots have more, and those look the rest up.
struct alignas(32) ShortRow {
  static constexpr int kWidth = 4;
  int to[kWidth];
  float conductance[kWidth];
};

// What a knot's neighbours need of it in an iteration.
struct alignas(8) Search {
  float scaled_residual;
  float direction;
};

struct KnotWork {
  float weight;  // 1 / the diagonal; 0 if held; negative if the row is longer than a ShortRow
  float residual;
  float product;
  float change;
};

class Kirchhoff {
 public:
  explicit Kirchhoff(Executor& executor);

  // Until the imbalance is at most `tolerance` of the flow through. Flows within the imbalance of zero are made zero.
  Balance solve(const Chains& chains, const Circuit& circuit, double tolerance);

 private:
  Executor& executor_;
  Growing<double> conductances_;  // of each link
  Growing<double> pressures_;     // of each knot, as are the next
  Growing<double> net_inflows_;
  Growing<ShortRow> rows_;
  Growing<KnotWork> work_;
  Growing<Search> searches_;  // twice over: those read and those written
  Buffer<std::int64_t> sums_;
};

}  // namespace dynascope::graph
