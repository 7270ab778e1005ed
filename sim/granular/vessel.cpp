#include "sim/granular/vessel.h"

#include <algorithm>

#include "sim/core/mesh_cells.h"

namespace dynascope::granular {
namespace {

constexpr double kCellsInBox = 1e6;
// A vessel encloses a cube with this part of its shortest side, and this part of its bounding box.
constexpr double kLeastCube = 0.3;
constexpr double kLeastShare = 0.1;

// The side, in cells, of the largest cube of enclosed ones.
int largest_cube(const fluid::Voxels& voxels, Int3 cells) {
  std::vector<int> sides(cell_count(cells));
  for (Index i = 0; i < std::ssize(sides); ++i) {
    const Int3 p = cell_at(cells, i);
    if (!voxels.solid(p)) continue;
    int least = MeshCells::kMostCells;
    for (int corner = 1; corner < 8; ++corner) {
      const Int3 before = p - Int3{corner % 2, corner / 2 % 2, corner / 4};
      least = std::min(least, contains(cells, before) ? sides[cell_index(cells, before)] : 0);
    }
    sides[i] = least + 1;
  }
  return std::ranges::max(sides);
}

// Of enclosed cells that uncut links join.
std::vector<Int3> largest_space(const fluid::Voxels& voxels, Int3 cells) {
  std::vector<Int3> largest;
  std::vector<bool> is_seen(cell_count(cells));
  for (Index i = 0; i < cell_count(cells); ++i) {
    std::vector<Int3> space;
    const auto enter = [&](Int3 p) {
      if (!voxels.solid(p) || is_seen[cell_index(cells, p)]) return;
      is_seen[cell_index(cells, p)] = true;
      space.push_back(p);
    };
    enter(cell_at(cells, i));
    for (std::size_t next = 0; next < space.size(); ++next) {
      const Int3 p = space[next];
      for (int direction = 1; direction < fluid::kDirections; ++direction) {
        if (!fluid::has(voxels.at(p), direction)) enter(p + fluid::velocity_of(direction));
      }
    }
    if (space.size() > largest.size()) largest = std::move(space);
  }
  return largest;
}

}  // namespace

Box VesselRoom::bounds(double bottom) const {
  Box box{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
  for (Index i = 0; i < std::ssize(is_inside); ++i) {
    const Double3 low = grid.low + cell_at(grid.cells, i).as<double>() * grid.spacing;
    if (is_inside[i] == 0 || low.z + grid.spacing < bottom) continue;
    box = {lower_corner(box.low, low), upper_corner(box.high, low + Double3{1, 1, 1} * grid.spacing)};
  }
  return box;
}

VesselRoom vessel_room(const Mesh& mesh) {
  const Box box = mesh.bounds();
  const Double3 size = box.size();
  const double spacing = std::max(std::cbrt(size.x * size.y * size.z / kCellsInBox),
                                  std::max({size.x, size.y, size.z}) / (MeshCells::kMostCells / 2.0));
  const double shortest = std::min({size.x, size.y, size.z}) / spacing;
  if (!(shortest > 4)) return {};
  const Int3 cells = (size * (1 / spacing)).as<int>() + Int3{3, 3, 3};
  fluid::Shape shape = shape_of(mesh, box.centre(), 1 / spacing);
  // What a shell within the vessel encloses is told apart by its links instead.
  shape.depths.clear();
  const MeshCells enclosed(shape, cells, (cells - Int3{1, 1, 1}).as<double>() * 0.5);
  const std::vector<Int3> space = largest_space(enclosed.voxels(), cells);
  if (static_cast<double>(space.size()) * std::pow(spacing, 3) < kLeastShare * size.x * size.y * size.z ||
      largest_cube(enclosed.voxels(), cells) < kLeastCube * shortest)
    return {};
  VesselRoom room{{box.centre() - cells.as<double>() * (spacing / 2), spacing, cells},
                  std::vector<std::uint8_t>(cell_count(cells))};
  // A cell with a cut link may lie partly beyond the wall.
  for (const Int3& p : space) room.is_inside[cell_index(cells, p)] = enclosed.voxels().at(p) == 0 ? 1 : 0;
  return std::ranges::count(room.is_inside, 1) > 0 ? room : VesselRoom{};
}

}  // namespace dynascope::granular
