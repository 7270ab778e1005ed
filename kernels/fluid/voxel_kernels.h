// From triangles to cut edges and solid cells.
//
// An edge is cut where it meets a triangle, by exact integer tests that include the triangle's rim. So nothing leaks
// between neighbouring triangles, and neither their winding nor holes in the mesh matter. Solid cells are those that
// the air cannot reach.
#pragma once

#include "kernels/fluid/cuts.h"

namespace dynascope::fluid {

// Vertices are snapped to odd multiples of 1 / kSubcells, and cell centres lie at multiples of kSubcells: a face
// parallel to the grid never passes through a centre. With at most 4096 cells a side, determinants fit 64 bits.
constexpr int kSubcells = 256;

using Long3 = Vec3<std::int64_t>;

// One word for each cell of the box round the body: a bit for each cut edge, and whether the air reaches the cell.
struct Voxels {
  static constexpr std::uint32_t kReached = 1U << static_cast<unsigned>(kEdges);
  std::uint32_t* words = nullptr;
  Int3 corner;
  Int3 cells;

  [[nodiscard]] HOST_DEVICE std::uint32_t at(Int3 p) const {
    return contains(cells, p - corner) ? words[cell_index(cells, p - corner)] : kReached;
  }
  [[nodiscard]] HOST_DEVICE bool solid(Int3 p) const { return (at(p) & kReached) == 0; }
  static HOST_DEVICE std::uint32_t edge_bit(int edge) { return 1U << static_cast<unsigned>(edge); }

  [[nodiscard]] HOST_DEVICE bool touches_body(Int3 p) const {
    if (!contains(cells, p - corner)) return false;
    bool touches = at(p) != kReached;
    UNROLL
    for (int edge = 0; edge < kEdges; ++edge) touches = touches || (at(p - edge_vector(edge)) & edge_bit(edge)) != 0;
    return touches;
  }
};

// A triangle, and the columns of cells that may touch it: they run along the axis nearest to its normal, in tiles.
struct SnappedTriangle {
  static constexpr int kTile = 4;
  Long3 a, b, c, normal;
  Int3 low, high;
  int axis = 0;

  HOST_DEVICE SnappedTriangle(const Int3* corners, const Voxels& voxels)
      : a(corners[0].as<std::int64_t>()),
        b(corners[1].as<std::int64_t>()),
        c(corners[2].as<std::int64_t>()),
        normal(cross(b - a, c - a)) {
    const Int3 least = lower_corner(corners[0], lower_corner(corners[1], corners[2]));
    const Int3 most = upper_corner(corners[0], upper_corner(corners[1], corners[2]));
    for (int k = 0; k < 3; ++k) {
      low[k] = greater(least[k] >> 8, voxels.corner[k]);
      high[k] = lesser((most[k] >> 8) + 1, voxels.corner[k] + voxels.cells[k] - 1);
      if (greater(normal[k], -normal[k]) > greater(normal[axis], -normal[axis])) axis = k;
    }
    static_assert(kSubcells == 1 << 8);
  }

  [[nodiscard]] HOST_DEVICE int tiles_along(int k) const {
    return high[k] < low[k] ? 0 : (high[k] - low[k]) / kTile + 1;
  }
  [[nodiscard]] HOST_DEVICE int tiles() const {
    return normal[axis] == 0 ? 0 : tiles_along((axis + 1) % 3) * tiles_along((axis + 2) % 3);
  }

  [[nodiscard]] HOST_DEVICE std::uint32_t edges_cut(Int3 cell) const {
    const Long3 p = cell.as<std::int64_t>() * kSubcells;
    const std::int64_t near = dot(normal, p - a);
    const Long3 rims[3] = {cross(a - p, b - p), cross(b - p, c - p), cross(c - p, a - p)};
    std::uint32_t bits = 0;
    UNROLL
    for (int edge = 0; edge < kEdges; ++edge) {
      const Long3 e = edge_vector(edge).as<std::int64_t>();
      const std::int64_t far = near + dot(normal, e) * kSubcells;
      if (near == far || lesser(near, far) > 0 || greater(near, far) < 0) continue;
      const Long3 side{dot(e, rims[0]), dot(e, rims[1]), dot(e, rims[2])};
      if (lesser(side.x, lesser(side.y, side.z)) >= 0 || greater(side.x, greater(side.y, side.z)) <= 0) {
        bits |= Voxels::edge_bit(edge);
      }
    }
    return bits;
  }
};

// One item is one tile of one triangle.
struct MarkCutEdges {
  Voxels voxels;
  const Int3* corners;
  const Index* first_tile;  // of each triangle
  int triangles;

  HOST_DEVICE void mark_column(const SnappedTriangle& t, Int3 p) const {
    p[t.axis] = 0;
    const auto crossing =
        static_cast<int>(dot(t.normal, t.a - p.as<std::int64_t>() * kSubcells) / (t.normal[t.axis] * kSubcells));
    // An edge that meets the plane starts within two cells of it along this axis; one more covers the rounding.
    for (int k = greater(crossing - 3, t.low[t.axis]); k <= lesser(crossing + 3, t.high[t.axis]); ++k) {
      p[t.axis] = k;
      const std::uint32_t bits = t.edges_cut(p);
      if (bits != 0) atomic_or(voxels.words[cell_index(voxels.cells, p - voxels.corner)], bits);
    }
  }

  HOST_DEVICE void operator()(Index item) const {
    int triangle = 0;
    for (int past = triangles; past - triangle > 1;) {
      const int middle = (triangle + past) / 2;
      (first_tile[middle] <= item ? triangle : past) = middle;
    }
    const SnappedTriangle t(corners + Index{3} * triangle, voxels);
    const int u = (t.axis + 1) % 3;
    const int v = (t.axis + 2) % 3;
    const auto tile = static_cast<int>(item - first_tile[triangle]);
    constexpr int kTile = SnappedTriangle::kTile;
    for (int k = 0; k < kTile * kTile; ++k) {
      Int3 p;
      p[u] = t.low[u] + tile % t.tiles_along(u) * kTile + k % kTile;
      p[v] = t.low[v] + tile / t.tiles_along(u) * kTile + k / kTile;
      if (p[u] <= t.high[u] && p[v] <= t.high[v]) mark_column(t, p);
    }
  }
};

// Carries the air along one axis, both ways, through uncut edges. Cells outside the body's bounds are air.
struct SpreadAir {
  struct Result {
    Index changed = 0;
    HOST_DEVICE void merge(const Result& other) { changed += other.changed; }
  };
  Voxels voxels;
  int axis;
  Int3 body_low;  // in subcells
  Int3 body_high;

  HOST_DEVICE void operator()(Int3 p, Index /*line*/, Result& result) const {
    const int size = voxels.cells[axis];
    for (int way = 1; way >= -1; way -= 2) {
      std::uint32_t previous = 0;
      for (int k = 0; k < size; ++k) {
        p[axis] = way > 0 ? k : size - 1 - k;
        std::uint32_t& word = voxels.words[cell_index(voxels.cells, p)];
        const Int3 centre = (p + voxels.corner) * kSubcells;
        const bool outside = !contains(body_high - body_low, centre - body_low);
        const bool open =
            (previous & Voxels::kReached) != 0 && ((way > 0 ? previous : word) & Voxels::edge_bit(axis)) == 0;
        if ((word & Voxels::kReached) == 0 && (outside || open)) {
          word |= Voxels::kReached;
          ++result.changed;
        }
        previous = word;
      }
    }
  }
};

struct AddDrawing {
  using Result = SpreadAir::Result;
  Voxels voxels;
  Int3 cells;
  const float* drawn;

  HOST_DEVICE void operator()(Int3 p, Index i, Result& result) const {
    if (drawn[cell_index(cells, p + voxels.corner)] == 0 || (voxels.words[i] & Voxels::kReached) == 0) return;
    voxels.words[i] &= ~Voxels::kReached;
    ++result.changed;
  }
};

// One item is one row of cells and one edge direction. A first pass counts its cuts; a second, given where each
// item's cuts start, writes them. The order keeps neighbouring cuts on neighbouring slots.
struct ListCuts {
  Voxels voxels;
  Faces faces;
  Int3 cells;
  int* counts_or_starts;
  Cut* cuts;  // null in the first pass

  [[nodiscard]] HOST_DEVICE std::uint8_t ends(Int3 p, int edge) const {
    const Int3 beyond = p + edge_vector(edge);
    const Int3 q = wrapped(beyond, cells);
    Boundary first = faces.crossed(cells, beyond);
    Boundary second = faces.crossed(cells, q - edge_vector(edge));
    if (voxels.solid(p) && voxels.solid(q) && first == Boundary::Periodic) return 0;
    if (first == Boundary::Periodic &&
        (voxels.solid(p) || voxels.solid(q) || (voxels.at(p) & Voxels::edge_bit(edge)) != 0)) {
      first = second = Boundary::Body;
    }
    if (voxels.solid(p)) first = Boundary::Solid;
    if (voxels.solid(q)) second = Boundary::Solid;
    return static_cast<std::uint8_t>(static_cast<unsigned>(first) | static_cast<unsigned>(second) << 4U);
  }

  HOST_DEVICE void operator()(Index item) const {
    const int rows = cells.y * cells.z;
    const auto edge = static_cast<int>(item / rows);
    const auto row = static_cast<int>(item % rows);
    Int3 p{0, row % cells.y, row / cells.y};
    const bool leaves = !contains(cells, p + edge_vector(edge));
    const bool near_body = contains(voxels.cells, {0, p.y - voxels.corner.y, p.z - voxels.corner.z});
    int count = 0;
    for (p.x = leaves || near_body ? 0 : cells.x - 1; p.x < cells.x; ++p.x) {
      const std::uint8_t met = ends(p, edge);
      if (met == 0) continue;
      if (cuts != nullptr) {
        cuts[counts_or_starts[item] + count] = {static_cast<std::uint16_t>(p.x), static_cast<std::uint16_t>(p.y),
                                                static_cast<std::uint16_t>(p.z), static_cast<std::uint8_t>(edge), met};
      }
      ++count;
    }
    if (cuts == nullptr) counts_or_starts[item] = count;
  }
};

}  // namespace dynascope::fluid
