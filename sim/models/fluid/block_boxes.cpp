#include "sim/models/fluid/block_boxes.h"

#include <algorithm>

namespace dynascope::fluid {
namespace {

// Each block costs launches and ghost cells.
constexpr std::size_t kMaxBlocksOfALevel = 8;
// The rest are in the parent's cells.
constexpr int kUnowned = kUnownedLayers / 2;
constexpr int kBuffer = 4;  // from a child to the end of what its parent owns
constexpr int kMinGap = 2;  // to a face or a sibling

struct Range {
  Int3 low;
  Int3 past;

  [[nodiscard]] double volume() const { return static_cast<double>(cell_count(past - low)); }
  [[nodiscard]] Range with(const Range& other) const {
    return {lower_corner(low, other.low), upper_corner(past, other.past)};
  }
  [[nodiscard]] bool is_near(const Range& other) const {
    const Int3 gap = upper_corner(low - other.past, other.low - past);
    return std::max({gap.x, gap.y, gap.z}) < kMinGap;
  }
};

// Joins those that touch, and those that are too many.
void join(std::vector<Range>& ranges) {
  constexpr std::size_t kMaxCompared = 200;
  while (ranges.size() > kMaxCompared) {
    ranges.front() = ranges.front().with(ranges.back());
    ranges.pop_back();
  }
  while (ranges.size() > 1) {
    std::tuple<double, std::size_t, std::size_t> best{std::numeric_limits<double>::max(), 0, 0};
    for (std::size_t b = 1; b < ranges.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        const double added = ranges[a].with(ranges[b]).volume() - ranges[a].volume() - ranges[b].volume();
        best = std::min(best, {ranges[a].is_near(ranges[b]) ? 0 : added, a, b});
      }
    }
    const auto [added, a, b] = best;
    if (added > 0 && ranges.size() <= kMaxBlocksOfALevel) return;
    ranges[a] = ranges[a].with(ranges[b]);
    ranges.erase(ranges.begin() + static_cast<std::ptrdiff_t>(b));
  }
}

// `owned` is in the cells of the level above. Nothing is left of what lies outside the domain.
std::optional<Range> block_round(const Domain& root, int level, Range owned) {
  Range block{{}, {1, 1, 1}};
  for (int axis = 0; axis < root.grid.dimensions; ++axis) {
    const int size = root.grid.cells[axis] << (level - 1);
    int low = owned.low[axis] - kUnowned;
    int past = owned.past[axis] + kUnowned;
    if (owned.low[axis] >= size || owned.past[axis] <= 0) return std::nullopt;
    const bool wraps = root.grid.faces.periodic(axis) && (low < kMinGap || past > size - kMinGap);
    if (low < kMinGap || wraps) low = 0;
    if (past > size - kMinGap || wraps) past = size;
    if (root.grid.faces.high[axis] == Boundary::Outlet) {
      // Each level ends this far within the one above.
      int gap = kMinGap;
      for (int above = 1; above < level; ++above) gap = 2 * gap + kUnownedLayers + kMinGap;
      past = std::min(past, size - gap);
      if (past - kUnowned <= std::max(owned.low[axis], 0)) return std::nullopt;
    }
    block.low[axis] = low;
    block.past[axis] = past;
  }
  return block;
}

}  // namespace

std::vector<BlockPlan> nested_blocks(const Domain& root, const std::vector<WantedRegion>& regions) {
  int finest = 0;
  for (const WantedRegion& region : regions) finest = std::max(finest, region.level);
  const Int3 twice{2, 2, root.is_2d() ? 1 : 2};
  const auto doubled = [&](Int3 p) { return Int3{p.x * twice.x, p.y * twice.y, p.z * twice.z}; };
  std::vector<std::vector<Range>> levels(finest + 2);
  for (int level = finest; level > 0; --level) {
    const auto add = [&](Double3 low, Double3 high) {
      Range owned;
      for (int axis = 0; axis < 3; ++axis) {
        owned.low[axis] = static_cast<int>(std::clamp(std::floor(low[axis] + 1e-6), -1e9, 1e9));
        owned.past[axis] = static_cast<int>(std::clamp(std::ceil(high[axis] - 1e-6), -1e9, 1e9));
        owned.past[axis] = std::max(owned.past[axis], owned.low[axis] + kMinGap);
      }
      if (const std::optional<Range> block = block_round(root, level, owned)) levels[level].push_back(*block);
    };
    const double per_metre = std::ldexp(1 / root.spacing, level - 1);
    for (const auto& [box, wanted] : regions) {
      if (wanted == level) add((box.low - root.origin) * per_metre, (box.high - root.origin) * per_metre);
    }
    constexpr Int3 kRoom{kBuffer, kBuffer, kBuffer};
    for (const Range& child : levels[level + 1])
      add((child.low - kRoom).as<double>() * 0.5, (child.past + kRoom).as<double>() * 0.5);
    join(levels[level]);
  }
  std::vector<BlockPlan> blocks{{0, -1, {{}, root.grid.cells}}};
  for (int level = 1; level <= finest; ++level) {
    for (const Range& range : levels[level]) {
      const auto parent = std::ranges::find_if(
          blocks, [&](const BlockPlan& other) { return other.level == level - 1 && holds(other.box, range.low); });
      blocks.push_back(
          {level, static_cast<int>(parent - blocks.begin()), {doubled(range.low), doubled(range.past - range.low)}});
    }
  }
  return blocks;
}

}  // namespace dynascope::fluid
