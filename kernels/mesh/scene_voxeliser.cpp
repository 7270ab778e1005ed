#include "kernels/mesh/scene_voxeliser.h"

#include <algorithm>

namespace dynascope::mesh {
namespace {

// Rounded outwards.
Voxels in_blocks(Voxels box, Int3 cells) {
  constexpr int kBlock = 4;
  for (int axis = 0; axis < 3; ++axis) {
    const int past = min(ceil_div(box.corner[axis] + box.cells[axis], kBlock) * kBlock, cells[axis]);
    box.corner[axis] -= box.corner[axis] % kBlock;
    box.cells[axis] = past - box.corner[axis];
  }
  return box;
}

// The box grows, up to a limit, so that it stops changing once a body has gone round or to and fro.
Voxels next_box(const Voxels& before, const Voxels& needed) {
  Voxels both = needed;
  both.corner = lower_corner(before.corner, needed.corner);
  both.cells = upper_corner(before.corner + before.cells, needed.corner + needed.cells) - both.corner;
  return cell_count(both.cells) <= 3 * cell_count(needed.cells) ? both : needed;
}

}  // namespace

SceneVoxeliser::SceneVoxeliser(Executor& executor, const VoxelGrid& grid)
    : executor_(executor),
      cells_(grid.cells),
      moving_(executor, grid),
      fixed_(executor, grid),
      vessels_(executor, grid, Voxeliser::Solid::Outside),
      collector_(executor),
      near_fixed_(executor),
      near_vessels_(executor),
      words_(executor) {}

void SceneVoxeliser::set_shapes(const SceneShapes& shapes) {
  invalidate();
  moving_.set_shape(shapes.moving);
  fixed_.set_shape(shapes.fixed);
  vessels_.set_shape(shapes.vessels);
  vessels_move_ = shapes.vessels_move;
  invalidate();
}

bool SceneVoxeliser::voxelise(std::span<const Pose> poses, const SolidMask& mask) {
  ++revision_;
  const bool was_stale = std::exchange(is_stale_, false);
  moving_.voxelise(poses, mask);
  if (was_stale) fixed_.voxelise(poses, {});
  if (was_stale || vessels_move_) vessels_.voxelise(poses, {});
  const Voxels before = std::exchange(box_, moving_.voxels());
  if (!has_background()) return was_stale;
  box_ = vessels_move_ ? vessels_.voxels() : in_blocks(box_, cells_);
  if (!was_stale) box_ = next_box(before, box_);
  const bool same_box = before.corner == box_.corner && before.cells == box_.cells;
  if (was_stale || !same_box) find_near_crossings();
  if (was_stale && !vessels_move_ && !fixed_.has_shape() && moving_.voxels().words == nullptr) {
    // Vessels alone need no second copy.
    united_ = vessels_.voxels();
    solid_cells_ = vessels_.solid_cells();
    return true;
  }
  if (was_stale) {
    words_.reserve_uninitialised(cell_count(cells_));
    words_.fill_bytes(0);
    solid_cells_ = cell_count(cells_);
    united_ = {words_.data(), {}, cells_};
    unite(united_);
    return true;
  }
  if (!same_box) unite(before);
  unite(box_);
  return false;
}

void SceneVoxeliser::find_near_crossings() {
  for (const auto& [from, to] : {std::pair(&fixed_, &near_fixed_), std::pair(&vessels_, &near_vessels_)})
    collector_.collect(from->crossings().count, ListCrossingsNear{from->crossings().data(), cells_, box_}, *to);
}

std::vector<const Collection<Crossing>*> SceneVoxeliser::crossings(bool in_box) const {
  if (!in_box) return {&fixed_.crossings(), &vessels_.crossings()};
  if (!has_background()) return {&moving_.crossings()};
  return {&moving_.crossings(), &near_fixed_, vessels_move_ ? &vessels_.crossings() : &near_vessels_};
}

void SceneVoxeliser::list_state(StateVisitor& visitor) {
  if (!has_background()) return;
  // As indices into a grid that is one cell larger, since the box may be empty or may end at the last cell.
  const Int3 points = cells_ + Int3{1, 1, 1};
  Index low = cell_index(points, box_.corner);
  Index past = cell_index(points, box_.corner + box_.cells);
  visitor.value("moving_box_from", low);
  visitor.value("moving_box_to", past);
  if (!visitor.overwrites()) return;
  box_.corner = cell_at(points, std::clamp<Index>(low, 0, cell_count(points) - 1));
  box_.cells = upper_corner(cell_at(points, std::clamp<Index>(past, 0, cell_count(points) - 1)) - box_.corner, Int3{});
  find_near_crossings();
}

void SceneVoxeliser::unite(const Voxels& box) {
  if (cell_count(box.cells) == 0) return;
  const UniteVoxels kernel{moving_.voxels(), fixed_.voxels(), vessels_.voxels(), united_, box.corner};
  solid_cells_ += reduce_cells(executor_, box.cells, kernel).value;
}

}  // namespace dynascope::mesh
