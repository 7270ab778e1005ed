#include <vector>

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

constexpr int kMoments = 10;

// Moves a cell's state, or a pack's, to and from ten arrays that lie `pitch` apart.
template <class Real>
ALWAYS_INLINE CellState<Real> load_state(const float* first, int pitch) {
  const auto at = [&](int k) { return load_pack<Real>(first + k * pitch); };
  return {at(0), {at(1), at(2), at(3)}, {at(4), at(5), at(6), at(7), at(8), at(9)}};
}
template <class Real>
ALWAYS_INLINE void store_state(float* first, int pitch, const CellState<Real>& s) {
  const Real all[kMoments] = {s.density,   s.velocity.x, s.velocity.y, s.velocity.z, s.stress.xx,
                              s.stress.yy, s.stress.zz,  s.stress.xy,  s.stress.xz,  s.stress.yz};
  UNROLL
  for (int k = 0; k < kMoments; ++k) {
    if constexpr (std::is_same_v<Real, float>) {
      first[k * pitch] = all[k];
    } else {
      store_pack(first + k * pitch, all[k]);
    }
  }
}

// Marches along y. It keeps the populations that three rows send into the present plane.
template <class T, int Dimensions>
class RowMarcher {
 public:
  RowMarcher(const StoredCells& stored, const Step& step)
      : stored_(stored),
        step_(step),
        cells_(step.flow.cells),
        pitch_((ceil_div(cells_.x, kMaxPackWidth) + 3) * kMaxPackWidth),
        states_(static_cast<std::size_t>(kMoments) * pitch_),
        sent_(static_cast<std::size_t>(3) * kCount * pitch_) {}

  void step_rows(int first, int past) {
    int next_source = -1;
    for (int row = first; row < past; ++row) {
      const int y = row % cells_.y;
      const int z = row / cells_.y;
      if (y == 0) next_source = -1;
      stored_.for_each_run(row, [&](const CellRun& run) {
        for (next_source = max(next_source, y - 1); next_source <= y + 1; ++next_source) {
          for (int rise = 2 - Dimensions; rise <= Dimensions - 2; ++rise) send_row({0, next_source, z - rise}, rise);
        }
        collide(run);
        pack(run);
      });
    }
  }

 private:
  static constexpr int kCount = kDirectionsIn<Dimensions>;

  float* sent(int y, int direction) { return &sent_[((y + 1) % 3 * kCount + direction) * pitch_ + kMaxPackWidth]; }

  // Stores the populations whose z velocity is `rise`.
  void send_row(Int3 first, int rise) {
    const GhostCells& ghosts = step_.ghosts;
    std::vector<CellRun>& senders = senders_[(first.y + 1) % 3][rise + 1];
    for (const CellRun& run : senders) clear(first.y, rise, run.first.x, run.count);
    senders.clear();
    if (const Boundary side = ghosts.faces.crossed(cells_, first); side != Boundary::Periodic) {
      for (int x = 0; x < cells_.x; ++x) store_state(&states_[x], pitch_, ghosts.ghost_state(side, cells_, {}));
      send(first.y, rise, {{}, 0, cells_.x});
    } else {
      const Int3 source = wrapped(first, cells_);
      stored_.for_each_run(source.z * cells_.y + source.y, [&](const CellRun& run) {
        unpack(run);
        send(first.y, rise, run);
        if (!stored_.map().is_sparse()) return;
        // Cells that are not stored send zeros, and the last pack has passed the run's end.
        clear(first.y, rise, run.first.x + run.count, kMaxPackWidth);
        senders.push_back(run);
      });
    }
    send_ends(first, rise);
  }

  void clear(int y, int rise, int x, int count) {
    for (int i = 0; i < kCount; ++i) {
      if (velocity_of(i).z == rise) std::fill_n(sent(y, i) + x, count, 0.0F);
    }
  }

  void unpack(const CellRun& run) {
    run_vectorised([from = step_.flow.moments<T>(), first = run.index, to = states_.data(), pitch = pitch_,
                    size = run.count](auto /*lanes*/) {
#pragma GCC ivdep
      for (int x = 0; x < size; ++x) store_state(to + x, pitch, from.load(first + x, Dimensions).state());
    });
  }

  void pack(const CellRun& run) {
    run_vectorised([to = StepMoments<T, Dimensions>{step_}, first = run.index, from = states_.data(), pitch = pitch_,
                    size = run.count](auto /*lanes*/) {
#pragma GCC ivdep
      for (int x = 0; x < size; ++x) to.store(first + x, load_state<float>(from + x, pitch));
    });
  }

  void send(int y, int rise, const CellRun& run) {
    run_vectorised(
        [from = states_.data(), to = sent(y, 0) + run.first.x, pitch = pitch_, size = run.count, rise](auto lanes) {
          using Pack = typename PackOf<lanes()>::Type;
          for (int x = 0; x < size; x += lanes()) {
            Pack f[kDirections];
            reconstruct<Dimensions>(load_state<Pack>(from + x, pitch), f);
            UNROLL
            for (int i = 0; i < kCount; ++i) {
              if (velocity_of(i).z == rise) store_pack(to + i * pitch + x, f[i]);
            }
          }
        });
  }

  void send_ends(Int3 p, int rise) {
    for (const int x : {-1, cells_.x}) {
      float f[kDirections];
      StepMoments<T, Dimensions>{step_}.leaving({x, p.y, p.z}, f);
      UNROLL
      for (int i = 0; i < kCount; ++i) {
        if (velocity_of(i).z == rise) sent(p.y, i)[x] = f[i];
      }
    }
  }

  void collide(const CellRun& run) {
    const float* sources[kCount];
    for (int i = 0; i < kCount; ++i)
      sources[i] = sent(run.first.y - velocity_of(i).y, i) + run.first.x - velocity_of(i).x;
    run_vectorised(
        [&, collision = step_.collision, body_force = step_.body_force, times = step_.eddy_times](auto lanes) {
          using Pack = typename PackOf<lanes()>::Type;
          for (int x = 0; x < run.count; x += lanes()) {
            Pack f[kDirections];
            UNROLL
            for (int i = 0; i < kCount; ++i) f[i] = load_pack<Pack>(sources[i] + x);
            const Moments<Dimensions, Pack> m(f);
            const Pack time = times != nullptr ? load_pack<Pack>(times + run.index + x) : Pack{};
            CellState<Pack> after = regularised(m, collision, NoForce{}, times != nullptr ? &time : nullptr);
            if (body_force.is_active()) {
              const Vec3<Pack> force = force_on<Pack>(body_force, run, x);
              after.velocity = with_force(m.velocity, force);
              store_velocity(body_force, run, x, m.velocity, force);
            }
            store_state(states_.data() + x, pitch_, after);
          }
        });
  }

  const StoredCells& stored_;
  const Step& step_;
  Int3 cells_;
  int pitch_;
  std::vector<float> states_;
  std::vector<float> sent_;
  std::vector<CellRun> senders_[3][3];  // of a sparse lattice: the runs whose populations each part of `sent_` holds
};

}  // namespace

void step_moments_cpu(const StoredCells& stored, const Step& step) {
  with_format<Fixed>(step.flow, [&](auto value, auto dimensions) {
    using Marcher = RowMarcher<decltype(value), dimensions()>;
    stored.share_rows(step.layers, [&](int first, int past) { Marcher(stored, step).step_rows(first, past); });
  });
}

}  // namespace dynascope::fluid
