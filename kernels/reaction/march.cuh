// A rule's two GPU kernels, for nvcc and NVRTC alike: one step anywhere, and several steps in one pass over memory.
//
// For the second, a block marches through slabs (rows in 2D, planes in 3D) and keeps two slabs of every time level in
// registers. Each slab that it loads lets every level advance by one slab. Its tile loses a cell at each side with
// each step, so tiles overlap. A halo beyond a face is loaded from the wrapped or mirrored cells, and then evolves
// exactly as they do.
#pragma once

#include "kernels/reaction/arguments.h"
#include "kernels/reaction/march_shape.h"

namespace dynascope::reaction {

template <int Value>
struct Number {
  static constexpr int kValue = Value;
};

// Calls work(Number<i>) for each i in [First, Past).
template <int Past, int First = 0, class Work>
__device__ __forceinline__ void for_each_number(const Work& work) {
  if constexpr (Past - First == 1) {
    work(Number<First>{});
  } else if constexpr (Past > First) {
    for_each_number<(First + Past) / 2, First>(work);
    for_each_number<Past, (First + Past) / 2>(work);
  }
}

// Blocks are numbered along x, then y, then z.
template <class Rule, class T = typename Rule::Real>
__device__ __forceinline__ void step_once(const Arguments<T>& arguments, Int3 reach) {
  const Int3 cells = arguments.layout.cells;
  const unsigned across = (cells.x + blockDim.x - 1) / blockDim.x;
  const unsigned down = (cells.y + blockDim.y - 1) / blockDim.y;
  constexpr int kAlong = Rule::kDimensions == 3 ? 2 : 1;
  const unsigned band = blockIdx.x / across;
  const unsigned z = Rule::kDimensions == 3 ? band / down : 0;
  const Int3 p = unit_step(kAlong) * arguments.first +
                 Int3{static_cast<int>((blockIdx.x - band * across) * blockDim.x + threadIdx.x),
                      static_cast<int>((band - z * down) * blockDim.y + threadIdx.y), static_cast<int>(z)};
  // A divergent warp would wait for memory twice.
  const bool is_interior = __all_sync(~0U, contains(cells - reach * 2, p - reach));
  if (!contains(cells, p) || p[kAlong] >= arguments.past) return;
  const Index index = cell_index(cells, p);
  T tap[Rule::kTaps + 1];
  if (is_interior) {
    for_each_number<Rule::kTaps>([&](auto i) {
      constexpr Tap kTap = Rule::tap(decltype(i)::kValue);
      if constexpr (kTap.is_position()) {
        tap[decltype(i)::kValue] = static_cast<T>((p + kTap.offset)[kTap.axis()]);
      } else {
        tap[decltype(i)::kValue] = arguments.inputs[kTap.plane][index + cell_index(cells, kTap.offset)];
      }
    });
  } else {
    for_each_number<Rule::kTaps>([&](auto i) {
      constexpr Tap kTap = Rule::tap(decltype(i)::kValue);
      tap[decltype(i)::kValue] = read_tap(arguments, kTap, p);
    });
  }
  T output[Rule::kOutputs];
  Rule::evaluate(arguments.uniforms, tap, arguments.keys, output);
  UNROLL
  for (int i = 0; i < Rule::kOutputs; ++i) arguments.outputs[i][index] = output[i];
}

// The rule must read no further than the cells that share a face. Planes that it does not write are carried along.
template <class Rule, MarchShape Shape>
class March {
  using T = typename Rule::Real;
  static constexpr bool k3d = Shape.dimensions == 3;
  static constexpr int kAlong = Shape.dimensions - 1;
  static constexpr int kSteps = Shape.steps;
  static constexpr int kWide = Shape.wide;
  static constexpr int kTall = Shape.tall;
  static constexpr int kWarps = Shape.warps;
  static constexpr int kUnroll = Shape.unroll;
  static constexpr int kHaloX = Shape.halo_x();
  static constexpr int kHaloY = Shape.halo_y();
  static constexpr int kSpanX = Shape.span_x();
  static constexpr int kSpanY = Shape.span_y();
  static constexpr int kPlanes = Rule::kPlanes;

  struct alignas(sizeof(T) * kWide < 16 ? sizeof(T) * kWide : 16) Pack {
    T at[kWide];
  };
  struct Slab {
    Pack rows[kPlanes][kTall];
  };
  // The halo of a thread's part of one plane of a slab.
  struct TileHalo {
    T left[kTall];
    T right[kTall];
    Pack before;
    Pack after;
  };

 public:
  __device__ __forceinline__ explicit March(const Arguments<T>& arguments)
      : arguments_(arguments),
        cells_(arguments.layout.cells),
        lane_(threadIdx.x % 32),
        warp_(threadIdx.x / 32),
        x_(static_cast<int>(blockIdx.x) * kSpanX - kHaloX + lane_ * kWide),
        y_(static_cast<int>(blockIdx.y) * kSpanY - kHaloY + warp_ * kTall),
        is_packed_(cells_.x % kWide == 0 && source(x_ + kWide - 1, 0) == source(x_, 0) + kWide - 1) {
    UNROLL
    for (int row = 0; row < kTall; ++row) {
      starts_[row] = (k3d ? source(y_ + row, 1) * cells_.x : 0) + source(x_, 0);
      const int within_y = warp_ * kTall + row - kHaloY;
      const int within_x = lane_ * kWide - kHaloX;
      stores_[row] = within_x >= 0 && within_x < kSpanX && x_ < cells_.x &&
                     (!k3d || (within_y >= 0 && within_y < kSpanY && y_ + row < cells_.y));
    }
  }

  __device__ __forceinline__ void run() const {
    const int first = arguments_.first + static_cast<int>(blockIdx.z) * arguments_.slabs_per_block;
    const int past = min(first + arguments_.slabs_per_block, arguments_.past);
    Slab older[kSteps] = {};
    Slab middle[kSteps] = {};
    Slab ahead = load(first - kSteps);
#pragma unroll 1
    for (int base = first - kSteps; base < past + kSteps; base += kUnroll) {
      UNROLL
      for (int i = 0; i < kUnroll; ++i) {
        const int slab = base + i;
        const int turn = kUnroll % 2 == 0 ? i % 2 : slab & 1;
        Slab newer = ahead;
        ahead = load(slab + 1);
        UNROLL
        for (int level = 0; level < kSteps; ++level) {
          if constexpr (k3d) publish(newer, level, 1 - turn);
          const Slab next = advance(older[level], middle[level], newer, level, turn, slab - level - 1);
          older[level] = middle[level];
          middle[level] = newer;
          newer = next;
        }
        if (slab - kSteps >= first && slab - kSteps < past) store(newer, slab - kSteps);
        if constexpr (k3d) __syncthreads();
      }
    }
  }

 private:
  // Cells too far out to matter are loaded from anywhere.
  __device__ __forceinline__ int source(int i, int axis) const {
    const int size = cells_[axis];
    return source_index(clamp(i, -size, 2 * size - 1), size, arguments_.layout.boundaries[0][2 * axis]);
  }
  __device__ __forceinline__ Index slab_start(int slab) const {
    return Index{slab} * (cells_.x * (k3d ? cells_.y : 1));
  }

  __device__ __forceinline__ Slab load(int slab) const {
    const Index start = slab_start(source(slab, kAlong));
    Slab loaded;
    if (is_packed_) {
      UNROLL
      for (int i = 0; i < kPlanes * kTall; ++i) {
        const T* from = arguments_.inputs[i / kTall] + start + starts_[i % kTall];
        loaded.rows[i / kTall][i % kTall] = *reinterpret_cast<const Pack*>(from);
      }
      return loaded;
    }
    UNROLL
    for (int x = 0; x < kWide; ++x) {
      const int shift = source(x_ + x, 0) - source(x_, 0);
      UNROLL
      for (int i = 0; i < kPlanes * kTall; ++i) {
        loaded.rows[i / kTall][i % kTall].at[x] = arguments_.inputs[i / kTall][start + starts_[i % kTall] + shift];
      }
    }
    return loaded;
  }

  __device__ __forceinline__ void store(const Slab& done, int slab) const {
    const Index start = slab_start(slab);
    if (is_packed_) {
      UNROLL
      for (int i = 0; i < Rule::kOutputs * kTall; ++i) {
        T* to = arguments_.outputs[i / kTall] + start + starts_[i % kTall];
        if (stores_[i % kTall]) *reinterpret_cast<Pack*>(to) = done.rows[i / kTall][i % kTall];
      }
      return;
    }
    UNROLL
    for (int i = 0; i < Rule::kOutputs * kTall; ++i) {
      T* to = arguments_.outputs[i / kTall] + start + starts_[i % kTall];
      UNROLL
      for (int x = 0; x < kWide; ++x) {
        if (stores_[i % kTall] && x_ + x < cells_.x) to[x] = done.rows[i / kTall][i % kTall].at[x];
      }
    }
  }

  // Warps exchange their outer rows through shared memory. One copy is read while the other is written.
  __device__ __forceinline__ Pack& shared_row(int turn, int level, int plane, int side, int warp) const {
    extern __shared__ float4 shared[];
    const int row = (((turn * kSteps + level) * kPlanes + plane) * 2 + side) * kWarps + warp;
    return reinterpret_cast<Pack*>(shared)[row * 32 + lane_];
  }

  static __device__ constexpr bool has_stencil(int plane) {
    for (int i = 0; i < Rule::kTaps; ++i) {
      if (Rule::tap(i).plane == plane && !(Rule::tap(i).offset == Int3{})) return true;
    }
    return false;
  }

  __device__ __forceinline__ void publish(const Slab& slab, int level, int turn) const {
    for_each_number<kPlanes>([&](auto number) {
      constexpr int kPlane = decltype(number)::kValue;
      if constexpr (has_stencil(kPlane)) {
        shared_row(turn, level, kPlane, 0, warp_) = slab.rows[kPlane][0];
        shared_row(turn, level, kPlane, 1, warp_) = slab.rows[kPlane][kTall - 1];
      }
    });
  }

  __device__ __forceinline__ Slab advance(const Slab& older, const Slab& middle, const Slab& newer, int level, int turn,
                                          int slab) const {
    TileHalo halos[kPlanes];
    for_each_number<kPlanes>([&](auto number) {
      constexpr int kPlane = decltype(number)::kValue;
      if constexpr (has_stencil(kPlane)) {
        UNROLL
        for (int row = 0; row < kTall; ++row) {
          halos[kPlane].left[row] = __shfl_up_sync(~0U, middle.rows[kPlane][row].at[kWide - 1], 1);
          halos[kPlane].right[row] = __shfl_down_sync(~0U, middle.rows[kPlane][row].at[0], 1);
        }
        if constexpr (k3d) {
          halos[kPlane].before = shared_row(turn, level, kPlane, 1, max(warp_ - 1, 0));
          halos[kPlane].after = shared_row(turn, level, kPlane, 0, min(warp_ + 1, kWarps - 1));
        }
      }
    });
    Slab next = middle;
    UNROLL
    for (int cell = 0; cell < kTall * kWide; ++cell) {
      const int row = cell / kWide;
      const int x = cell % kWide;
      T tap[Rule::kTaps + 1];
      for_each_number<Rule::kTaps>([&](auto number) {
        constexpr Tap kTap = Rule::tap(decltype(number)::kValue);
        constexpr Int3 kStep = kTap.offset;
        T& value = tap[decltype(number)::kValue];
        if constexpr (kTap.is_position()) {
          const Int3 p{x_ + x, k3d ? y_ + row : slab, slab};
          value = static_cast<T>(source((p + kStep)[kTap.axis()], kTap.axis()));
        } else if constexpr (kStep[kAlong] != 0) {
          value = (kStep[kAlong] < 0 ? older : newer).rows[kTap.plane][row].at[x];
        } else {
          const TileHalo& halo = halos[kTap.plane];
          const Int3 p = Int3{x, row, 0} + kStep;
          if (p.x < 0) value = halo.left[row];
          if (p.x == kWide) value = halo.right[row];
          if (p.y < 0) value = halo.before.at[x];
          if (p.y == kTall) value = halo.after.at[x];
          if (contains({kWide, kTall, 1}, p)) value = middle.rows[kTap.plane][p.y].at[p.x];
        }
      });
      T output[Rule::kOutputs];
      Rule::evaluate(arguments_.uniforms, tap, arguments_.keys, output);
      UNROLL
      for (int plane = 0; plane < Rule::kOutputs; ++plane) next.rows[plane][row].at[x] = output[plane];
    }
    return next;
  }

  const Arguments<T>& arguments_;
  Int3 cells_;
  int lane_;
  int warp_;
  int x_;
  int y_;
  bool is_packed_;
  int starts_[kTall];
  bool stores_[kTall];
};

}  // namespace dynascope::reaction
