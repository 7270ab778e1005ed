// Windows a field for a Fourier transform, and bins its power into wavenumber shells.
#pragma once

#include "kernels/analysis/scalars.h"
#include "kernels/core/atomic.h"

namespace dynascope::analysis {

struct Complex {
  float real;
  float imaginary;
};

// Values that are not finite are replaced by the mean.
struct ApplyWindow {
  Scalars scalars;
  double mean;
  double scale;
  const float* window;  // along x, then y, then z
  Complex* out;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Int3 points = scalars.points;
    const float value = scalars(i);
    const float taper = window[p.x] * window[points.x + p.y] * window[points.x + points.y + p.z];
    out[i] = {fabsf(value) <= FLT_MAX ? static_cast<float>((value - mean) * scale) * taper : 0, 0};
  }
};

// Shell s is s cycles over the longest side. Sums are in fixed point, so their order does not matter.
struct AddToShells {
  const Complex* modes;
  Int3 points;
  double units_per_power;
  std::int64_t* shells;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const int longest = max(points.x, max(points.y, points.z));
    Double3 cycles;
    for (int axis = 0; axis < 3; ++axis)
      cycles[axis] = static_cast<double>(min(p[axis], points[axis] - p[axis])) * longest / points[axis];
    const double power = double{modes[i].real} * modes[i].real + double{modes[i].imaginary} * modes[i].imaginary;
    const auto units = static_cast<std::int64_t>(power * units_per_power);
    if (units > 0) atomic_add(shells[static_cast<int>(floor(sqrt(dot(cycles, cycles)) + 0.5))], units);
  }
};

// In place and not normalised, by cuFFT, which is opened on first use. Throws ResourceError if it is not there.
void transform_on_gpu(Executor& executor, Int3 points, Complex* values);

}  // namespace dynascope::analysis
