#include "kernels/mesh/voxeliser.h"

#include <numeric>

#include "kernels/core/error.h"

namespace dynascope::mesh {

void Shape::append(const Shape& other, int first_body) {
  if (vertices.empty() && first_body == 0) {
    *this = other;
    return;
  }
  is_closed = other.is_closed && (is_closed || triangles.empty());
  if (!other.depths.empty()) {
    depths.resize(triangles.size());
    depths.insert(depths.end(), other.depths.begin(), other.depths.end());
  }
  const auto first = static_cast<int>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const Int3& corners : other.triangles) triangles.push_back(corners + Int3{first, first, first});
  for (const int body : other.bodies) bodies.push_back(static_cast<std::uint16_t>(first_body + body));
  if (!depths.empty()) depths.resize(triangles.size());
}

Voxeliser::Voxeliser(Executor& executor, const VoxelGrid& grid, Solid solid)
    : executor_(executor),
      grid_(grid),
      is_inverted_(solid == Solid::Outside),
      collector_(executor),
      vertices_(executor),
      triangles_(executor),
      bodies_(executor),
      vertex_bodies_(executor),
      poses_(executor),
      snapped_(executor),
      tiles_(executor),
      crossings_(executor),
      found_(executor, 1),
      words_(executor) {}

void Voxeliser::set_shape(const Shape& shape) {
  vertices_ = Buffer<Double3>(executor_, shape.vertices);
  snapped_.reserve_uninitialised(vertices_.size());
  is_closed_ = shape.is_closed;
  std::vector<int> order(shape.depths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return shape.depths[i]; });
  const auto in_order = [&]<class T>(const std::vector<T>& values) {
    std::vector<T> sorted(order.size());
    std::ranges::transform(order, sorted.begin(), [&](int i) { return values[i]; });
    return Buffer<T>(executor_, order.empty() ? values : sorted);
  };
  triangles_ = in_order(shape.triangles);
  bodies_ = in_order(shape.bodies);
  vertex_bodies_ = Buffer<int>(executor_);
  depth_ends_.clear();
  for (Index i = 1; i < std::ssize(order); ++i) {
    if (shape.depths[order[i]] != shape.depths[order[i - 1]]) depth_ends_.push_back(i);
  }
  depth_ends_.push_back(triangles_.size());
}

Voxeliser::Bounds Voxeliser::snap_vertices(std::span<const Pose> poses) {
  const bool has_several = poses.size() > 1;
  if (has_several) poses_.assign(poses);
  if (has_several && vertex_bodies_.size() == 0) {
    vertex_bodies_.grow_to(vertices_.size());
    for_each(executor_, triangles_.size(), LabelVertices{triangles_.data(), bodies_.data(), vertex_bodies_.data()});
  }
  placed_ = {vertices_.data(), has_several ? vertex_bodies_.data() : nullptr, poses_.data(), poses[0], snapped_.data()};
  return reduce(executor_, vertices_.size(), placed_);
}

void Voxeliser::voxelise(std::span<const Pose> poses, const SolidMask& mask) {
  voxels_ = {};
  solid_cells_ = crossings_.count = 0;
  const bool has_mesh = has_shape();
  if (!has_mesh && mask.values == nullptr) return;
  const Bounds bounds = has_mesh ? snap_vertices(poses) : Bounds{};
  make_box(bounds, mask);
  if (!has_mesh) flood_fill({{}, {}});
  for (const Index triangles : has_mesh ? depth_ends_ : std::vector<Index>()) {
    find_crossings(triangles);
    seed_flood_fill(triangles, bounds);
    flood_fill(bounds);
    if (depth_ends_.size() > 1)
      solid_cells_ =
          reduce(executor_, words_.count, ApplyNestingParity{voxels_.words, triangles == triangles_.size()}).value;
  }
  if (is_inverted_) solid_cells_ = reduce(executor_, words_.count, InvertSolid{voxels_.words}).value;
  if (mask.values != nullptr)
    solid_cells_ += reduce_cells(executor_, voxels_.cells, AddSolidMask{voxels_, grid_.cells, mask.values}).value;
  if (solid_cells_ > 0) for_each_cell(executor_, voxels_.cells, CutSolidLinks{grid_, voxels_});
}

// The box includes both ends of every cut link.
void Voxeliser::make_box(Bounds bounds, const SolidMask& mask) {
  if (mask.values != nullptr) bounds.merge({mask.low * kSubcells, mask.high * kSubcells});
  for (int axis = 0; axis < 3; ++axis) {
    const int last = grid_.cells[axis] - 1;
    int low = bounds.low[axis] / kSubcells - 1;
    int high = bounds.high[axis] / kSubcells + 2;
    if (is_inverted_ || (grid_.is_periodic[axis] && (low < 0 || high > last))) {
      low = 0;
      high = last;
    }
    voxels_.corner[axis] = clamp(low, 0, last);
    voxels_.cells[axis] = clamp(high, 0, last) - voxels_.corner[axis] + 1;
  }
  voxels_.words = words_.resize(cell_count(voxels_.cells));
  executor_.fill(voxels_.words, 0, words_.count * sizeof(std::uint32_t));
}

void Voxeliser::find_crossings(Index triangles) {
  Int3 margin;
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    margin[axis] = grid_.is_periodic[axis] && voxels_.cells[axis] == grid_.cells[axis] ? 1 : 0;
  collector_.collect(triangles, ListTiles{snapped_.data(), triangles_.data(), voxels_, margin}, tiles_);
  const int threads = executor_.on_gpu() && tiles_.count < 1 << 17 ? SnappedTriangle::kColumns : 1;
  // If the buffer is too small, the first pass only counts the crossings. This is enough for triangles under a cell.
  if (crossings_.buffer.size() == 0) crossings_.resize(std::min<Index>(4 * tiles_.count, 1 << 24));
  for (bool fitted = false; !fitted;) {
    const auto capacity = static_cast<int>(crossings_.buffer.size());
    found_.fill_bytes(0);
    for_each(executor_, tiles_.count * threads,
             FindCrossings{grid_, voxels_, margin, snapped_.data(), triangles_.data(), bodies_.data(), tiles_.data(),
                           crossings_.data(), capacity, found_.data(), placed_, threads});
    const int found = found_.to_host()[0];
    if (found < 0 || found > 1 << 30)
      throw TooLargeError("the mesh crosses over 2^30 links of the lattice. Lower the resolution");
    fitted = found <= capacity;
    crossings_.resize(found);
  }
}

// An open mesh that ends at a wall, or that is cut by the plane of a 2D flow, is taken to be capped there. One
// whose outside is solid is capped at every face, so that its bore is inside it.
void Voxeliser::seed_flood_fill(Index triangles, Bounds bounds) {
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int sign = face % 2 == 0 ? -1 : 1;
    const int layer = sign < 0 ? 0 : grid_.cells[axis] - 1;
    const bool is_open =
        !is_inverted_ && axis < grid_.dimensions && (sign < 0 ? grid_.is_open_low : grid_.is_open_high)[axis];
    if (!(is_closed_ || is_open) || bounds.low[axis] > layer * kSubcells || bounds.high[axis] < layer * kSubcells)
      continue;
    for_each(executor_, triangles, MarkOccluded{voxels_, snapped_.data(), triangles_.data(), axis, layer, sign});
    for_each(executor_, words_.count / voxels_.cells[axis], SeedFloodFill{voxels_, axis, layer});
  }
}

void Voxeliser::flood_fill(Bounds bounds) {
  // A sweep leaves nothing more to do along its own axis.
  for (int axis = 0, finished_axes = 0; finished_axes < grid_.dimensions; axis = (axis + 1) % grid_.dimensions) {
    const Index lines = words_.count / voxels_.cells[axis];
    const auto [added, total] = reduce(executor_, lines, FloodFillLine{voxels_, axis, bounds.low, bounds.high});
    solid_cells_ = words_.count - total;
    finished_axes = added == 0 ? finished_axes + 1 : 1;
    if (total > 0 || is_inverted_ || words_.count < cell_count(grid_.cells)) continue;
    // No seed was found, so the mesh encloses the whole domain. The first cell is then taken to be outside.
    const std::uint32_t first = words_.buffer.to_host(1)[0] | Voxels::kOutside;
    executor_.upload(voxels_.words, &first, sizeof(first));
    finished_axes = 0;
  }
}

}  // namespace dynascope::mesh
