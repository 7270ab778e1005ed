// The arguments of a pass over the grid, and the boundary conditions that give its ghost values.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/reaction/operation.h"

namespace dynascope::reaction {

constexpr int kMaxSpecies = 8;
// A pass reads neighbours only in its first planes: one for each species, and then the mask.
constexpr int kStencilPlanes = kMaxSpecies + 1;
constexpr int kMaxInputs = kStencilPlanes + 2 * kMaxSpecies;
constexpr int kMaxOutputs = 2 * kMaxSpecies;
constexpr int kMaxUniforms = 256;

// A Dirichlet value applies half a cell beyond the last point (FixedFace), or a whole cell beyond it (FixedNode).
enum class Boundary : std::uint8_t { Periodic, NoFlux, FixedFace, FixedNode };

// Faces are numbered 2 * axis, and one more for the high side.
struct Layout {
  Int3 cells{1, 1, 1};
  int dimensions = 1;
  Boundary boundaries[kStencilPlanes][6] = {};
};

// A value that a cell reads: that of a plane at an offset or, for planes -1 to -3, the cell's index along x, y or z.
struct Tap {
  int plane = 0;
  Int3 offset;

  [[nodiscard]] HOST_DEVICE constexpr bool is_position() const { return plane < 0; }
  [[nodiscard]] HOST_DEVICE constexpr int axis() const { return -1 - plane; }
  friend HOST_DEVICE constexpr bool operator==(Tap a, Tap b) { return a.plane == b.plane && a.offset == b.offset; }
};

template <class T>
struct Arguments {
  T uniforms[kMaxUniforms];
  const T* inputs[kMaxInputs];
  T* outputs[kMaxOutputs];
  T boundary_values[kStencilPlanes][6];
  Layout layout;
  NoiseKeys keys;
  // The layers to step: along z in 3D, and otherwise along y.
  int first;
  int past;
  int slabs_per_block;  // of a marching launch
  // Of a resident launch: its number of steps, the step that it ends at, and the host address for its StateSample.
  int steps;
  Index last_step;
  void* sample;
};

// The interior point that index i is an image of. i is at most `size` beyond either end.
HOST_DEVICE int source_index(int i, int size, Boundary boundary) {
  if (i >= 0 && i < size) return i;
  if (boundary == Boundary::Periodic) return i < 0 ? i + size : i - size;
  const int depth = max((i < 0 ? -1 - i : i - size) - (boundary == Boundary::FixedNode ? 1 : 0), 0);
  return i < 0 ? depth : size - 1 - depth;
}

// Beyond a face the field is a mirror image: an even one for no flux, and an odd one about a fixed value.
template <class T>
HOST_DEVICE T read_tap(const Arguments<T>& arguments, Tap tap, Int3 cell) {
  const Layout& layout = arguments.layout;
  const Int3 p = cell + tap.offset;
  const int plane = clamp(tap.plane, 0, kStencilPlanes - 1);
  Int3 source = p;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (tap.offset[axis] == 0) continue;
    const Boundary boundary = layout.boundaries[plane][2 * axis + (tap.offset[axis] > 0 ? 1 : 0)];
    if (!tap.is_position() || boundary < Boundary::FixedFace)
      source[axis] = source_index(p[axis], layout.cells[axis], boundary);
  }
  if (tap.is_position()) return static_cast<T>(source[tap.axis()]);
  T value = arguments.inputs[tap.plane][cell_index(layout.cells, source)];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int face = 2 * axis + (tap.offset[axis] > 0 ? 1 : 0);
    const Boundary boundary = layout.boundaries[plane][face];
    if (tap.offset[axis] == 0 || source[axis] == p[axis] || boundary < Boundary::FixedFace) continue;
    const T fixed = arguments.boundary_values[plane][face];
    const bool on_node = boundary == Boundary::FixedNode && (p[axis] == -1 || p[axis] == layout.cells[axis]);
    value = on_node ? fixed : std::fma(T(2), fixed, -value);
  }
  return value;
}

}  // namespace dynascope::reaction
