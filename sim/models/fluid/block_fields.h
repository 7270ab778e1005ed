// The fields of a refined grid: each block's own, and one on a uniform grid that is put together from them.
#pragma once

#include <deque>

#include "kernels/fluid/refined_lattice.h"
#include "sim/base/cell_mask.h"
#include "sim/models/fluid/fields.h"

namespace dynascope::fluid {

class BlockFields {
 public:
  using Units = Fields::Units;
  using Near = Fields::Near;

  BlockFields(RefinedLattice& lattice, const Domain& domain, const Settings& settings);

  // For the uniform grid of blocks with this many cells in all.
  static double bytes_needed(double cells);

  // As the methods of Simulation that have these names.
  FieldView field(const std::string& name, const Units& units, Near near = {});
  FieldView field_of_block(const std::string& name, const Units& units, int block) {
    return blocks_[block].field(name, units);
  }
  const std::uint8_t* excluded_cells(Near near);
  [[nodiscard]] int block_holding(Near near) const;
  // Of the part that counts of each block within what is shown.
  SurfaceView outlines();

  void invalidate_velocity();
  void add_to_averages(const Units& units);
  void restart_averages();
  [[nodiscard]] bool has_averages() const { return blocks_[0].has_averages(); }
  void list_state(StateVisitor& visitor);

 private:
  struct Mask {
    CellMask solids;
    Index revision = 0;
  };

  [[nodiscard]] Box owned_box(int block) const;
  FieldView joined(const std::string& name, const Units& units);

  RefinedLattice& lattice_;
  const Domain& domain_;
  std::deque<Fields> blocks_;
  std::deque<Mask> masks_;  // the joined grid's is first
  GridShape joined_grid_;
  Buffer<float> joined_;
  Buffer<Double3> corners_;
  Buffer<Segment> edges_;
};

}  // namespace dynascope::fluid
