// Pressures and flows in a network of resistances, with the pressure given at boundary nodes.
//
// Each chain is one resistance, so only junctions are unknown. Conjugate gradients with a diagonal preconditioner run
// in FP32, and after each batch the true FP64 residual replaces the recursive one while the search direction is kept
// (Sleijpen and van der Vorst 1996).
#pragma once

#include "kernels/graph/chains.h"

namespace dynascope::graph {

struct Circuit {
  const double* resistances;        // of each segment
  const std::uint8_t* is_boundary;  // of each node. Boundary nodes are junctions, and every component has one.
  double* pressures;                // of each node: the boundary value, or the initial guess
  double* flows;                    // of each segment, from its first node. Unchanged on a cycle with no junction.
};

struct Balance {
  double imbalance = 0;  // the residual's 1-norm over the free nodes, which bounds the error of any flow
  double through = 0;    // the total inflow at the boundary nodes
  double rounding = 0;   // the smallest imbalance that FP64 can guarantee
  int iterations = 0;

  [[nodiscard]] bool meets(double tolerance) const { return imbalance <= max(tolerance * through, rounding); }
};

// The first entries of a junction's matrix row in ELLPACK form, for one aligned load. The few longer rows read the rest
// from the links.
struct alignas(32) EllRow {
  static constexpr int kWidth = 4;
  int to[kWidth];
  float conductance[kWidth];
};

// The conjugate gradient vectors that a junction's neighbours read.
struct alignas(8) CgVectors {
  float scaled_residual;
  float direction;
};

struct JunctionState {
  float weight;  // 1 / the diagonal; 0 on the boundary; negative if the row is longer than an EllRow
  float residual;
  float product;
  float change;
};

class KirchhoffSolver {
 public:
  explicit KirchhoffSolver(Executor& executor);

  // Iterates until the imbalance is at most `tolerance` of the total inflow. Flows within the imbalance of zero are set
  // to zero.
  Balance solve(const Chains& chains, const Circuit& circuit, double tolerance);

 private:
  Executor& executor_;
  Growing<double> conductances_;  // of each link
  Growing<double> pressures_;     // of each junction, as are the next
  Growing<double> net_inflows_;
  Growing<EllRow> rows_;
  Growing<JunctionState> work_;
  Growing<CgVectors> vectors_;  // double-buffered
  Buffer<std::int64_t> sums_;
};

}  // namespace dynascope::graph
