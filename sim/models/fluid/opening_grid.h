// Lays the inlets and outlets on a lattice: finds which side of each is wet, and which of them the fluid connects.
#pragma once

#include "kernels/fluid/lattice.h"
#include "sim/models/fluid/opening_raster.h"

namespace dynascope::fluid {

class OpeningGrid {
 public:
  // The lattice has its walls. If any move, what they now divide is taken to be connected.
  OpeningGrid(const OpeningPlan& plan, const Domain& domain, Lattice& lattice, bool walls_move);

  // Empty, or why no flow can run.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  [[nodiscard]] const OpeningRaster& raster(std::size_t opening) const { return rasters_[opening]; }
  [[nodiscard]] const OpeningFrame& frame(std::size_t opening) const { return frames_[opening]; }
  [[nodiscard]] Index points() const { return points_; }
  // The same number for openings that the fluid connects.
  [[nodiscard]] int chamber(std::size_t opening) const { return chambers_[opening]; }

 private:
  // Returns each opening's area, in cells.
  std::vector<double> lay(Lattice& lattice);
  [[nodiscard]] std::vector<Int3> cells_before(std::size_t opening, const std::vector<Int3>& links, Int3 cells) const;

  std::vector<OpeningRaster> rasters_;
  std::vector<OpeningFrame> frames_;
  Index points_ = 0;
  std::vector<int> chambers_;
  std::string obstacle_;
};

}  // namespace dynascope::fluid
