// The second moments of a set of offsets, which show whether they lie along a line, in a plane or in a volume.
#pragma once

#include "kernels/mesh/rotation.h"
#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

struct Covariance {
  Matrix<float> moments{{}, {}, {}};

  HOST_DEVICE void add(Float3 offset, float weight) {
    const Float3 weighted = offset * weight;
    moments = {moments.x + weighted * offset.x, moments.y + weighted * offset.y, moments.z + weighted * offset.z};
  }
  [[nodiscard]] HOST_DEVICE float trace() const { return moments.x.x + moments.y.y + moments.z.z; }

  // A regularised inverse. It weights an offset fully along directions whose variance is below `softness` of the trace,
  // and less along the others.
  [[nodiscard]] HOST_DEVICE Matrix<float> stiffness(float softness) const {
    const float scale = 1 / (softness * max(trace(), 1e-30F));
    const Float3 x = moments.x * scale + Float3{1, 0, 0};
    const Float3 y = moments.y * scale + Float3{0, 1, 0};
    const Float3 z = moments.z * scale + Float3{0, 0, 1};
    const float inverse = 1 / dot(x, cross(y, z));
    return {cross(y, z) * inverse, cross(z, x) * inverse, cross(x, y) * inverse};
  }

  // The direction of least spread, by inverse iteration.
  [[nodiscard]] HOST_DEVICE Float3 normal() const {
    const Matrix<float> inverse = stiffness(0.01F);
    Float3 normal = inverse.x.x > inverse.y.y ? inverse.x : inverse.y;
    if (inverse.z.z > max(inverse.x.x, inverse.y.y)) normal = inverse.z;
    for (int round = 0; round < 6; ++round) normal = direction_of(inverse * normal);
    return normal;
  }
};

}  // namespace dynascope::neural_gas
