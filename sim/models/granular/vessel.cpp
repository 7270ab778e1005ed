#include "sim/models/granular/vessel.h"

#include <algorithm>
#include <functional>

#include "kernels/core/extent.h"
#include "sim/base/mesh_cells.h"

namespace dynascope::granular {
namespace {

constexpr double kCellsInBox = 1e6;
// A vessel must enclose a cube with this fraction of its shortest side, and this fraction of its bounding box.
constexpr double kMinCube = 0.3;
constexpr double kMinVolumeFraction = 0.1;
constexpr double kMinCavity = 0.25;
// A concavity larger than this fraction of the enclosed volume indicates an open container.
constexpr double kMaxHollow = 0.01;

using CellTest = std::function<bool(Int3)>;

// The side, in cells, of the largest cube whose cells all pass the test.
int largest_cube(const CellTest& passes, Int3 cells) {
  std::vector<int> sides(cell_count(cells));
  for (Index i = 0; i < std::ssize(sides); ++i) {
    const Int3 p = cell_at(cells, i);
    if (!passes(p)) continue;
    int min_side = MeshCells::kMaxCells;
    for (int corner = 1; corner < 8; ++corner) {
      const Int3 before = p - Int3{corner % 2, corner / 2 % 2, corner / 4};
      min_side = std::min(min_side, contains(cells, before) ? sides[cell_index(cells, before)] : 0);
    }
    sides[i] = min_side + 1;
  }
  return std::ranges::max(sides);
}

// Counts the outside cells that have solid ones on both sides along two axes or more, as in a bowl or a bore.
Index count_hollow_cells(const mesh::Voxels& voxels, Int3 cells) {
  std::vector<std::uint8_t> axes(cell_count(cells));
  for (int axis = 0; axis < 3; ++axis) {
    Int3 lines = cells;
    lines[axis] = 1;
    for (Index line = 0; line < cell_count(lines); ++line) {
      const auto cell = [&](int k) { return cell_at(lines, line) + unit_step(axis) * k; };
      for (int k = 0, last = -1; k < cells[axis]; ++k) {
        if (!voxels.solid(cell(k))) continue;
        for (int between = last + 1; last >= 0 && between < k; ++between) ++axes[cell_index(cells, cell(between))];
        last = k;
      }
    }
  }
  return std::ranges::count_if(axes, [](int count) { return count >= 2; });
}

// The largest connected component of the cells that pass a test, joined by uncut links.
std::vector<Int3> largest_space(const CellTest& passes, const mesh::Voxels& voxels, Int3 cells) {
  std::vector<Int3> largest;
  std::vector<bool> is_seen(cell_count(cells));
  for (Index i = 0; i < cell_count(cells); ++i) {
    std::vector<Int3> space;
    const auto enter = [&](Int3 p) {
      if (!passes(p) || is_seen[cell_index(cells, p)]) return;
      is_seen[cell_index(cells, p)] = true;
      space.push_back(p);
    };
    enter(cell_at(cells, i));
    std::size_t next = 0;
    while (next < space.size()) {
      const Int3 p = space[next++];
      for (int direction = 1; direction < mesh::kDirections; ++direction) {
        if (!mesh::has_direction(voxels.at(p), direction)) enter(p + mesh::velocity_of(direction));
      }
    }
    if (space.size() > largest.size()) largest = std::move(space);
  }
  return largest;
}

}  // namespace

Box VesselInterior::bounds(double bottom) const {
  Extent box;
  for (Index i = 0; i < std::ssize(is_inside); ++i) {
    const Double3 low = grid.low + cell_at(grid.cells, i).as<double>() * grid.spacing;
    if (is_inside[i] == 0 || low.z + grid.spacing < bottom) continue;
    box.merge({low, low + Double3{1, 1, 1} * grid.spacing});
  }
  return {box.low, box.high};
}

VesselInterior vessel_interior(const Mesh& mesh, bool is_known) {
  const Box box = mesh.bounds();
  const Double3 size = box.size();
  const double spacing = std::max(std::cbrt(size.x * size.y * size.z / kCellsInBox),
                                  std::max({size.x, size.y, size.z}) / (MeshCells::kMaxCells / 2.0));
  const double shortest = std::min({size.x, size.y, size.z}) / spacing;
  if (!(shortest > 4)) return {};
  const Int3 cells = (size * (1 / spacing)).as<int>() + Int3{3, 3, 3};
  mesh::Shape shape = shape_of(mesh, box.centre(), 1 / spacing);
  const Double3 middle = (cells - Int3{1, 1, 1}).as<double>() * 0.5;
  const MeshCells solid(shape, cells, middle);
  shape.depths.clear();
  const MeshCells enclosed(shape, cells, middle);
  const CellTest is_enclosed = [&](Int3 p) { return enclosed.voxels().solid(p); };
  const CellTest is_cavity = [&](Int3 p) { return is_enclosed(p) && !solid.voxels().solid(p); };
  // A slender cavity is a part inside a thin-walled vessel, such as a shaft.
  const bool has_cavity = largest_cube(is_cavity, cells) >= kMinCavity * shortest;
  const std::vector<Int3> space = largest_space(has_cavity ? is_cavity : is_enclosed, enclosed.voxels(), cells);
  const auto count = static_cast<double>(space.size());
  if (!is_known && !has_cavity &&
      (count * std::pow(spacing, 3) < kMinVolumeFraction * size.x * size.y * size.z ||
       largest_cube(is_enclosed, cells) < kMinCube * shortest ||
       static_cast<double>(count_hollow_cells(enclosed.voxels(), cells)) > kMaxHollow * count))
    return {};
  VesselInterior interior{{box.centre() - cells.as<double>() * (spacing / 2), spacing, cells},
                          std::vector<std::uint8_t>(cell_count(cells))};
  // A cell with a cut link may lie partly beyond the wall.
  for (const Int3& p : space) interior.is_inside[cell_index(cells, p)] = enclosed.voxels().at(p) == 0 ? 1 : 0;
  return std::ranges::count(interior.is_inside, 1) > 0 ? interior : VesselInterior{};
}

}  // namespace dynascope::granular
