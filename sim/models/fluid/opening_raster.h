// An opening as the lattice has it: a raster of points in its plane. Lengths are in cells.
#pragma once

#include "kernels/fluid/opening_kernels.h"
#include "sim/models/fluid/opening_places.h"

namespace dynascope::fluid {

class OpeningRaster {
 public:
  OpeningRaster(const OpeningPlace& place, const Domain& domain);

  // Its `first` is 0.
  [[nodiscard]] const OpeningFrame& frame() const { return frame_; }
  [[nodiscard]] const std::vector<float>& insets() const { return insets_; }
  void turn_round() { frame_.inward = frame_.inward * -1; }
  // Shrinks the outline where solids cover a part of it. The voxels are on the host.
  void keep_wet(const Voxels& voxels);

  [[nodiscard]] double area() const;
  // Four times its area over its perimeter. In 2D that is twice its width.
  [[nodiscard]] double diameter() const;
  // The speeds of slow flow through a long duct of this section, with a peak of 1.
  [[nodiscard]] std::vector<float> developed_profile() const;

 private:
  [[nodiscard]] int index(int u, int v) const { return v * frame_.width + u; }
  // Whether it is beyond a face of the domain that has no friction.
  [[nodiscard]] bool is_free(int point) const;

  const Domain& domain_;
  OpeningFrame frame_;
  std::vector<float> insets_;
  double exact_area_ = 0;  // 0 unless the outline gives it
  double exact_diameter_ = 0;
};

}  // namespace dynascope::fluid
