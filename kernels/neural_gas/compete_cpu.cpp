// Signals are processed in short runs: first the searches, which prefetch what each signal will need, and then the
// accumulation.
#include <array>
#include <bit>
#include <span>

#include "kernels/core/vectorised.h"
#include "kernels/neural_gas/learn_kernels.h"

namespace dynascope::neural_gas {
namespace {

constexpr int kGroup = 16;
constexpr int kRun = 8 * kGroup;

// Successive signals lie close together, so a group shares one pass through the cells around it, with one signal per
// SIMD lane.
class Group {
 public:
  Group(const Nearest& index, std::span<const Float3> signals) : index_(index) {
    constexpr float kMargin = 0.45F;
    Float3 low = signals[0];
    Float3 high = signals[0];
    for (int k = 0; k < kGroup; ++k) {
      const Float3 p = signals[std::min<std::size_t>(k, signals.size() - 1)];
      x_[k] = p.x;
      y_[k] = p.y;
      z_[k] = p.z;
      low = lower_corner(low, p);
      high = upper_corner(high, p);
    }
    if (!Nearest::covers(low) || !Nearest::covers(high)) return;
    const Float3 margin{kMargin, kMargin, kMargin};
    low_ = upper_corner(index.in_cells(low) - margin, {}).as<int>();
    cells_ = lower_corner((index.in_cells(high) + margin).as<int>() + Int3{1, 1, 1},
                          Int3{1, 1, 1} * (1 << Nearest::kMaxCellBits)) -
             low_;
  }

  [[nodiscard]] bool is_compact() const { return cell_count(cells_) > 0 && cell_count(cells_) <= 48; }

  // Returns false if a cell is crowded.
  bool search() {
    first_.fill(TwoNearest::kNoUnit);
    second_.fill(TwoNearest::kNoUnit);
    std::array<const SortedUnit*, 49> starts;
    int count = 0;
    for (int z = 0; z < cells_.z; ++z) {
      for (int y = 0; y < cells_.y; ++y) {
        for (int x = 0; x < cells_.x; ++x) {
          starts[count] = index_.first_in(low_ + Int3{x, y, z});
          count += starts[count] != nullptr ? 1 : 0;
        }
      }
    }
    for (const SortedUnit* start : std::span(starts.data(), count)) {
      for (const SortedUnit* unit = start;; ++unit) {
        offer(*unit);
        if (unit->tag >= SortedUnit::kEndsCell) break;
        if (unit - start == Nearest::kMaxUnitsPerCell) return false;
      }
    }
    return true;
  }

  [[nodiscard]] TwoNearest answer(int k) const {
    const Float3 p{x_[k], y_[k], z_[k]};
    const Float3 within = index_.in_cells(p) - low_.as<float>();
    const Float3 room = lower_corner(within, cells_.as<float>() - within);
    const float sure = std::max(std::min({room.x, room.y, room.z}) * index_.cell_width() - Nearest::kRounding, 0.0F);
    const TwoNearest found{static_cast<std::uint64_t>(first_[k]), static_cast<std::uint64_t>(second_[k])};
    return found.bound() < sure * sure ? found : index_(p);
  }

 private:
  void offer(SortedUnit unit) {
#pragma omp simd
    for (int k = 0; k < kGroup; ++k) {
      const float x = unit.position.x - x_[k];
      const float y = unit.position.y - y_[k];
      const float z = unit.position.z - z_[k];
      const Index rank = Index{std::bit_cast<std::int32_t>(x * x + y * y + z * z)} << 32 | unit.unit();
      second_[k] = min(second_[k], max(first_[k], rank));
      first_[k] = min(first_[k], rank);
    }
  }

  const Nearest& index_;
  Int3 low_;
  Int3 cells_;
  std::array<float, kGroup> x_{}, y_{}, z_{};
  std::array<Index, kGroup> first_{}, second_{};
};

void search_run(const Nearest& index, std::span<const Float3> signals, TwoNearest* found) {
  for (int done = 0, size = kGroup; done < std::ssize(signals);) {
    size = std::min(size, static_cast<int>(signals.size()) - done);
    Group group(index, signals.subspan(done, size));
    // The curve that orders the signals sometimes jumps.
    if (!group.is_compact() && size > 2) {
      size /= 2;
      continue;
    }
    const bool is_shared = size > 2 && group.search();
    for (int k = 0; k < size; ++k) found[done + k] = is_shared ? group.answer(k) : index(signals[done + k]);
    done += std::exchange(size, kGroup);
  }
}

void compete_run(const Compete& compete, Index first) {
  const auto length = static_cast<int>(std::min<Index>(kRun, compete.signals.count - first));
  std::array<const Point*, kRun> points;
  std::array<Float3, kRun> signals;
  std::array<TwoNearest, kRun> found;
  for (int k = 0; k < length; ++k) __builtin_prefetch(points[k] = compete.signals.point(first + k));
  for (int k = 0; k < length; ++k) signals[k] = points[k]->position;
  search_run(compete.nearest, std::span(signals.data(), length), found.data());
  for (int k = 0; k < length; ++k) {
    for (const int unit : {TwoNearest::unit(found[k].first), std::max(TwoNearest::unit(found[k].second), 0)}) {
      __builtin_prefetch(compete.net.units + unit);
      __builtin_prefetch(compete.net.links + unit);
      __builtin_prefetch(compete.accumulators + unit, 1);
    }
  }
  // Neighbouring signals often share a winner, and so need only one atomic update.
  Accumulator sum{};
  for (int k = 0; k < length; ++k) {
    compete.score(signals[k], found[k], sum);
    compete.join(found[k]);
    const int winner = TwoNearest::unit(found[k].first);
    if (k + 1 == length || TwoNearest::unit(found[k + 1].first) != winner)
      compete.add_to_winner(winner, std::exchange(sum, {}));
  }
}

}  // namespace

void compete_on_cpu(int threads, const Compete& compete) {
#pragma omp parallel for num_threads(threads) if (compete.signals.count >= kParallelFrom)
  for (Index first = 0; first < compete.signals.count; first += kRun)
    run_vectorised([&](auto /*lanes*/) { compete_run(Compete(compete), first); });
}

}  // namespace dynascope::neural_gas
