// A simulation's outputs as arrays of their own, which outlast its next step and the run itself.
#pragma once

#include "sim/base/array.h"
#include "sim/engine/run.h"

namespace dynascope {

struct OutputArrays {
  // A field is one array, with the axes z, y and x; a space-time picture's y is time. A network has "balls" (x, y, z
  // from `grid.origin`, and the radius), "segments" and "parent". A surface and a mesh have "points", and "lines" and
  // "triangles" if they have any. Attributes follow.
  std::vector<NamedArray> arrays;
  GridShape grid;
  Slab piece;           // of a field: the layers that this rank has, and the next rank's first
  double interval = 0;  // between a space-time picture's rows
};

// Of an output that the run offers. The arrays are complete when it returns. With several ranks, all must call it.
// A field may be that of one block of a refined grid.
OutputArrays arrays_of(Run& run, const Output& output, ArrayPool& pool, std::optional<int> block = {},
                       bool sorts_by_id = false);

}  // namespace dynascope
