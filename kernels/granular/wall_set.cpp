#include "kernels/granular/wall_set.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "kernels/core/error.h"

namespace dynascope::granular {
namespace {

using Triangle = std::array<Double3, 3>;

Double3 area_vector(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]) * 0.5; }

void check_room(const std::vector<Facet>& facets, Index more) {
  if (std::ssize(facets) + more > WallSet::kMaxFacets)
    throw InputError("the walls need more than " + std::to_string(WallSet::kMaxFacets) +
                     " facets. Use a coarser mesh, or larger grains");
}

// Halves the longest side until none is too long.
void add_facets(std::vector<Facet>& facets, const Triangle& t, const Facet& owner, int sharp, double longest_side) {
  const auto side = [&](int k) { return length(t[(k + 1) % 3] - t[k]); };
  const int k = std::ranges::max({0, 1, 2}, {}, side);
  if (side(k) > longest_side) {
    const auto bit = [&](int offset) { return sharp >> (k + offset) % 3 & 1; };
    const Double3 middle = (t[k] + t[(k + 1) % 3]) * 0.5;
    add_facets(facets, {t[k], middle, t[(k + 2) % 3]}, owner, bit(0) | bit(2) << 2, longest_side);
    add_facets(facets, {middle, t[(k + 1) % 3], t[(k + 2) % 3]}, owner, bit(0) | bit(1) << 1, longest_side);
    return;
  }
  check_room(facets, 1);
  const Double3 centre = (t[0] + t[1] + t[2]) * (1.0 / 3);
  const double area = length(area_vector(t));
  facets.push_back({centre,
                    {(t[0] - centre).as<float>(), (t[1] - centre).as<float>(), (t[2] - centre).as<float>()},
                    (area_vector(t) * (1 / area)).as<float>(),
                    static_cast<float>(area),
                    owner.frame,
                    sharp,
                    owner.wall});
}

void add_mesh(std::vector<Facet>& facets, const WallMesh& mesh, int wall, double longest_side) {
  const auto corners = [&](const std::array<int, 3>& t) {
    return Triangle{mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]};
  };
  check_room(facets, std::ssize(mesh.triangles));
  std::vector<std::pair<std::pair<int, int>, int>> sides;  // the edge of each, and its number
  for (const auto& t : mesh.triangles) {
    for (int k = 0; k < 3; ++k) sides.emplace_back(std::minmax(t[k], t[(k + 1) % 3]), sides.size());
  }
  std::ranges::sort(sides);
  const auto normal_at = [&](std::size_t i) {
    const Double3 area = area_vector(corners(mesh.triangles[sides[i].second / 3]));
    return area * (1 / length(area));
  };
  std::vector<int> sharp(mesh.triangles.size(), 7);
  for (std::size_t first = 0, past = 0; first < sides.size(); first = past) {
    while (past < sides.size() && sides[past].first == sides[first].first) ++past;
    if (past - first != 2 || !(std::abs(dot(normal_at(first), normal_at(first + 1))) > WallForces::kParallelCosine))
      continue;
    for (const int side : {sides[first].second, sides[first + 1].second}) sharp[side / 3] -= 1 << side % 3;
  }
  for (std::size_t i = 0; i < sharp.size(); ++i)
    add_facets(facets, corners(mesh.triangles[i]), {.frame = mesh.frame, .wall = wall}, sharp[i], longest_side);
}

FacetGrid grid_around(const std::vector<Double3>& vertices, double cutoff, Index first_row) {
  constexpr double kMaxCells = 2e6;
  const Double3 margin{cutoff, cutoff, cutoff};
  Double3 low = vertices[0];
  Double3 size;
  for (const Double3& p : vertices) low = lower_corner(low, p - margin);
  for (const Double3& p : vertices) size = upper_corner(size, p + margin - low);
  double spacing = 1.5 * cutoff;
  while ((size.x / spacing + 1) * (size.y / spacing + 1) * (size.z / spacing + 1) > kMaxCells) spacing *= 1.25;
  return {low, spacing, (size * (1 / spacing)).as<int>() + Int3{1, 1, 1}, first_row};
}

// Appends a (row, facet) entry for each cell that is near this facet.
void add_to_grid(std::vector<std::pair<Index, int>>& entries, const FacetGrid& grid, const Facet& facet, int number,
                 double cutoff) {
  const auto cell_of = [&](Float3 corner, double margin) {
    const Double3 p = facet.centre + corner.as<double>() + Double3{margin, margin, margin} - grid.low;
    return upper_corner(lower_corner((p * (1 / grid.spacing)).as<int>(), grid.cells - Int3{1, 1, 1}), Int3{});
  };
  const auto& [a, b, c] = facet.corners;
  const Int3 low = cell_of(lower_corner(a, lower_corner(b, c)), -cutoff);
  const Int3 size = cell_of(upper_corner(a, upper_corner(b, c)), cutoff) - low + Int3{1, 1, 1};
  for (Index i = 0; i < cell_count(size); ++i) {
    const Int3 cell = low + cell_at(size, i);
    const Double3 middle = grid.low + (cell.as<double>() + Double3{0.5, 0.5, 0.5}) * grid.spacing;
    if (length(Walls::nearest(facet, (facet.centre - middle).as<float>())) < cutoff + 0.87 * grid.spacing)
      entries.emplace_back(grid.first_row + cell_index(grid.cells, cell), number);
  }
}

}  // namespace

WallSet::WallSet(Executor& executor, const std::vector<WallMesh>& meshes, double longest_side, double cutoff)
    : facets_(executor), ends_(executor), lists_(executor), grids_(executor), states_(executor) {
  std::vector<Facet> facets;
  std::vector<std::vector<Double3>> vertices;
  for (int wall = 0; wall < std::ssize(meshes); ++wall) {
    const WallMesh& mesh = meshes[wall];
    add_mesh(facets, mesh, wall, longest_side);
    first_facets_.push_back(static_cast<int>(facets.size()));
    frames_.push_back(mesh.frame);
    vertices.resize(std::max<std::size_t>(vertices.size(), mesh.frame + 1));
    std::ranges::copy(mesh.vertices, std::back_inserter(vertices[mesh.frame]));
  }
  std::vector<FacetGrid> grids;
  Index rows = 0;
  for (const std::vector<Double3>& own : vertices) {
    grids.push_back(own.empty() ? FacetGrid{{}, 1} : grid_around(own, cutoff, rows));
    rows += cell_count(grids.back().cells);
  }
  std::vector<std::pair<Index, int>> entries;
  for (int i = 0; i < std::ssize(facets); ++i) add_to_grid(entries, grids[facets[i].frame], facets[i], i, cutoff);
  std::ranges::sort(entries);
  std::vector<Index> ends(rows);
  std::vector<int> lists;
  for (const auto& [row, facet] : entries) {
    ++ends[row];
    lists.push_back(facet);
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  facets_.assign(facets);
  ends_.assign(ends);
  lists_.assign(lists);
  grids_.assign(grids);
  place(std::vector<FrameState>(grids.size()));
}

void WallSet::place(const std::vector<FrameState>& states, const WallPath& path) {
  std::vector<FrameState> all = states;
  all.insert(all.end(), path.states.begin(), path.states.end());
  states_.assign(all);
  moves_ = !path.states.empty();
}

Walls WallSet::view(Index step) const {
  return {facets_.data(),
          {ends_.data(), lists_.data()},
          frame_count(),
          grids_.data(),
          states_.data() + (moves_ ? step * frame_count() : 0)};
}

}  // namespace dynascope::granular
