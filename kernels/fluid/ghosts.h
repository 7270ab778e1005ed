// Open boundaries as ghost cells. The moment kernel applies these inline, because recomputing every face cell
// afterwards would cost as much as the rest of the lattice.
#pragma once

#include "kernels/fluid/open_boundaries.h"

namespace dynascope::fluid {

struct GhostCells {
  Faces faces;  // open faces, the outlet and a uniform inlet; the rest count as periodic
  Float3 wind;
  const ExactSum* outflow = nullptr;

  // The source cell of a position at most one cell outside the grid.
  [[nodiscard]] HOST_DEVICE int source(int at, int size, int axis) const {
    if (at < 0) return faces.low[axis] == Boundary::Periodic ? size - 1 : 0;
    if (at >= size) return faces.high[axis] == Boundary::Periodic ? 0 : size - 1;
    return at;
  }
  [[nodiscard]] HOST_DEVICE Int3 source(Int3 p, Int3 cells) const {
    return {source(p.x, cells.x, 0), source(p.y, cells.y, 1), source(p.z, cells.z, 2)};
  }

  [[nodiscard]] HOST_DEVICE CellState<float> ghost_state(Boundary face, Int3 cells,
                                                         const CellState<float>& inside) const {
    if (face == Boundary::Periodic) return inside;
    if (face == Boundary::Inlet) return inlet_state(wind.x, inside);
    if (face == Boundary::Open) return far_field_state(wind);
    return outlet_state(*outflow, cells, wind.x, inside);
  }
};

}  // namespace dynascope::fluid
