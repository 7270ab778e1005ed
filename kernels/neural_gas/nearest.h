// The two nearest units to a point, exactly, with ties going to the lower slot.
//
// The units are sorted along a Morton curve. A spatial hash answers most queries from up to eight cells. Where that is
// inconclusive, or a cell is crowded, a bounding volume hierarchy over the same order is searched, so uneven density
// costs little.
#pragma once

#include <cfloat>

#include "kernels/core/elementary.h"
#include "kernels/core/sort.h"
#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

struct TwoNearest {
  // A key holds the bits of the squared distance, and then the slot.
  static constexpr std::uint64_t kNoUnit = 0x7F7FFFFFFFFFFFFFU;
  std::uint64_t first = kNoUnit;
  std::uint64_t second = kNoUnit;

  static HOST_DEVICE int unit(std::uint64_t key) { return static_cast<int>(static_cast<std::uint32_t>(key)); }
  static HOST_DEVICE float squared_distance(std::uint64_t key) {
    return elementary::bit_cast<float>(static_cast<std::uint32_t>(key >> 32U));
  }
  // A unit may be offered more than once.
  HOST_DEVICE void offer(float squared_distance, int unit) {
    const std::uint64_t key = std::uint64_t{elementary::bit_cast<std::uint32_t>(squared_distance)} << 32U | unit;
    second = key == first ? second : min(second, max(first, key));
    first = min(first, key);
  }
  [[nodiscard]] HOST_DEVICE float bound() const { return squared_distance(second); }
};

struct alignas(16) SortedUnit {
  Float3 position;
  std::uint32_t tag;  // the slot, with kEndsCell on the last of a cell

  static constexpr std::uint32_t kEndsCell = 1U << 31U;
  [[nodiscard]] HOST_DEVICE int unit() const { return static_cast<int>(tag & ~kEndsCell); }
};

struct Bounds {
  Float3 low;
  Float3 high;

  [[nodiscard]] HOST_DEVICE float squared_distance(Float3 p) const {
    return squared(lower_corner(upper_corner(p, low), high) - p);
  }
};

struct Nearest {
  static constexpr int kMaxCellBits = 13;
  static constexpr int kFineBits = 6;  // of the lattice, within a cell
  static constexpr int kMaxUnitsPerCell = 40;
  static constexpr float kRounding = 2e-6F;  // bounds the rounding error between a position and its cell

  SortedUnit* sorted;
  int count;
  Quantiser quantiser;
  std::uint64_t* table;  // for each occupied cell: its key, and 24 bits for the index of its first unit. Otherwise 0
  std::uint32_t table_size;
  Bounds* boxes;  // each bounds eight units on level 0, and eight boxes on higher levels
  int levels;

  static HOST_DEVICE std::uint64_t key_of(Int3 cell) {
    return 1 + (cell.x | std::uint64_t(cell.y) << kMaxCellBits | std::uint64_t(cell.z) << 2 * kMaxCellBits);
  }
  static HOST_DEVICE bool covers(Float3 p) {
    return max(fabsf(p.x), max(fabsf(p.y), fabsf(p.z))) < 0.99F * Quantiser::kReach;
  }
  [[nodiscard]] HOST_DEVICE float cell_width() const { return (1U << kFineBits) / quantiser.density; }
  [[nodiscard]] HOST_DEVICE Float3 in_cells(Float3 p) const { return quantiser.exact(p) * (1.0F / (1U << kFineBits)); }
  [[nodiscard]] HOST_DEVICE std::uint32_t hash_of(std::uint64_t key) const {
    return static_cast<std::uint32_t>((key * 0x9E3779B97F4A7C15U >> 32U) * table_size >> 32U);
  }
  [[nodiscard]] HOST_DEVICE std::uint32_t after(std::uint32_t place) const {
    return place + 1 == table_size ? 0 : place + 1;
  }
  [[nodiscard]] HOST_DEVICE int boxes_on(int level) const { return ((count - 1) >> 3 * (level + 1)) + 1; }
  [[nodiscard]] HOST_DEVICE Bounds* level_of(int level) const {
    return level == 0 ? boxes : boxes + boxes_on(0) + Index{level - 1} * boxes_on(1);
  }

  HOST_DEVICE TwoNearest operator()(Float3 p) const {
    TwoNearest found;
    if (!search_cells(p, found)) search_tree(p, found);
    return found;
  }

  // Returns whether the result is certain to be exact.
  HOST_DEVICE bool search_cells(Float3 p, TwoNearest& found) const {
    if (!covers(p)) return false;
    const float width = cell_width();
    const Float3 exact = in_cells(p);
    const Int3 own = exact.as<int>();
    Int3 side;
    Float3 gaps;  // squared, to the nearer neighbour along each axis
    float sure = width;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float within = exact[axis] - static_cast<float>(own[axis]);
      const float gap = min(within, 1 - within) * width;
      side[axis] = within < 0.5F ? -1 : 1;
      gaps[axis] = max(gap - kRounding, 0.0F) * max(gap - kRounding, 0.0F);
      sure = min(sure, width - gap - kRounding);
    }
    for (int k = 0; k < 8; ++k) {
      const Int3 steps{k & 1, k >> 1 & 1, k >> 2};
      const Int3 cell = own + Int3{steps.x * side.x, steps.y * side.y, steps.z * side.z};
      if (dot(gaps, steps.as<float>()) > found.bound() || ((cell.x | cell.y | cell.z) >> kMaxCellBits) != 0) continue;
      if (!search_cell(cell, p, found)) return false;
    }
    return found.bound() < sure * sure;
  }

  // Null if it is empty.
  [[nodiscard]] HOST_DEVICE const SortedUnit* first_in(Int3 cell) const {
    const std::uint64_t key = key_of(cell);
    std::uint32_t place = hash_of(key);
    std::uint64_t entry = table[place];
    while (entry != 0 && entry >> 24U != key) entry = table[place = after(place)];
    return entry == 0 ? nullptr : sorted + (entry & 0xFFFFFFU);
  }

  HOST_DEVICE bool search_cell(Int3 cell, Float3 p, TwoNearest& found) const {
    const SortedUnit* units = first_in(cell);
    if (units == nullptr) return true;
    for (int k = 0; k < kMaxUnitsPerCell; ++k) {
      const SortedUnit unit = units[k];
      found.offer(squared(unit.position - p), unit.unit());
      if (unit.tag >= SortedUnit::kEndsCell) return true;
    }
    return false;
  }

  // Nearest box first.
  HOST_DEVICE void search_tree(Float3 p, TwoNearest& found) const {
    std::uint64_t waiting = std::uint64_t{255} << 8 * (levels - 1);  // a byte of siblings for each level
    for (int level = levels - 1, first = 0; level < levels;) {
      const Bounds* siblings = level_of(level) + first;
      int nearest = kNone;
      float least = FLT_MAX;
      for (std::uint64_t left = waiting >> 8 * level & 255U; left != 0; left &= left - 1) {
        const int k = lowest_bit(left);
        const bool exists = first + k < boxes_on(level);
        const float distance = exists ? siblings[k].squared_distance(p) : 0;
        if (!exists || distance > found.bound()) {
          waiting ^= std::uint64_t{1} << (8 * level + k);
        } else if (distance < least) {
          least = distance;
          nearest = k;
        }
      }
      if (nearest == kNone) {
        ++level;
        first = first / 64 * 8;
        continue;
      }
      waiting ^= std::uint64_t{1} << (8 * level + nearest);
      const int inside = 8 * (first + nearest);
      if (level > 0) {
        waiting |= std::uint64_t{255} << 8 * --level;
        first = inside;
        continue;
      }
      for (int i = inside; i < min(inside + 8, count); ++i) {
        const SortedUnit unit = sorted[i];
        found.offer(squared(unit.position - p), unit.unit());
      }
    }
  }
};

// Empty slots go last.
struct KeyUnits {
  const Unit* units;
  Quantiser quantiser;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    out.keys[i] =
        units[i].is_alive() ? morton_code(quantiser(units[i].position)) : std::uint64_t{1} << 3 * quantiser.bits;
    out.values[i] = static_cast<int>(i);
  }
};

struct FillCellTable {
  const Unit* units;
  KeyedValues order;
  Nearest index;

  HOST_DEVICE void operator()(Index i) const {
    const auto cell_at = [&](Index k) { return order.keys[k] >> 3 * Nearest::kFineBits; };
    const Float3 position = units[order.values[i]].position;
    const bool ends_cell = i + 1 == index.count || cell_at(i + 1) != cell_at(i);
    index.sorted[i] = {position, order.values[i] | (ends_cell ? SortedUnit::kEndsCell : 0)};
    if (i > 0 && cell_at(i - 1) == cell_at(i)) return;
    const Int3 fine = index.quantiser(position);
    const std::uint64_t key =
        Nearest::key_of({fine.x >> Nearest::kFineBits, fine.y >> Nearest::kFineBits, fine.z >> Nearest::kFineBits});
    std::uint32_t place = index.hash_of(key);
    while (atomic_replace(index.table[place], 0, key << 24U | i) != 0) place = index.after(place);
  }
};

struct BuildBoxLevel {
  Nearest index;
  int level;

  HOST_DEVICE void operator()(Index i) const {
    const Index last = (level == 0 ? index.count : index.boxes_on(level - 1)) - 1;
    Bounds all{{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    UNROLL
    for (int k = 0; k < 8; ++k) {
      const Index part = min(8 * i + k, last);
      const Bounds box = level == 0 ? Bounds{index.sorted[part].position, index.sorted[part].position}
                                    : index.level_of(level - 1)[part];
      all = {lower_corner(all.low, box.low), upper_corner(all.high, box.high)};
    }
    index.level_of(level)[i] = all;
  }
};

}  // namespace dynascope::neural_gas
