// The four ways to store a periodic lattice. Walls are added by cutting its links (see links.h).
#pragma once

#include "kernels/fluid/cell_map.h"
#include "kernels/fluid/collision.h"
#include "kernels/fluid/packing.h"

namespace dynascope::fluid {

enum class Storage : std::uint8_t { Fp32, Fp16, Moments32, Moments16 };

HOST_DEVICE constexpr bool keeps_moments(Storage storage) { return storage >= Storage::Moments32; }
HOST_DEVICE constexpr int value_bytes(Storage storage) {
  return storage == Storage::Fp32 || storage == Storage::Moments32 ? 4 : 2;
}
HOST_DEVICE constexpr int values_per_cell(Storage storage, int dimensions) {
  if (keeps_moments(storage)) return dimensions == 2 ? 6 : 10;
  return directions_in(dimensions);
}

// Populations stream in place, by the AA pattern (Bailey, Myre, Walsh, Lilja and Saar, ICPP 2009): a cell writes its
// outgoing populations to the slots that it read, and the meaning of the slots alternates between two layouts.
// Natural: a cell's own slot i holds the population that has arrived along direction i.
// Swapped: that population still lies in the cell that sent it, in the slot of the opposite direction.
enum class Layout : std::uint8_t { Natural, Swapped };

template <class T>
struct Populations {
  T* values;
  Index plane;  // distance between two directions' arrays
  Int3 cells;
  Layout layout;

  // The slot of the population that arrives at `p` along `direction`. After colliding, the cell puts the population
  // that leaves the opposite way into the same slot.
  [[nodiscard]] HOST_DEVICE T& arriving(Int3 p, int direction) const {
    if (layout == Layout::Natural) return values[plane * direction + cell_index(cells, p)];
    return values[plane * opposite(direction) + cell_index(cells, wrapped(p - velocity_of(direction), cells))];
  }

  // In 2D the last ten are zero.
  HOST_DEVICE void load(Int3 p, int dimensions, float (&f)[kDirections]) const {
    UNROLL
    for (int i = 0; i < kDirections; ++i) f[i] = i < directions_in(dimensions) ? value_of(arriving(p, i)) : 0;
  }
};

template <class T, int Count>
struct alignas(Count * sizeof(T)) AlignedArray {
  T at[Count];
};

// A cell's moments as they are stored: in three groups, so that it takes three accesses. In 2D the last is left out.
template <class T>
struct StoredCell {
  AlignedArray<T, 4> in_plane;
  AlignedArray<T, 2> normal_stress;
  AlignedArray<T, 4> out_of_plane;

  static HOST_DEVICE StoredCell of(const CellState<float>& state, Dither dither) {
    StoredCell cell;
    store_scaled(cell.in_plane.at[0], state.density, kFlowScale, dither.draw(0));
    store_scaled(cell.in_plane.at[1], state.velocity.x, kFlowScale, dither.draw(1));
    store_scaled(cell.in_plane.at[2], state.velocity.y, kFlowScale, dither.draw(2));
    store_scaled(cell.in_plane.at[3], state.stress.xy, kStressScale, dither.draw(0));
    store_scaled(cell.normal_stress.at[0], state.stress.xx, kStressScale, dither.draw(1));
    store_scaled(cell.normal_stress.at[1], state.stress.yy, kStressScale, dither.draw(2));
    store_scaled(cell.out_of_plane.at[0], state.velocity.z, kFlowScale, dither.draw(3));
    store_scaled(cell.out_of_plane.at[1], state.stress.zz, kStressScale, dither.draw(3));
    store_scaled(cell.out_of_plane.at[2], state.stress.xz, kStressScale, dither.draw(2));
    store_scaled(cell.out_of_plane.at[3], state.stress.yz, kStressScale, dither.draw(1));
    return cell;
  }

  [[nodiscard]] HOST_DEVICE CellState<float> state() const {
    const auto flow = [](T slot) { return scaled_value(slot, kFlowScale); };
    const auto stress = [](T slot) { return scaled_value(slot, kStressScale); };
    return {flow(in_plane.at[0]),
            {flow(in_plane.at[1]), flow(in_plane.at[2]), flow(out_of_plane.at[0])},
            {stress(normal_stress.at[0]), stress(normal_stress.at[1]), stress(out_of_plane.at[1]),
             stress(in_plane.at[3]), stress(out_of_plane.at[2]), stress(out_of_plane.at[3])}};
  }
};

// Moments after their collision (Ferrari, Hegele and others, 2023). A step reads one copy and writes another.
template <class T>
struct MomentArrays {
  AlignedArray<T, 4>* in_plane;
  AlignedArray<T, 2>* normal_stress;
  AlignedArray<T, 4>* out_of_plane;

  HOST_DEVICE MomentArrays(void* values, Index plane)
      : in_plane(static_cast<AlignedArray<T, 4>*>(values)),
        normal_stress(reinterpret_cast<AlignedArray<T, 2>*>(in_plane + plane)),
        out_of_plane(reinterpret_cast<AlignedArray<T, 4>*>(normal_stress + plane)) {}

  template <class CellIndex>
  [[nodiscard]] HOST_DEVICE StoredCell<T> load(CellIndex i, int dimensions) const {
    return {in_plane[i], normal_stress[i], dimensions == 3 ? out_of_plane[i] : AlignedArray<T, 4>{}};
  }
  template <class CellIndex>
  HOST_DEVICE void store(CellIndex i, int dimensions, const StoredCell<T>& cell) const {
    in_plane[i] = cell.in_plane;
    normal_stress[i] = cell.normal_stress;
    if (dimensions == 3) out_of_plane[i] = cell.out_of_plane;
  }
};

// A view of the lattice that selects the storage at run time, for kernels outside the time step.
struct FlowView {
  void* values = nullptr;
  Index plane = 0;
  Int3 cells;
  int dimensions = 3;
  Storage storage = Storage::Fp32;
  Layout layout = Layout::Natural;
  std::uint32_t step = 0;  // for the dither
  const std::uint32_t* offsets = nullptr;

  [[nodiscard]] HOST_DEVICE CellMap map() const { return {cells, offsets}; }
  template <class T>
  [[nodiscard]] HOST_DEVICE Populations<T> populations() const {
    return {static_cast<T*>(values), plane, cells, layout};
  }
  template <class T>
  [[nodiscard]] HOST_DEVICE MomentArrays<T> moments() const {
    return {values, plane};
  }

  // Of populations, the state before the next collision; of moments, that after the last.
  [[nodiscard]] HOST_DEVICE CellState<float> read(Int3 p) const {
    if (storage == Storage::Moments32) return moments<float>().load(map().index(p), dimensions).state();
    if (storage == Storage::Moments16) return moments<Fixed>().load(map().index(p), dimensions).state();
    float f[kDirections];
    if (storage == Storage::Fp32) {
      populations<float>().load(p, dimensions, f);
    } else {
      populations<Half>().load(p, dimensions, f);
    }
    const Moments<3, float> m(f);
    CellState<float> state{m.density, m.velocity, m.stress()};
    if (dimensions == 2) state.stress.zz = 0;
    return state;
  }

  HOST_DEVICE_COLD void write(Int3 p, const CellState<float>& state) const {
    const std::uint32_t i = map().index(p);
    if (!map().is_stored(i)) return;
    const Dither dither(i, ~step);
    if (storage == Storage::Moments32)
      return moments<float>().store(i, dimensions, StoredCell<float>::of(state, dither));
    if (storage == Storage::Moments16)
      return moments<Fixed>().store(i, dimensions, StoredCell<Fixed>::of(state, dither));
    float f[kDirections];
    if (dimensions == 2) {
      reconstruct<2>(state, f);
    } else {
      reconstruct<3>(state, f);
    }
    for (int d = 0; d < directions_in(dimensions); ++d) {
      if (storage == Storage::Fp32) {
        populations<float>().arriving(p, d) = f[d];
      } else {
        store_value(populations<Half>().arriving(p, d), f[d], dither.draw(d));
      }
    }
  }
};

}  // namespace dynascope::fluid
