#include "kernels/fluid/obstacle.h"

#include "kernels/core/error.h"

namespace dynascope::fluid {

Obstacle::Obstacle(Executor& executor, const Grid& grid)
    : executor_(executor),
      grid_(grid),
      collector_(executor),
      vertices_(executor),
      triangles_(executor),
      bodies_(executor),
      snapped_(executor),
      tiles_(executor),
      crossings_(executor),
      found_(executor, 1),
      words_(executor) {}

void Obstacle::set_shape(const Shape& shape) {
  vertices_ = Buffer<Double3>(executor_, shape.vertices);
  triangles_ = Buffer<Int3>(executor_, shape.triangles);
  bodies_ = Buffer<std::uint8_t>(executor_, shape.bodies);
  snapped_.make_room(vertices_.size());
}

void Obstacle::voxelise(const Pose& pose, const Drawing& drawing) {
  voxels_ = {};
  solid_cells_ = crossings_.count = 0;
  const bool has_mesh = triangles_.size() > 0;
  if (!has_mesh && drawing.values == nullptr) return;
  const Bounds bounds = reduce(executor_, vertices_.size(), SnapVertices{vertices_.data(), pose, snapped_.data()});
  make_box(bounds, drawing);
  if (has_mesh) find_crossings();
  spread_air(has_mesh ? bounds : Bounds{{}, {}});
  if (drawing.values != nullptr)
    solid_cells_ += reduce_cells(executor_, voxels_.cells, AddDrawing{voxels_, grid_.cells, drawing.values}).value;
  if (solid_cells_ > 0) for_each_cell(executor_, voxels_.cells, CutRoundSolids{grid_, voxels_});
}

// With room for both ends of every cut link.
void Obstacle::make_box(Bounds bounds, const Drawing& drawing) {
  if (drawing.values != nullptr) bounds.merge({drawing.low * kSubcells, drawing.high * kSubcells});
  for (int axis = 0; axis < 3; ++axis) {
    const int last = grid_.cells[axis] - 1;
    int low = bounds.low[axis] / kSubcells - 1;
    int high = bounds.high[axis] / kSubcells + 2;
    if (grid_.faces.periodic(axis) && (low < 0 || high > last)) {
      low = 0;
      high = last;
    }
    voxels_.corner[axis] = clamped(low, 0, last);
    voxels_.cells[axis] = clamped(high, 0, last) - voxels_.corner[axis] + 1;
  }
  voxels_.words = words_.resize(cell_count(voxels_.cells));
  executor_.fill(voxels_.words, 0, words_.count * sizeof(std::uint32_t));
}

void Obstacle::find_crossings() {
  collector_.collect(triangles_.size(), ListTiles{snapped_.data(), triangles_.data(), voxels_}, tiles_);
  // The first try may only learn how much room they need.
  for (bool fitted = false; !fitted;) {
    const auto room = static_cast<int>(crossings_.buffer.size());
    found_.fill_bytes(0);
    for_each(executor_, tiles_.count,
             FindCrossings{grid_, voxels_, snapped_.data(), triangles_.data(), bodies_.data(), tiles_.data(),
                           crossings_.data(), room, found_.data()});
    const int found = found_.to_host()[0];
    if (found < 0 || found > 1 << 30)
      throw TooLargeError("the mesh crosses over 2^30 links of the lattice. Lower the resolution");
    fitted = found <= room;
    crossings_.resize(found);
  }
}

void Obstacle::spread_air(Bounds bounds) {
  solid_cells_ = words_.count;
  // A body whose bounds hold every cell leaves no air outside them, so the first cell is taken for air.
  if (contains(bounds.high - bounds.low, Int3{} - bounds.low) &&
      contains(bounds.high - bounds.low, (grid_.cells - Int3{1, 1, 1}) * kSubcells - bounds.low)) {
    const std::uint32_t first = words_.buffer.to_host(1)[0] | Voxels::kReached;
    executor_.upload(voxels_.words, &first, sizeof(first));
    --solid_cells_;
  }
  // A sweep leaves nothing more to do along its own axis.
  for (int axis = 0, finished_axes = 0; finished_axes < grid_.dimensions; axis = (axis + 1) % grid_.dimensions) {
    const Index lines = words_.count / voxels_.cells[axis];
    const Index reached = reduce(executor_, lines, SpreadAir{voxels_, axis, bounds.low, bounds.high}).value;
    solid_cells_ -= reached;
    finished_axes = reached == 0 ? finished_axes + 1 : 1;
  }
}

}  // namespace dynascope::fluid
