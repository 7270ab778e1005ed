#include "kernels/fluid/obstacle.h"

#include <numeric>
#include <vector>

#include "kernels/core/launch.h"

namespace dynascope::fluid {
namespace {

Int3 snapped(Double3 point) {
  const auto odd = [](double cells) { return 2 * static_cast<int>(std::floor(cells * kSubcells / 2)) + 1; };
  return {odd(point.x), odd(point.y), odd(point.z)};
}

}  // namespace

Obstacle::Obstacle(Executor& executor, Int3 cells, Faces faces, std::span<const Double3> corners,
                   const Drawing& drawing)
    : words_(executor), cuts_(executor) {
  if (!corners.empty() || drawing.values != nullptr) voxelise(executor, cells, corners, drawing);
  list_cuts(executor, cells, faces);
}

void Obstacle::voxelise(Executor& executor, Int3 cells, std::span<const Double3> corners, const Drawing& drawing) {
  std::vector<Int3> points(corners.size());
  std::ranges::transform(corners, points.begin(), snapped);
  const Int3 any = points.empty() ? drawing.low * kSubcells : points[0];
  const Int3 low = std::accumulate(points.begin(), points.end(), any, lower_corner<int>);
  const Int3 high = std::accumulate(points.begin(), points.end(), any, upper_corner<int>);
  const Int3 box_low = drawing.values != nullptr ? lower_corner(low, drawing.low * kSubcells) : low;
  const Int3 box_high = drawing.values != nullptr ? upper_corner(high, drawing.high * kSubcells) : high;
  for (int axis = 0; axis < 3; ++axis) {
    voxels_.corner[axis] = clamped(box_low[axis] / kSubcells - 1, 0, cells[axis] - 1);
    voxels_.cells[axis] = clamped(box_high[axis] / kSubcells + 2, 0, cells[axis] - 1) - voxels_.corner[axis] + 1;
  }
  words_ = Buffer<std::uint32_t>(executor, cell_count(voxels_.cells));
  words_.fill_bytes(0);
  voxels_.words = words_.data();

  std::vector<Index> first_tile(points.size() / 3);
  Index tiles = 0;
  for (std::size_t i = 0; i < first_tile.size(); ++i) {
    first_tile[i] = tiles;
    tiles += SnappedTriangle(&points[3 * i], voxels_).tiles();
  }
  const Buffer<Int3> device_points(executor, points);
  const Buffer<Index> device_tiles(executor, first_tile);
  for_each(executor, tiles,
           MarkCutEdges{voxels_, device_points.data(), device_tiles.data(), static_cast<int>(first_tile.size())});

  solid_cells_ = words_.size();
  for (int axis = 0, quiet_sweeps = 0; quiet_sweeps < 3; axis = (axis + 1) % 3) {
    Int3 lines = voxels_.cells;
    lines[axis] = 1;
    const Index reached = reduce_cells(executor, lines, SpreadAir{voxels_, axis, low, high}).changed;
    solid_cells_ -= reached;
    quiet_sweeps = reached == 0 ? quiet_sweeps + 1 : 0;
  }
  if (drawing.values == nullptr) return;
  solid_cells_ += reduce_cells(executor, voxels_.cells, AddDrawing{voxels_, cells, drawing.values}).changed;
}

void Obstacle::list_cuts(Executor& executor, Int3 cells, Faces faces) {
  const Buffer<int> tally(executor, Index{kEdges} * cells.y * cells.z);
  ListCuts list{voxels_, faces, cells, tally.data(), nullptr};
  for_each(executor, tally.size(), list);
  std::vector<int> starts = tally.to_host();
  cuts_ = Buffer<Cut>(executor, std::accumulate(starts.begin(), starts.end(), Index{0}));
  if (cuts_.size() == 0) return;
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  executor.upload(tally.data(), starts.data(), tally.bytes());
  list.cuts = cuts_.data();
  for_each(executor, tally.size(), list);
  executor.wait();
}

}  // namespace dynascope::fluid
