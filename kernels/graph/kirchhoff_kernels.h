// The kernels of KirchhoffSolver::solve.
#pragma once

#include "kernels/graph/kirchhoff.h"

namespace dynascope::graph {

struct Matrix {
  ChainsView chains;
  double* conductances;
  double* pressures;
  EllRow* rows;
  JunctionState* work;
};

struct SumResistances {
  Matrix matrix;
  const double* resistances;

  HOST_DEVICE void operator()(Index i) const {
    const Link link = matrix.chains.links.items[i];
    if (!link.is_forward()) return;
    double sum = 0;
    matrix.chains.walk(link.first, [&](int half) { sum += resistances[half / 2]; });
    matrix.conductances[i] = matrix.conductances[matrix.chains.twin(link)] = 1 / sum;
  }
};

struct AssembleRows {
  Matrix matrix;
  Circuit circuit;

  HOST_DEVICE void operator()(Index i) const {
    const auto junction = static_cast<int>(i);
    const int first = matrix.chains.first_link(junction);
    const int length = matrix.chains.end_link(junction) - first;
    EllRow row{};
    UNROLL
    for (int k = 0; k < EllRow::kWidth; ++k) {
      row.to[k] = k < length ? matrix.chains.links.items[first + k].to : junction;
      row.conductance[k] = k < length ? static_cast<float>(matrix.conductances[first + k]) : 0;
    }
    double diagonal = 0;
    for (int k = first; k < first + length; ++k)
      diagonal += matrix.chains.links.items[k].to != junction ? matrix.conductances[k] : 0;
    const int node = matrix.chains.junctions[junction];
    const float weight = circuit.is_boundary[node] != 0 || diagonal == 0 ? 0 : static_cast<float>(1 / diagonal);
    matrix.rows[i] = row;
    matrix.work[i] = {length > EllRow::kWidth ? -weight : weight, 0, 0, 0};
    matrix.pressures[i] = circuit.pressures[node];
  }
};

struct ApplyCorrection {
  Matrix matrix;

  HOST_DEVICE void operator()(Index i) const {
    matrix.pressures[i] += matrix.work[i].change;
    matrix.work[i].change = 0;
  }
};

// Either the largest terms, or the sums of the terms normalised by those.
template <class Total>
struct BalanceTerms {
  Total imbalance{};
  Total through{};
  Total magnitude{};  // conductance times pressure, which sets the rounding
  Total energy{};     // of the residual under the preconditioner
};

struct LargestTerms : BalanceTerms<double> {
  HOST_DEVICE void merge(const BalanceTerms<double>& other) {
    imbalance = max(imbalance, other.imbalance);
    through = max(through, other.through);
    magnitude = max(magnitude, other.magnitude);
    energy = max(energy, other.energy);
  }
};

struct SummedTerms : BalanceTerms<ExactSum> {
  HOST_DEVICE void merge(const SummedTerms& other) {
    imbalance.merge(other.imbalance);
    through.merge(other.through);
    magnitude.merge(other.magnitude);
    energy.merge(other.energy);
  }
};

HOST_DEVICE BalanceTerms<double> terms_at(const Matrix& matrix, Index junction, double net_inflow) {
  const double weight = fabsf(matrix.work[junction].weight);
  if (weight == 0) return {0, max(-net_inflow, 0.0), 0, 0};
  return {fabs(net_inflow), 0, fabs(matrix.pressures[junction]) / weight, net_inflow * net_inflow * weight};
}

struct FindInflows {
  using Result = LargestTerms;
  Matrix matrix;
  double* net_inflows;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const auto junction = static_cast<int>(i);
    double sum = 0;
    for (int k = matrix.chains.first_link(junction); k < matrix.chains.end_link(junction); ++k)
      sum += matrix.conductances[k] * (matrix.pressures[matrix.chains.links.items[k].to] - matrix.pressures[junction]);
    net_inflows[i] = sum;
    result.merge(terms_at(matrix, i, sum));
  }
};

// Also replaces the recursive residual by the true one.
struct SumInflows {
  using Result = SummedTerms;
  Matrix matrix;
  const double* net_inflows;
  LargestTerms largest;
  CgVectors* vectors;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const BalanceTerms<double> own = terms_at(matrix, i, net_inflows[i]);
    const auto share = [](double term, double most) { return most > 0 ? static_cast<float>(term / most) : 0; };
    result.imbalance.add(share(own.imbalance, largest.imbalance));
    result.through.add(share(own.through, largest.through));
    result.magnitude.add(share(own.magnitude, largest.magnitude));
    result.energy.add(share(own.energy, largest.energy));
    JunctionState& work = matrix.work[i];
    work.residual = work.weight == 0 ? 0 : static_cast<float>(net_inflows[i]);
    vectors[i].scaled_residual = work.residual * fabsf(work.weight);
  }
};

// An iteration's dot products, in fixed point. A batch starts with an energy of kUnit.
struct DotProducts {
  static constexpr double kUnit = 0x1p46;
  // Below this, FP32 iterations make no progress until the residual is replaced.
  static constexpr auto kNegligible = static_cast<std::int64_t>(kUnit * 1e-9);

  const std::int64_t* sums;  // for each iteration: the energy (r . z) at its start, and its curvature (p . A p)
  int iteration;
  double scale;

  [[nodiscard]] HOST_DEVICE std::int64_t energy(int at) const {
    return at == 0 ? static_cast<std::int64_t>(kUnit) : sums[2 * at];
  }
  [[nodiscard]] HOST_DEVICE std::int64_t term(float a, float b) const {
    return static_cast<std::int64_t>(clamp(double{a} * b * scale, -0x1p60, 0x1p60));
  }
  static HOST_DEVICE float ratio(std::int64_t above, std::int64_t below) {
    return above > kNegligible && below > 0 ? static_cast<float>(above) / static_cast<float>(below) : 0;
  }
};

// Updates the search direction p, multiplies it by the matrix, and sums p . A p. The neighbours' new directions are
// recomputed here, which saves a launch.
struct UpdateDirection {
  Matrix matrix;
  DotProducts products;
  const CgVectors* before;
  CgVectors* after;
  float beta;  // the old direction's weight; set by the host for a batch's first iteration

  [[nodiscard]] HOST_DEVICE UpdateDirection prepared() const {
    UpdateDirection ready = *this;
    const int now = products.iteration;
    if (now > 0) ready.beta = DotProducts::ratio(products.energy(now), products.energy(now - 1));
    return ready;
  }
  [[nodiscard]] HOST_DEVICE float direction(int junction) const {
    const CgVectors own = before[junction];
    return own.scaled_residual + beta * own.direction;
  }
  HOST_DEVICE std::int64_t operator()(Index i) const {
    const auto junction = static_cast<int>(i);
    const EllRow row = matrix.rows[i];
    const float own = direction(junction);
    float product = 0;
    UNROLL
    for (int k = 0; k < EllRow::kWidth; ++k) product += row.conductance[k] * (own - direction(row.to[k]));
    const float weight = matrix.work[i].weight;
    if (weight < 0) {
      for (int k = matrix.chains.first_link(junction) + EllRow::kWidth; k < matrix.chains.end_link(junction); ++k)
        product += static_cast<float>(matrix.conductances[k]) * (own - direction(matrix.chains.links.items[k].to));
    }
    after[i].direction = own;
    matrix.work[i].product = weight == 0 ? 0 : product;
    return products.term(own, product);
  }
};

// Steps along the search direction, updates the residual, and sums the new energy.
struct UpdateSolution {
  JunctionState* work;
  DotProducts products;
  CgVectors* vectors;
  float length = 0;

  [[nodiscard]] HOST_DEVICE UpdateSolution prepared() const {
    const int now = products.iteration;
    return {work, products, vectors, DotProducts::ratio(products.energy(now), products.sums[2 * now + 1])};
  }
  HOST_DEVICE std::int64_t operator()(Index i) const {
    JunctionState own = work[i];
    own.change += length * vectors[i].direction;
    own.residual -= length * own.product;
    work[i] = own;
    const float scaled = vectors[i].scaled_residual = own.residual * fabsf(own.weight);
    return products.term(own.residual, scaled);
  }
};

// Writes the flow of each chain's segments and the pressures of its nodes.
struct WriteSegmentFlows {
  Matrix matrix;
  Circuit circuit;
  double min_flow;

  HOST_DEVICE void operator()(Index i) const {
    const ChainsView& chains = matrix.chains;
    const Link link = chains.links.items[i];
    const int junction = chains.links.items[chains.twin(link)].to;
    double pressure = matrix.pressures[junction];
    if (i == chains.first_link(junction)) circuit.pressures[chains.junctions[junction]] = pressure;
    if (!link.is_forward()) return;
    const double flow = matrix.conductances[i] * (pressure - matrix.pressures[link.to]);
    chains.walk(link.first, [&](int half) {
      const double forward = half % 2 == 0 ? flow : -flow;
      circuit.flows[half / 2] = fabs(flow) > min_flow ? forward : 0;
      pressure -= flow * circuit.resistances[half / 2];
      if ((half ^ 1) != link.last) circuit.pressures[chains.adjacency.node_beyond(half)] = pressure;
    });
  }
};

}  // namespace dynascope::graph
