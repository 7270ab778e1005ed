// Couples a vessel's wall to the grid.
//
// A vessel is a line of sources, or a ring of lines if it is wide. The cells that hold them read not the wall's value
// but that at an equivalent radius (Peaceman 1978), and the tissue between the two counts as a resistance in series
// with the wall. So the flux from a vessel does not depend on the grid.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

HOST_DEVICE Float3 unit_vector(Float3 v, Float3 otherwise = {}) {
  const float size = length(v);
  return size > 1e-15F ? v * (1 / size) : otherwise;
}

HOST_DEVICE Float3 any_normal(Float3 axis) {
  return unit_vector(cross(axis, fabsf(axis.x) < 0.7F ? Float3{1, 0, 0} : Float3{0, 1, 0}), {0, 0, 1});
}

class Wall {
 public:
  HOST_DEVICE Wall(const Grid& grid, const Node* nodes, const Tube& tube)
      : grid_(grid),
        start_(nodes[tube.ends.from].position),
        run_(nodes[tube.ends.to].position - start_),
        radius_(tube.radius),
        length_(tube.length),
        along_(static_cast<int>(clamp(ceilf(2 * length(run_) / grid.spacing), 1.0F, 128.0F))) {
    if (radius_ <= kEquivalentRadius * grid.spacing) return;
    // A narrower ring could fall within one cell.
    const float ring = max(radius_, 0.6F * grid.spacing);
    around_ = 4 * static_cast<int>(min(ceilf(kPi / 2 * ring / grid.spacing * (is_wide() ? 2.0F : 1.0F)), 64.0F));
    const Float3 axis = unit_vector(run_);
    across_ = any_normal(axis) * ring;
    beside_ = cross(axis, across_);
  }

  [[nodiscard]] HOST_DEVICE int points() const { return along_ * around_; }

  // Calls visit(cell, weight) for each point that is in the tissue. A wide ring's points are spread with trilinear
  // weights, which keeps it circular.
  template <class Visit>
  HOST_DEVICE void for_each_cell(Visit visit) const {
    for (int j = 0; j < around_; ++j) {
      const Float3 line = start_ + offset(j);
      for (int k = 0; k < along_; ++k) {
        const Float3 point = line + run_ * ((static_cast<float>(k) + 0.5F) / static_cast<float>(along_));
        const Int3 p = grid_.cell_of(point);
        if (!contains(grid_.cells, p)) continue;
        if (is_wide()) {
          grid_.for_each_weight(point, visit);
        } else {
          visit(cell_index(grid_.cells, p), 1.0F);
        }
      }
    }
  }

  // From the blood to the mean of those cells, in µm³/s.
  [[nodiscard]] HOST_DEVICE float conductance(float permeability, float diffusivity) const {
    if (permeability <= 0) return 0;
    const float wall_resistance = 1 / (radius_ * permeability);
    return 2 * kPi * length_ / max(wall_resistance + log_of_radii() / diffusivity, 0.2F * wall_resistance);
  }

 private:
  // The equivalent radius of a single line source, in cells.
  static constexpr float kEquivalentRadius = 0.1985F;
  static constexpr int kMaxAround = 8;  // of a ring that is not wide

  [[nodiscard]] HOST_DEVICE bool is_wide() const { return radius_ > 1.25F * grid_.spacing; }

  [[nodiscard]] HOST_DEVICE Float3 offset(int j) const {
    if (around_ == 1) return {};
    const float angle = 2 * kPi * static_cast<float>(j) / static_cast<float>(around_);
    return across_ * elementary::turned_sine(angle, 1.0F) + beside_ * elementary::turned_sine(angle, 0.0F);
  }

  // ln(equivalent radius / true radius). A narrow ring's is the geometric mean of the distances between its cells. A
  // wide one is blurred, which lowers its peak by half the mean gap between two trilinear samples: 7/30 of a cell.
  [[nodiscard]] HOST_DEVICE float log_of_radii() const {
    if (is_wide()) return 7 * grid_.spacing / (30 * radius_);
    Int3 cells[kMaxAround];
    for (int j = 0; j < around_; ++j) cells[j] = grid_.cell_of(start_ + run_ * 0.5F + offset(j));
    const Float3 axis = unit_vector(run_);
    float sum = 0;
    for (int j = 0; j < around_; ++j) {
      double product = 1;
      for (int k = 0; k < around_; ++k) {
        const Float3 gap = cross(axis, (cells[j] - cells[k]).as<float>());
        product *= max(dot(gap, gap), kEquivalentRadius * kEquivalentRadius);
      }
      sum += static_cast<float>(elementary::log(product));
    }
    return sum / static_cast<float>(2 * around_ * around_) + elementary::log(grid_.spacing / radius_);
  }

  Grid grid_;
  Float3 start_;
  Float3 run_;
  Float3 across_;
  Float3 beside_;
  float radius_;
  float length_;
  int along_;
  int around_ = 1;
};

}  // namespace dynascope::vasculature
