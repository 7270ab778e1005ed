#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

constexpr int kMaxStaged = 256;

template <int Dimensions, Scheme Model, bool Forced>
void collide_run(const Slots& shared_slots, const CellRun& shared_run, const Step& step) {
  // Nineteen streams are more than the hardware's prefetcher follows well.
  constexpr int kPrefetchAhead = 64;
  constexpr int kCount = kDirectionsIn<Dimensions>;
  run_vectorised([&](auto lanes) {
    using Pack = typename PackOf<lanes()>::Type;
    // Local copies cannot alias the populations.
    const Collision collision = step.collision;
    const CellRun run = shared_run;
    Slots slots;
    std::copy_n(shared_slots, kCount, slots);
    for (int x = 0; x < run.count; x += lanes()) {
      Pack f[kDirections];
      UNROLL
      for (int i = 0; i < kCount; ++i) {
        __builtin_prefetch(slots[i] + x + kPrefetchAhead, 1);
        f[i] = load_pack<Pack>(slots[i] + x);
      }
      if constexpr (Forced) {
        const Vec3<Pack> force = force_on<Pack>(step.body_force, run, x);
        store_velocity(step.body_force, run, x, collide<Dimensions, Model>(f, collision, force), force);
      } else {
        collide<Dimensions, Model>(f, collision, NoForce{});
      }
      UNROLL
      for (int i = 0; i < kCount; ++i) store_pack(slots[i] + x, f[opposite(i)]);
    }
  });
}

void pack(const float* from, float* to, int count, const Dither* /*dithers*/, int /*direction*/) {
  std::memcpy(to, from, count * sizeof(float));
}
void pack(const float* from, Half* to, int count, const Dither* dithers, int direction) {
  run_vectorised([=](auto /*lanes*/) {
#pragma omp simd
    for (int k = 0; k < count; ++k) store_value(to[k], from[k], dithers[k].draw(direction));
  });
}

// Slots that are halves, wrap round the row's end or do not fill their packs pass through a buffer.
template <class T, int Dimensions>
class RowStepper {
 public:
  explicit RowStepper(const Step& step)
      : step_(step),
        collide_(collider_for(step)),
        size_(step.flow.cells.x),
        shifts_(step.flow.layout == Layout::Swapped) {}

  void step_row(int y, int z) {
    UNROLL
    for (int i = 0; i < kCount; ++i) rows_[i] = &step_.flow.populations<T>().arriving({-shift(i), y, z}, i);
    for (int x = 0, count = 0; x < size_; x += count) {
      count = min(kMaxStaged, size_ - x);
      if constexpr (kInPlace) {
        const int unwrapped = shifts_ && x == 0 ? 0 : (size_ - x - (shifts_ ? 1 : 0)) / kMaxPackWidth * kMaxPackWidth;
        count = unwrapped > 0 ? unwrapped : min(kMaxPackWidth, count);
      }
      step_run({{x, y, z}, cell_index(step_.flow.cells, {x, y, z}), count});
    }
  }

 private:
  static constexpr int kCount = kDirectionsIn<Dimensions>;
  static constexpr bool kInPlace = std::is_same_v<T, float>;

  [[nodiscard]] int shift(int direction) const { return shifts_ ? -velocity_of(direction).x : 0; }

  // Calls work(slots, place in the run, count) for the one or two unbroken parts of a run's slots.
  template <class Work>
  void for_each_part(int direction, const CellRun& run, Work work) const {
    const int begin = run.first.x + shift(direction);
    const int before = begin < 0 ? 1 : 0;
    const int after = begin + run.count > size_ ? 1 : 0;
    work(rows_[direction] + begin + before, before, run.count - before - after);
    if (before + after > 0) work(rows_[direction] + before * (size_ - 1), after * (run.count - 1), 1);
  }

  void step_run(const CellRun& run) {
    Slots slots;
    UNROLL
    for (int i = 0; i < kCount; ++i) {
      slots[i] = staged_[i];
      if constexpr (kInPlace) {
        const int begin = run.first.x + shift(i);
        if (run.count % kMaxPackWidth == 0 && begin >= 0 && begin + run.count <= size_) slots[i] = rows_[i] + begin;
      }
      if (slots[i] == staged_[i])
        for_each_part(i, run, [&](const T* from, int at, int count) { unpack(from, staged_[i] + at, count); });
    }
    collide_(slots, run, step_);
    if constexpr (!kInPlace) {
      run_vectorised([&](auto /*lanes*/) {
        const std::uint32_t step = step_.flow.step;
        for (int k = 0, count = run.count; k < count; ++k) dithers_[k] = Dither(run.index + k, step);
      });
    }
    UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (slots[i] == staged_[i])
        for_each_part(i, run, [&](T* to, int at, int count) { pack(staged_[i] + at, to, count, dithers_ + at, i); });
    }
  }

  alignas(64) float staged_[kCount][kMaxStaged] = {};
  Dither dithers_[kMaxStaged];
  T* rows_[kCount] = {};
  const Step& step_;
  CollideRun collide_;
  int size_;
  bool shifts_;
};

}  // namespace

CollideRun collider_for(const Step& step) {
  CollideRun chosen = nullptr;
  with_scheme(step.collision, [&](auto scheme) {
    if (step.flow.dimensions == 2) {
      chosen = step.body_force.is_active() ? collide_run<2, scheme(), true> : collide_run<2, scheme(), false>;
    } else {
      chosen = step.body_force.is_active() ? collide_run<3, scheme(), true> : collide_run<3, scheme(), false>;
    }
  });
  return chosen;
}

void step_populations_cpu(const StoredCells& stored, const Step& step) {
  with_format<Half>(step.flow, [&](auto value, auto dimensions) {
    constexpr int kDimensions = dimensions();
    const Int3 cells = step.flow.cells;
    stored.share_rows(step.layers, [&](int first, int past) {
      RowStepper<decltype(value), kDimensions> stepper(step);
      for (int row = first; row < past; ++row) stepper.step_row(row % cells.y, row / cells.y);
    });
  });
}

}  // namespace dynascope::fluid
