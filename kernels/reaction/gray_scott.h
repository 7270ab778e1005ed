// The Gray-Scott step, compiled ahead of time. It is used for any equations of this form (see is_gray_scott), and gives
// the bits that they would give.
//
// It also shows what a rule is: a list of taps, and the outputs as a function of them and of the uniforms.
#pragma once

#include "kernels/reaction/arguments.h"

namespace dynascope::reaction {

template <int Dimensions>
struct GrayScott {
  using Real = float;
  static constexpr int kDimensions = Dimensions;
  static constexpr int kPlanes = 2;
  static constexpr int kOutputs = 2;
  static constexpr int kStar = 2 * Dimensions + 1;
  static constexpr int kTaps = 2 * kStar;

  static HOST_DEVICE constexpr Tap tap(int i) {
    const int from_centre = i % kStar - Dimensions;
    return {i / kStar, from_centre < 0 ? unit_step(-from_centre - 1) * -1 : unit_step(from_centre - 1)};
  }

  static HOST_DEVICE void evaluate(const float* uniform, const float* tap, NoiseKeys /*keys*/, float* output) {
    const float time_step = uniform[0];
    const float feed = uniform[1];
    const float supply = uniform[2];
    const float u_diffusion = uniform[3];
    const float removal = uniform[3 + Dimensions];
    const float v_diffusion = uniform[4 + Dimensions];
    const auto excess = [&](const float* centre) {
      const float flat = fmaf(uniform[4], centre[0], (centre[-1] + centre[1]) + (centre[-2] + centre[2]));
      if constexpr (Dimensions == 3) return flat + fmaf(uniform[5], centre[0], centre[-3] + centre[3]);
      return flat;
    };
    const float* u = tap + Dimensions;
    const float* v = u + kStar;
    const float reaction = *u * (*v * *v);
    output[0] = fmaf(time_step, fmaf(feed, supply - *u, fmaf(u_diffusion, excess(u), -reaction)), *u);
    output[1] = fmaf(time_step, fmaf(-removal, *v, fmaf(v_diffusion, excess(v), reaction)), *v);
  }
};

}  // namespace dynascope::reaction
