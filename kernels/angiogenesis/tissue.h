// The growth factor and fibronectin that both forms of the model move through.
#pragma once

#include <functional>
#include <vector>

#include "kernels/angiogenesis/tumours.h"
#include "kernels/core/buffer.h"
#include "kernels/core/state.h"

namespace dynascope::angiogenesis {

struct Tumours {
  std::vector<Tumour> list;
  float reach = 1.7281153F;  // nu: where a round tumour's growth factor falls to zero

  bool operator==(const Tumours&) const = default;

  // The least x that a tumour reaches.
  [[nodiscard]] float near_edge() const {
    float edge = 1;
    for (const Tumour& tumour : list) edge = min(edge, tumour.centre.x - tumour.radius);
    return edge;
  }
};

struct Tissue {
  Tissue(Executor& executor, Grid grid, const Tumours& tumours);

  void move_tumours(const Tumours& moved);
  void list_state(StateVisitor& visitor) const;

  [[nodiscard]] TumourView tumour_view() const;
  // A function of one coordinate, at each grid point along an axis.
  [[nodiscard]] Buffer<float> tabulate(const std::function<double(double)>& profile) const;

  Executor& executor;
  Grid grid;
  Tumours tumours;
  Buffer<Tumour> other_tumours;  // all but the first
  Buffer<float> growth_factor;
  Buffer<float> fibronectin;
};

}  // namespace dynascope::angiogenesis
