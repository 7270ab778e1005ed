// A pass on the CPU, with temporal blocking.
//
// A thread marches a tile through slabs (rows in 2D, planes in 3D), and keeps the last few slabs of every time level in
// its cache. Slabs are padded with their halo, so that the row evaluator needs no boundary test. As on the GPU
// (march.cuh), a halo beyond a face evolves exactly as the cells that it is an image of.
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/core/subnormals.h"
#include "kernels/reaction/cpu_rows.h"
#include "kernels/reaction/pass.h"

namespace dynascope::reaction {
namespace {

// Cells times steps, below which waking threads costs more than it saves.
constexpr Index kMinParallelWork = 30'000;

constexpr int rounded_up(int a, int b) { return ceil_div(a, b) * b; }

// A 2D tile's slabs should fill at most half of the L2 cache. Much narrower tiles overlap too much.
int widest_2d_tile(Index bytes_of_a_column) {
  return static_cast<int>(std::clamp<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE) / 2 / bytes_of_a_column, 1024, 4096));
}

// In the march's own axes: x, then across the slab (y in 3D), then along the march (z in 3D, otherwise y).
struct Tiling {
  Tiling(const FieldGrid& grid, const Program& program, bool repeatable, int threads)
      : is_3d(grid.layout.dimensions == 3),
        cells(to_march_axes(grid.layout.cells)),
        reach(to_march_axes(program.reach())) {
    // More steps spread the cost of loading and storing, but widen the overlap, which a small grid cannot afford.
    const int steps_2d = std::min(cells.x, cells.z / threads) >= 512 && program.cost() < 40 ? 20 : 8;
    if (repeatable) max_steps = std::max(1, (is_3d ? 4 : steps_2d) / std::max({reach.x, reach.y, reach.z, 1}));
    for (int axis = 0; axis < 3; ++axis) {
      if (reach[axis] > 0) max_steps = std::min(max_steps, cells[axis] / reach[axis]);
    }
    const int widest =
        is_3d ? 256 : widest_2d_tile(Index{max_steps + 1} * program.planes() * depth() * grid.value_bytes());
    tile.x = std::min(rounded_up(ceil_div(cells.x, ceil_div(cells.x, widest)), 16), cells.x);
    tile.y = ceil_div(cells.y, ceil_div(cells.y, 24));
    const int columns = ceil_div(cells.x, tile.x) * ceil_div(cells.y, tile.y);
    // Enough tiles for the threads to end together, but not so short that their overlap outweighs that.
    const int cuts = columns % threads == 0 || columns > 8 * threads ? 1 : threads / std::gcd(columns, threads);
    tile.z = std::max(ceil_div(cells.z, cuts), std::min(cells.z, 4 * max_steps * reach.z));
    pad = rounded_up(max_steps * reach.x, 8);
    pitch = rounded_up(tile.x + 2 * pad, kRowGrain);
    slab = pitch * (tile.y + 2 * max_steps * reach.y);
  }

  // Between the grid's axes and the march's, either way.
  [[nodiscard]] Int3 to_march_axes(Int3 p) const { return is_3d ? p : Int3{p.x, p.z, p.y}; }
  [[nodiscard]] Int3 tiles() const {
    return {ceil_div(cells.x, tile.x), ceil_div(cells.y, tile.y), ceil_div(cells.z, tile.z)};
  }
  [[nodiscard]] int depth() const { return 2 * reach.z + 1; }

  bool is_3d;
  Int3 cells;
  Int3 reach;
  int max_steps = 1;
  Int3 tile;
  int pad;
  int pitch;
  int slab;
};

// One thread's work and memory.
template <class T>
class Sweep {
 public:
  Sweep(const Program& program, const Tiling& tiling, int gray_scott_dimensions)
      : program_(program),
        tiling_(tiling),
        planes_(program.planes()),
        reads_(planes_),
        rows_(program, gray_scott_dimensions),
        // Taps read slightly before the first slab and after the last, for cells whose results are not used.
        storage_(static_cast<std::size_t>(tiling.slab) *
                     ((tiling.max_steps + 1) * planes_ * tiling.depth() + count_positions()) +
                 4 * kCacheLine) {
    void* start = storage_.data() + kCacheLine;
    std::size_t room = storage_.size() * sizeof(T);
    base_ = static_cast<T*>(std::align(kCacheLine, 0, start, room));
    for (const Tap& tap : program.taps()) {
      if (!tap.is_position()) reads_[tap.plane] = std::max(reads_[tap.plane], tap.offset == Int3{} ? Centre : Around);
    }
    for (int level = 0; level < tiling.max_steps; ++level) {
      for (int phase = 0; phase < tiling.depth(); ++phase) list_pointers(level, phase);
    }
  }

  void run(const Arguments<T>& arguments, Int3 corner, int slabs, int steps) {
    [[maybe_unused]] const FlushSubnormals<T> flush;
    arguments_ = &arguments;
    corner_ = corner;
    size_ = lower_corner(tiling_.tile, tiling_.cells - corner);
    size_.z = std::min(slabs, arguments.past - corner.z);
    steps_ = steps;
    rows_.set_arguments(arguments);
    fill_positions(false, 0);
    plan_prefetches();
    const int lag = tiling_.reach.z;
    for (int front = -steps * lag; front < size_.z + steps * lag; ++front) {
      for (int plane = 0; plane < planes_; ++plane) load(plane, front);
      for (int level = 0, phase = phase_of(front); level < steps; ++level) {
        const int slab = front - (level + 1) * lag;
        phase += phase < lag ? tiling_.depth() - lag : -lag;
        if (slab >= -(steps - 1 - level) * lag) advance(level, slab, phase);
      }
      if (front >= steps * lag) store(front - steps * lag);
    }
  }

 private:
  enum Reads : std::uint8_t { Nothing, Centre, Around };
  struct Ahead {
    const T* start;  // in the grid's first row
    int row;         // while the level is at slab 0
    int stride;
  };

  [[nodiscard]] int count_positions() const { return std::ranges::count_if(program_.taps(), &Tap::is_position); }
  [[nodiscard]] int phase_of(int slab) const { return (slab + 1024 * tiling_.depth()) % tiling_.depth(); }
  [[nodiscard]] T* slab_at(int level, int plane, int slab) const {
    return base_ + Index{tiling_.slab} * ((level * planes_ + plane) * tiling_.depth() + phase_of(slab));
  }
  // The position taps come first in the program's list.
  [[nodiscard]] T* positions(int tap) const { return slab_at(tiling_.max_steps + 1, 0, 0) + Index{tiling_.slab} * tap; }
  // Of the tile's first cell in a row, within a slab.
  [[nodiscard]] int row_start(int y) const {
    return (y + tiling_.max_steps * tiling_.reach.y) * tiling_.pitch + tiling_.pad;
  }
  [[nodiscard]] Index grid_index(Int3 in_tile) const {
    return cell_index(arguments_->layout.cells, tiling_.to_march_axes(corner_ + in_tile));
  }

  void list_pointers(int level, int phase) {
    int position = 0;
    for (const Tap& tap : program_.taps()) {
      const Int3 step = tiling_.to_march_axes(tap.offset);
      pointers_.push_back(tap.is_position()
                              ? positions(position++)
                              : slab_at(level, tap.plane, phase + step.z) + step.y * tiling_.pitch + step.x);
    }
    for (int plane = 0; plane < program_.outputs(); ++plane) pointers_.push_back(slab_at(level + 1, plane, phase));
  }

  // Of any point within the halo.
  [[nodiscard]] T read(int plane, Int3 in_tile) const {
    const Int3 p = corner_ + in_tile;
    const Int3 nearest = upper_corner(lower_corner(p, tiling_.cells - Int3{1, 1, 1}), {});
    return read_tap(*arguments_, {plane, tiling_.to_march_axes(p - nearest)}, tiling_.to_march_axes(nearest));
  }

  void fill_positions(bool along_march, int slab) {
    const Int3 halo = tiling_.reach * (steps_ - 1);
    for (int i = 0; i < std::ssize(program_.taps()) && program_.taps()[i].is_position(); ++i) {
      const Tap& tap = program_.taps()[i];
      const Int3 step = tiling_.to_march_axes(tap.offset);
      if ((tiling_.to_march_axes(unit_step(tap.axis())).z != 0) != along_march) continue;
      if (along_march) std::fill_n(positions(i), tiling_.slab, read(tap.plane, Int3{0, 0, slab} + step));
      for (int y = -halo.y; y < size_.y + halo.y && !along_march; ++y) {
        for (int x = -halo.x; x < size_.x + halo.x; ++x)
          positions(i)[row_start(y) + x] = read(tap.plane, Int3{x, y, 0} + step);
      }
    }
  }

  // The start of the grid's row that this row is an image of, or null if a plain copy is not enough.
  [[nodiscard]] const T* source_row(int plane, int y, int slab) const {
    const Layout& layout = arguments_->layout;
    Int3 p = tiling_.to_march_axes({0, corner_.y + y, corner_.z + slab});
    for (int axis = 1; axis < 3; ++axis) {
      if (p[axis] >= 0 && p[axis] < layout.cells[axis]) continue;
      const Boundary boundary = layout.boundaries[plane][2 * axis + (p[axis] < 0 ? 0 : 1)];
      if (boundary >= Boundary::FixedFace) return nullptr;
      p[axis] = source_index(p[axis], layout.cells[axis], boundary);
    }
    return arguments_->inputs[plane] + cell_index(layout.cells, p);
  }

  [[nodiscard]] Int3 halo_of(int plane) const {
    return tiling_.reach * (reads_[plane] == Around || steps_ > 1 ? steps_ : 0);
  }

  void load(int plane, int slab) {
    const Int3 halo = halo_of(plane);
    if (reads_[plane] == Nothing || slab < -halo.z || slab >= size_.z + halo.z) return;
    for (int y = -halo.y; y < size_.y + halo.y; ++y) {
      T* row = slab_at(0, plane, slab) + row_start(y);
      const T* source = source_row(plane, y, slab);
      const int first = source == nullptr ? 0 : std::max(-halo.x, -corner_.x);
      const int past = source == nullptr ? 0 : std::min(size_.x + halo.x, tiling_.cells.x - corner_.x);
      if (source != nullptr) std::memcpy(row + first, source + corner_.x + first, (past - first) * sizeof(T));
      for (int side = 0; side < 2; ++side) {
        const Boundary boundary = arguments_->layout.boundaries[std::min(plane, kStencilPlanes - 1)][side];
        const int from = side == 0 ? -halo.x : past;
        const int to = side == 0 ? first : size_.x + halo.x;
        if (source != nullptr && boundary == Boundary::Periodic) {
          for (int x = from, shift = corner_.x + (side == 0 ? tiling_.cells.x : -tiling_.cells.x); x < to; ++x)
            row[x] = source[x + shift];
        } else if (source != nullptr && boundary == Boundary::NoFlux) {
          for (int x = from, mirror = (side == 0 ? 0 : 2 * tiling_.cells.x) - 1 - corner_.x; x < to; ++x)
            row[x] = source[mirror - x];
        } else {
          for (int x = from; x < to; ++x) row[x] = read(plane, {x, y, slab});
        }
      }
    }
  }

  // While it computes, each level fetches a share of the rows that will be loaded and stored next.
  void plan_prefetches() {
    const int streams = planes_ + program_.outputs();
    ahead_.resize(steps_);
    for (int level = 0; level < steps_; ++level) {
      const int stream = level % streams;
      const int shares = ceil_div(steps_ - stream, streams);
      const T* plane = stream < planes_ ? arguments_->inputs[stream] : arguments_->outputs[stream - planes_];
      ahead_[level] = {
          tiling_.is_3d || plane == nullptr ? nullptr : plane + corner_.x + level / streams * size_.x / shares,
          corner_.z + (level + 1) * tiling_.reach.z + (stream < planes_ ? 1 : -steps_ * tiling_.reach.z),
          static_cast<int>(kRowGrain * sizeof(T)) / shares};
    }
  }

  [[nodiscard]] Prefetch prefetch(int level, int slab) const {
    const Ahead& ahead = ahead_[level];
    const int row = ahead.row + slab;
    if (ahead.start == nullptr || row < 0 || row >= tiling_.cells.z) return {reinterpret_cast<const char*>(base_)};
    return {reinterpret_cast<const char*>(ahead.start + Index{row} * tiling_.cells.x), ahead.stride};
  }

  void advance(int level, int slab, int phase) {
    fill_positions(true, slab);
    const std::size_t count = program_.taps().size() + program_.outputs();
    T* const* pointers = pointers_.data() + count * (level * tiling_.depth() + phase);
    const int halo = (steps_ - 1 - level) * tiling_.reach.y;
    if (const int start = row_start(-halo) - tiling_.pad; start > 0) {
      shifted_.assign(pointers, pointers + count);
      for (T*& pointer : shifted_) pointer += start;
      pointers = shifted_.data();
    }
    rows_.run(pointers, (size_.y + 2 * halo - 1) * tiling_.pitch + rounded_up(size_.x + 2 * tiling_.pad, kRowGrain),
              prefetch(level, slab));
    for (int plane = program_.outputs(); plane < planes_ && level + 1 < steps_; ++plane) {
      std::memcpy(slab_at(level + 1, plane, slab), slab_at(level, plane, slab), tiling_.slab * sizeof(T));
    }
  }

  void store(int slab) const {
    for (int plane = 0; plane < program_.outputs(); ++plane) {
      for (int y = 0; y < size_.y; ++y) {
        std::memcpy(arguments_->outputs[plane] + grid_index({0, y, slab}), slab_at(steps_, plane, slab) + row_start(y),
                    size_.x * sizeof(T));
      }
    }
  }

  const Program& program_;
  const Tiling& tiling_;
  int planes_;
  std::vector<Reads> reads_;
  RowEvaluator<T> rows_;
  std::vector<T> storage_;
  T* base_;
  std::vector<T*> pointers_;  // for each level and phase, what the row evaluator takes
  std::vector<T*> shifted_;
  std::vector<Ahead> ahead_;  // for each level
  const Arguments<T>* arguments_ = nullptr;
  Int3 corner_;
  Int3 size_;
  int steps_ = 1;
};

template <class T>
class CpuPass : public Pass {
 public:
  CpuPass(Executor& executor, const FieldGrid& grid, Program program, const PassOptions& options)
      : layout_(grid.layout),
        program_(std::move(program)),
        is_gray_scott_(options.is_gray_scott),
        tiling_(grid, program_, options.repeatable, 1) {
    const bool shares = grid.count() * tiling_.max_steps * std::max(1, program_.cost() / 16) >= kMinParallelWork;
    sweeps_.resize(shares ? executor.threads() : 1);
    tiling_ = Tiling(grid, program_, options.repeatable, static_cast<int>(sweeps_.size()));
    for (auto& sweep : sweeps_)
      sweep = std::make_unique<Sweep<T>>(program_, tiling_, is_gray_scott_ ? layout_.dimensions : 0);
  }

  [[nodiscard]] int steps_in_pass(Index wanted) const override {
    return static_cast<int>(std::min<Index>(wanted, tiling_.max_steps));
  }

  void run(const Bindings& bindings, int steps) override {
    const Arguments<T> arguments = arguments_of<T>(program_, layout_, bindings);
    const int layers = bindings.layers.layers();
    const int slabs = std::max(
        static_cast<int>(Index{tiling_.tile.z} * layers / tiling_.cells.z) + (layers < tiling_.cells.z ? 1 : 0),
        std::min(tiling_.tile.z, 4 * steps * tiling_.reach.z));
    const Int3 tiles{tiling_.tiles().x, tiling_.tiles().y, ceil_div(layers, slabs)};
    const auto sweep_tile = [&](int thread, int i) {
      const Int3 corner{i % tiles.x * tiling_.tile.x, i / tiles.x % tiles.y * tiling_.tile.y,
                        arguments.first + i / tiles.x / tiles.y * slabs};
      sweeps_[thread]->run(arguments, corner, slabs, steps);
    };
    const auto count = static_cast<int>(cell_count(tiles));
    if (sweeps_.size() == 1) {
      for (int i = 0; i < count; ++i) sweep_tile(0, i);
      return;
    }
#pragma omp parallel for num_threads(sweeps_.size()) schedule(dynamic)
    for (int i = 0; i < count; ++i) sweep_tile(omp_get_thread_num(), i);
  }

  [[nodiscard]] const char* implementation() const override { return is_gray_scott_ ? "built in" : "vectorised"; }

 private:
  Layout layout_;
  Program program_;
  bool is_gray_scott_;
  Tiling tiling_;
  std::vector<std::unique_ptr<Sweep<T>>> sweeps_;
};

}  // namespace

std::unique_ptr<Pass> make_cpu_pass(Executor& executor, const FieldGrid& grid, Program program,
                                    const PassOptions& options) {
  return with_precision(grid.precision, [&]<class T>(T) -> std::unique_ptr<Pass> {
    return std::make_unique<CpuPass<T>>(executor, grid, std::move(program), options);
  });
}

}  // namespace dynascope::reaction
