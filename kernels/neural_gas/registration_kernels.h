// One round of fitting a rigid motion that takes earlier units onto the present network.
#pragma once

#include "kernels/neural_gas/covariance.h"
#include "kernels/neural_gas/nearest.h"

namespace dynascope::neural_gas {

// The normal equations for a small rotation and translation.
struct Fit {
  ExactSum terms[6][7];  // the upper triangle, and the right-hand side
  ExactSum matched;

  HOST_DEVICE void add(Float3 from, Float3 gap, const Matrix<float>& stiffness, float weight) {
    const Float3 effects[7] = {
        {0, -from.z, from.y}, {from.z, 0, -from.x}, {-from.y, from.x, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, gap};
    UNROLL
    for (int row = 0; row < 6; ++row) {
      const Float3 force = stiffness * effects[row] * weight;
      UNROLL
      for (int column = row; column < 7; ++column) terms[row][column].add(dot(force, effects[column]));
    }
    matched.add(weight);
  }
  HOST_DEVICE void merge(const Fit& other) {
    UNROLL
    for (int row = 0; row < 6; ++row) {
      UNROLL
      for (int column = row; column < 7; ++column) terms[row][column].merge(other.terms[row][column]);
    }
    matched.merge(other.matched);
  }
};

struct EmitUnitsInUse {
  using Item = Float3;
  const Unit* units;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (units[i].is_in_use()) emit(units[i].position);
  }
};

// `count` points at a fixed stride through a list.
struct Sample {
  const Float3* points;
  Index stride;
  Index count;

  HOST_DEVICE Float3 operator[](Index i) const { return points[i * stride]; }
};

// Soft correspondences: each point is matched to all those of the other network, with Gaussian weights of width `blur`.
struct MatchSoftly {
  using Result = Fit;
  Sample earlier;
  Sample present;
  Matrix<float> rotation;
  Float3 translation;
  float blur;

  HOST_DEVICE void operator()(Index i, Result& fit) const {
    const Float3 from = rotation * earlier[i] + translation;
    Float3 pull;
    float total = 1e-20F;
    for (Index j = 0; j < present.count; ++j) {
      const Float3 gap = present[j] - from;
      const float exponent = squared(gap) * (-0.5F / (blur * blur));
      if (exponent < -8) continue;
      const float weight = elementary::exp(exponent);
      pull = pull + gap * weight;
      total += weight;
    }
    // A point with little near it may have no counterpart.
    fit.add(from, pull * (1 / total), {}, total / (total + 0.3F * blur * blur * static_cast<float>(present.count)));
  }
};

// Iterative closest point: each point is matched to its nearest unit, with no penalty along the directions that the
// unit's edges span.
struct MatchNearest {
  using Result = Fit;
  Sample earlier;
  NetworkArrays net;
  Nearest nearest;
  Matrix<float> rotation;
  Float3 translation;
  float reach;  // in mean edge lengths

  HOST_DEVICE void operator()(Index i, Result& fit) const {
    const Float3 from = rotation * earlier[i] + translation;
    const int match = TwoNearest::unit(nearest(from).first);
    const Unit unit = net.units[match];
    Covariance covariance;
    float degree = 0;
    net.links[match].for_each([&](int j) {
      if (!net.units[j].is_in_use()) return;
      covariance.add(net.units[j].position - unit.position, 1);
      ++degree;
    });
    const Float3 gap = unit.position - from;
    const float limit = reach * reach * covariance.trace() / max(degree, 1.0F);
    if (!unit.is_in_use() || squared(gap) >= limit) return;
    const Matrix<float> stiffness = covariance.stiffness(0.003F);
    fit.add(from, gap, stiffness, 1 / (1 + 25 * dot(gap, stiffness * gap) / limit));
  }
};

}  // namespace dynascope::neural_gas
