#include "kernels/fluid/stored_cells.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace dynascope::fluid {

StoredCells::StoredCells(Executor& executor, const LatticeGrid& grid)
    : executor_(executor),
      layer_starts_(grid.is_sparse ? grid.cells.z + 1 : 0),
      own_(own_slab(executor, grid.cells, grid.dimensions - 1)),
      offsets_(executor),
      corners_(executor),
      columns_(executor) {
  if (grid.is_sparse) own_.starts = layer_starts_.data();
}

void StoredCells::keep(const Voxels& voxels) {
  const Index blocks = cell_count(map().blocks());
  Collector(executor_).collect(blocks, ListFluidBlocks{voxels, own_.cells}, corners_);
  offsets_.grow_to(blocks);
  dynascope::for_each(executor_, corners_.count, NumberBlocks{corners_.data(), own_.cells, offsets_.data()});
  const std::vector<BlockCorner> corners = corners_.to_host();
  // The first layer also has the block of zeros.
  layer_starts_[1] = CellMap::kFirstStored;
  for (const BlockCorner& corner : corners) layer_starts_[corner.z + 1] += CellMap::kBlock;
  std::partial_sum(layer_starts_.begin(), layer_starts_.end(), layer_starts_.begin());
  executor_.on_gpu() ? list_columns(corners) : list_runs(corners);
}

void StoredCells::list_runs(std::span<const BlockCorner> corners) {
  const Int3 cells = own_.cells;
  first_runs_.assign(Index{cells.y} * cells.z + 1, 0);
  for (Index index = CellMap::kFirstStored; const BlockCorner& corner : corners) {
    const Int3 p = corner.as<int>();
    if (runs_.empty() || !(runs_.back().first + Int3{runs_.back().count, 0, 0} == p)) {
      runs_.push_back({p, index, 0});
      ++first_runs_[Index{p.z} * cells.y + p.y + 1];
    }
    runs_.back().count += min(CellMap::kBlock, cells.x - p.x);
    index += CellMap::kBlock;
  }
  std::partial_sum(first_runs_.begin(), first_runs_.end(), first_runs_.begin());
}

void StoredCells::list_columns(std::span<const BlockCorner> corners) {
  const int across = ceil_div(own_.cells.x, Column::kWidth);
  std::vector<int> latest(Index{across} * ceil_div(own_.cells.y, Column::kHeight), -1);
  std::vector<Column> whole;
  int planes = 0;
  for (const BlockCorner& corner : corners) {
    const Vec3<std::uint16_t> tile = Int3{corner.x / Column::kWidth, corner.y / Column::kHeight, 0}.as<std::uint16_t>();
    int& at = latest[tile.y * across + tile.x];
    if (at < 0 || whole[at].past < corner.z) {
      at = static_cast<int>(whole.size());
      whole.push_back({tile.x, tile.y, corner.z, corner.z});
    }
    planes += whole[at].past == corner.z ? 1 : 0;
    whole[at].past = corner.z + 1;
  }
  // Each column costs two more planes, but it takes a few thousand to fill a GPU evenly.
  const int longest = clamp(planes / 3000, 8, 32);
  std::vector<Column> columns;
  for (const Column& column : whole) {
    const int length = column.past - column.first;
    const int parts = ceil_div(length, longest);
    const auto end_of = [&](int part) { return static_cast<std::uint16_t>(column.first + length * part / parts); };
    for (int part = 0; part < parts; ++part) columns.push_back({column.x, column.y, end_of(part), end_of(part + 1)});
  }
  // Neighbours then run at the same time, and find each other's cells in the cache.
  std::ranges::sort(columns, {}, [](const Column& column) { return std::tuple(column.first, column.y, column.x); });
  columns_.resize(std::ssize(columns));
  columns_.buffer.assign(columns);
}

int StoredCells::row_at(const Slab& layers, int part, int parts) const {
  const Index first = layers.first_cell() / layers.cells.x;
  const Index past = first + layers.count() / layers.cells.x;
  if (!map().is_sparse() || part == 0 || part == parts) return static_cast<int>(first + (past - first) * part / parts);
  const Index from = own_.cells_before(layers.first);
  const Index wanted = from + (own_.cells_before(layers.past) - from) * part / parts;
  const auto run = std::ranges::lower_bound(runs_, wanted, {}, &CellRun::index);
  return static_cast<int>(
      run == runs_.end() ? past : std::clamp(Index{run->first.z} * layers.cells.y + run->first.y, first, past));
}

}  // namespace dynascope::fluid
