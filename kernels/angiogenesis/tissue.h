// The growth factor and fibronectin that both forms of the model move through.
#pragma once

#include <functional>

#include "kernels/angiogenesis/tumours.h"
#include "kernels/core/buffer.h"
#include "kernels/core/state.h"

namespace dynascope::angiogenesis {

struct Tissue {
  Tissue(Executor& executor, Grid grid, const Tumours& tumours);

  void move_tumours(const Tumours& moved);
  void list_state(StateVisitor& visitor) const;

  // A function of one coordinate, at each grid point along an axis.
  [[nodiscard]] Buffer<float> tabulate(const std::function<double(double)>& profile) const;

  Executor& executor;
  Grid grid;
  Tumours tumours;
  Buffer<float> growth_factor;
  Buffer<float> fibronectin;
};

}  // namespace dynascope::angiogenesis
