// The voxeliser's kernels: from triangles to cut links and solid cells.
//
// A link is cut where it meets a triangle, by exact integer tests that include the triangle's boundary. So nothing
// leaks between neighbouring triangles, and neither their winding nor holes in the mesh matter. Solid cells are those
// that a flood fill from outside cannot reach. Nested shells are filled once for each depth, and the parity decides.
#pragma once

#include <climits>

#include "kernels/core/atomic.h"
#include "kernels/core/collect.h"
#include "kernels/core/statistics.h"
#include "kernels/mesh/directions.h"
#include "kernels/mesh/rigid_motion.h"

namespace dynascope::mesh {

// Vertices are snapped to odd multiples of 1 / kSubcells, and cell centres lie at multiples of kSubcells: a face
// parallel to the grid passes through no centre, unless it is level with the body's own. With at most 4096 cells
// across a triangle, and 16,384 across the grid, determinants fit 64 bits.
constexpr int kSubcells = 256;

using Long3 = Vec3<std::int64_t>;

// One word for each cell of the body's bounding box: a bit for each direction that is cut, and the flags below.
struct Voxels {
  static constexpr std::uint32_t kOutside = 1;  // reached by the flood fill
  static constexpr std::uint32_t kMasked = 1U << static_cast<unsigned>(kDirections);
  static constexpr std::uint32_t kOnSurface = kMasked << 3U;  // the centre lies on a triangle; it counts as solid
  // These two are clear once voxelising is done.
  static constexpr std::uint32_t kOccluded = kMasked << 1U;
  static constexpr std::uint32_t kInCavity = kMasked << 2U;  // enclosed by an odd number of the deeper shells
  std::uint32_t* words = nullptr;
  Int3 corner;
  Int3 cells;

  [[nodiscard]] HOST_DEVICE bool in_box(Int3 p) const { return contains(cells, p - corner); }
  [[nodiscard]] HOST_DEVICE std::uint32_t& word(Int3 p) const { return words[cell_index(cells, p - corner)]; }
  [[nodiscard]] HOST_DEVICE std::uint32_t at(Int3 p) const { return in_box(p) ? word(p) : kOutside; }
  [[nodiscard]] HOST_DEVICE bool solid(Int3 p) const { return (at(p) & kOutside) == 0; }
  [[nodiscard]] HOST_DEVICE bool encloses(Int3 p) const { return (at(p) & (kOutside | kOnSurface)) == 0; }
  [[nodiscard]] HOST_DEVICE bool touches_body(Int3 p) const { return at(p) != kOutside; }
};

// The cells to classify. The centre of cell (i, j, k) is the point (i, j, k).
struct VoxelGrid {
  Int3 cells;
  int dimensions = 3;
  Vec3<bool> is_periodic;
  // At an open face, the inside of a mesh that ends there connects to the outside. At any other it is capped.
  Vec3<bool> is_open_low;
  Vec3<bool> is_open_high;

  // Whether `p` is outside the grid along an axis that is not periodic.
  [[nodiscard]] HOST_DEVICE bool is_beyond_boundary(Int3 p) const {
    bool is_beyond = false;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) is_beyond |= !is_periodic[axis] && (p[axis] < 0 || p[axis] >= cells[axis]);
    return is_beyond;
  }
};

// Gives each vertex the body of its triangles.
struct LabelVertices {
  const Int3* triangles;
  const std::uint16_t* bodies;
  int* vertex_bodies;

  HOST_DEVICE void operator()(Index i) const {
    const int body = bodies[i];
    UNROLL
    for (int corner = 0; corner < 3; ++corner) atomic_write(vertex_bodies[triangles[i][corner]], body);
  }
};

struct SnapVertices {
  struct Result {
    Int3 low{INT_MAX, INT_MAX, INT_MAX};
    Int3 high{INT_MIN, INT_MIN, INT_MIN};
    HOST_DEVICE void merge(const Result& other) {
      low = lower_corner(low, other.low);
      high = upper_corner(high, other.high);
    }
  };
  const Double3* vertices;
  const int* bodies;  // of each vertex, or null if all have `common`
  const Pose* poses;  // of each body
  Pose common;
  Int3* snapped;

  // Ties, and values within rounding error of one, are snapped away from the centre. So a symmetric body stays
  // symmetric, even with its edges on the cells' corners. For that, a vertex level with the centre may be even.
  static HOST_DEVICE int snap(double centre, double arm) {
    constexpr double kTie = 0x1p-10;
    const double position = (centre + arm) * kSubcells;
    if (fabs(arm) * kSubcells < kTie) return static_cast<int>(floor(position + 0.5));
    return 2 * static_cast<int>(floor((position + (arm < 0 ? -kTie : kTie)) / 2)) + 1;
  }

  [[nodiscard]] HOST_DEVICE Double3 normal_of(Int3 triangle) const {
    const Double3 a = vertices[triangle.x];
    const Pose pose = bodies != nullptr ? poses[bodies[triangle.x]] : common;
    return pose.rotation * cross(vertices[triangle.y] - a, vertices[triangle.z] - a);
  }

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Pose pose = bodies != nullptr ? poses[bodies[i]] : common;
    const Double3 arm = pose.rotation * (vertices[i] - pose.pivot);
    const Double3 centre = pose.centre();
    snapped[i] = {snap(centre.x, arm.x), snap(centre.y, arm.y), snap(centre.z, arm.z)};
    result.merge({snapped[i], snapped[i]});
  }
};

// A triangle, and the columns of cells that may touch it: they run along the axis nearest to its normal, in tiles.
struct SnappedTriangle {
  static constexpr int kTile = 4;
  static constexpr int kColumns = kTile * kTile;
  Long3 a, b, c, normal;
  Int3 low, high;
  int axis = 0;

  // `margin` is 1 along the axes where links also come in from beyond the box, across a periodic face.
  HOST_DEVICE SnappedTriangle(const Int3* vertices, Int3 corners, const Voxels& voxels, Int3 margin = {})
      : a(vertices[corners.x].as<std::int64_t>()),
        b(vertices[corners.y].as<std::int64_t>()),
        c(vertices[corners.z].as<std::int64_t>()),
        normal(cross(b - a, c - a)) {
    const Int3 box_low = lower_corner(a, lower_corner(b, c)).as<int>();
    const Int3 box_high = upper_corner(a, upper_corner(b, c)).as<int>();
    for (int k = 0; k < 3; ++k) {
      low[k] = max((box_low[k] - 1) >> 8, voxels.corner[k] - margin[k]);
      // No edge runs towards -x.
      high[k] = min((box_high[k] >> 8) + (k == 0 ? 0 : 1), voxels.corner[k] + voxels.cells[k] - 1 + margin[k]);
      if (max(normal[k], -normal[k]) > max(normal[axis], -normal[axis])) axis = k;
    }
    static_assert(kSubcells == 1 << 8);
  }

  [[nodiscard]] HOST_DEVICE int tiles_along(int k) const {
    return high[k] < low[k] ? 0 : (high[k] - low[k]) / kTile + 1;
  }
  [[nodiscard]] HOST_DEVICE int tiles() const {
    return normal[axis] == 0 || high[axis] < low[axis] ? 0 : tiles_along((axis + 1) % 3) * tiles_along((axis + 2) % 3);
  }

  // Calls hit(edge, how far along it) for each edge from this cell that meets the triangle.
  template <class Hit>
  HOST_DEVICE void cut_edges(Int3 cell, int edges, Hit hit) const {
    const Long3 p = cell.as<std::int64_t>() * kSubcells;
    const std::int64_t near = dot(normal, p - a);
    const Long3 edge_normals[3] = {cross(a - p, b - p), cross(b - p, c - p), cross(c - p, a - p)};
    UNROLL
    for (int edge = 0; edge < kEdges; ++edge) {
      const Long3 e = velocity_of(forward(edge)).as<std::int64_t>();
      const std::int64_t far = near + dot(normal, e) * kSubcells;
      if (edge >= edges || near == far || min(near, far) > 0 || max(near, far) < 0) continue;
      const Long3 side{dot(e, edge_normals[0]), dot(e, edge_normals[1]), dot(e, edge_normals[2])};
      if (min(side.x, min(side.y, side.z)) >= 0 || max(side.x, max(side.y, side.z)) <= 0)
        hit(edge, static_cast<float>(static_cast<double>(near) / static_cast<double>(near - far)));
    }
  }
};

struct TriangleTile {
  int triangle;
  int tile;
};

struct ListTiles {
  using Item = TriangleTile;
  const Int3* vertices;
  const Int3* triangles;
  Voxels voxels;
  Int3 margin;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const int tiles = SnappedTriangle(vertices, triangles[i], voxels, margin).tiles();
    for (int tile = 0; tile < tiles; ++tile) emit(Item{static_cast<int>(i), tile});
  }
};

// A direction without its sign: its largest axis, and the two other components over that one. Zero bits mean none.
struct PackedNormal {
  static constexpr int kOne = (1 << 14) - 1;
  std::uint32_t bits = 0;

  static HOST_DEVICE PackedNormal of(Double3 normal) {
    int axis = fabs(normal.y) > fabs(normal.x) ? 1 : 0;
    if (fabs(normal.z) > fabs(normal[axis])) axis = 2;
    if (normal[axis] == 0) return {};
    const auto ratio = [&](int k) {
      return static_cast<std::uint32_t>(normal[(axis + k) % 3] / normal[axis] * kOne + (kOne + 0.5));
    };
    return {static_cast<std::uint32_t>(axis + 1) << 30U | ratio(1) << 15U | ratio(2)};
  }

  // Its length is from 1 to the root of 3.
  [[nodiscard]] HOST_DEVICE Float3 value() const {
    const auto ratio = [&](unsigned shift) {
      return static_cast<float>(static_cast<int>(bits >> shift & 0x7FFFU) - kOne) * (1.0F / kOne);
    };
    switch (bits >> 30U) {
      case 1: return {1, ratio(15), ratio(0)};
      case 2: return {ratio(0), 1, ratio(15)};
      case 3: return {ratio(15), ratio(0), 1};
      default: return {};
    }
  }
};

// Where an edge from a cell meets a triangle.
struct Crossing {
  std::uint16_t x, y, z;
  std::uint8_t edge;
  std::uint16_t body;
  float fraction;
  PackedNormal normal;
};

struct FindCrossings {
  VoxelGrid grid;
  Voxels voxels;
  Int3 margin;
  const Int3* vertices;
  const Int3* triangles;
  const std::uint16_t* bodies;
  const TriangleTile* tiles;
  Crossing* crossings;  // in any order
  int capacity;
  int* found;  // the number of crossings, which may exceed the capacity
  // Snapping tilts small triangles, so normals come from the vertices as they were.
  SnapVertices placed;
  // A few tiles would leave a GPU waiting for each thread's columns in turn. It is 1, or a tile's columns.
  int threads_per_tile;

  HOST_DEVICE void record(Int3 p, int edge, int body, float fraction, PackedNormal normal) const {
    const Int3 beyond = p + velocity_of(forward(edge));
    if (grid.is_beyond_boundary(beyond)) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (max(p[axis], beyond[axis]) < 0 || min(p[axis], beyond[axis]) >= grid.cells[axis]) return;
    }
    p = wrapped(p, grid.cells);
    atomic_or(voxels.word(p), direction_bit(forward(edge)) | (fraction == 0 ? Voxels::kOnSurface : 0));
    atomic_or(voxels.word(wrapped(beyond, grid.cells)),
              direction_bit(backward(edge)) | (fraction == 1 ? Voxels::kOnSurface : 0));
    const Vec3<std::uint16_t> at = p.as<std::uint16_t>();
    const int slot = atomic_add(*found, 1);
    if (slot >= 0 && slot < capacity)
      crossings[slot] = {at.x,     at.y,  at.z, static_cast<std::uint8_t>(edge), static_cast<std::uint16_t>(body),
                         fraction, normal};
  }

  HOST_DEVICE void search_column(const SnappedTriangle& t, int body, PackedNormal normal, Int3 p) const {
    p[t.axis] = 0;
    const auto crossing =
        static_cast<int>(dot(t.normal, t.a - p.as<std::int64_t>() * kSubcells) / (t.normal[t.axis] * kSubcells));
    // An edge that meets the plane starts within two cells of it along this axis; one more covers the rounding.
    for (int k = max(crossing - 3, t.low[t.axis]); k <= min(crossing + 3, t.high[t.axis]); ++k) {
      p[t.axis] = k;
      t.cut_edges(p, edges_in(grid.dimensions),
                  [&](int edge, float fraction) { record(p, edge, body, fraction, normal); });
    }
  }

  HOST_DEVICE void operator()(Index i) const {
    const TriangleTile item = tiles[threads_per_tile == 1 ? i : i / SnappedTriangle::kColumns];
    const SnappedTriangle t(vertices, triangles[item.triangle], voxels, margin);
    const PackedNormal normal = PackedNormal::of(placed.normal_of(triangles[item.triangle]));
    const int u = (t.axis + 1) % 3;
    const int v = (t.axis + 2) % 3;
    constexpr int kTile = SnappedTriangle::kTile;
    const int first_u = t.low[u] + item.tile % t.tiles_along(u) * kTile;
    const int first_v = t.low[v] + item.tile / t.tiles_along(u) * kTile;
    const int first = threads_per_tile == 1 ? 0 : static_cast<int>(i % SnappedTriangle::kColumns);
    const int side = threads_per_tile == 1 ? kTile : 1;
    const int from_u = first_u + first % kTile;
    const int from_v = first_v + first / kTile;
    for (int along_v = from_v; along_v <= min(from_v + side - 1, t.high[v]); ++along_v) {
      for (int along_u = from_u; along_u <= min(from_u + side - 1, t.high[u]); ++along_u)
        search_column(t, bodies[item.triangle], normal, unit_step(u) * along_u + unit_step(v) * along_v);
    }
  }
};

// Keeps the crossings that start within two cells of a box, also across a periodic face.
struct ListCrossingsNear {
  using Item = Crossing;
  const Crossing* crossings;
  Int3 grid_cells;
  Voxels box;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const Crossing crossing = crossings[i];
    const Int3 offset = Int3{crossing.x, crossing.y, crossing.z} - box.corner + grid_cells;
    bool is_near = true;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) is_near &= (offset[axis] + 2) % grid_cells[axis] < box.cells[axis] + 4;
    if (is_near) emit(crossing);
  }
};

// Marks the cells of one face of the box whose outward ray meets a triangle.
struct MarkOccluded {
  Voxels voxels;
  const Int3* vertices;
  const Int3* triangles;
  int axis;
  int layer;
  int sign;

  HOST_DEVICE void operator()(Index i) const {
    const SnappedTriangle t(vertices, triangles[i], voxels);
    const std::int64_t level = std::int64_t{layer} * kSubcells;
    const std::int64_t furthest =
        max((t.a[axis] - level) * sign, max((t.b[axis] - level) * sign, (t.c[axis] - level) * sign));
    if (t.normal[axis] == 0 || furthest < 0) return;
    const int facing = t.normal[axis] > 0 ? 1 : -1;
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    for (int along_v = t.low[v]; along_v <= t.high[v]; ++along_v) {
      for (int along_u = t.low[u]; along_u <= t.high[u]; ++along_u) {
        const Int3 cell = unit_step(axis) * layer + unit_step(u) * along_u + unit_step(v) * along_v;
        const Long3 p = cell.as<std::int64_t>() * kSubcells;
        const Long3 side =
            Long3{cross(t.a - p, t.b - p)[axis], cross(t.b - p, t.c - p)[axis], cross(t.c - p, t.a - p)[axis]} * facing;
        if (min(side.x, min(side.y, side.z)) >= 0 && dot(t.normal, t.a - p) * facing * sign >= 0)
          atomic_or(voxels.word(cell), Voxels::kOccluded);
      }
    }
  }
};

// Seeds the flood fill at a face's cells that are not occluded, such as those in the bore of a pipe that ends there.
struct SeedFloodFill {
  Voxels voxels;
  int axis;
  int layer;

  HOST_DEVICE void operator()(Index i) const {
    Int3 face = voxels.cells;
    face[axis] = 1;
    Int3 p = cell_at(face, i) + voxels.corner;
    p[axis] = layer;
    std::uint32_t& word = voxels.word(p);
    word = (word & (Voxels::kOccluded | Voxels::kOnSurface)) != 0 ? word & ~Voxels::kOccluded : word | Voxels::kOutside;
  }
};

// Combines the flood fill round the shells of one depth with the result for all deeper ones.
struct ApplyNestingParity {
  using Result = Count;
  std::uint32_t* words;
  bool is_outermost;

  HOST_DEVICE void operator()(Index i, Result& solid) const {
    const bool is_odd = (words[i] & Voxels::kOnSurface) != 0 ||
                        ((words[i] & Voxels::kOutside) == 0) != ((words[i] & Voxels::kInCavity) != 0);
    const std::uint32_t flag = is_outermost ? (is_odd ? 0 : Voxels::kOutside) : (is_odd ? Voxels::kInCavity : 0);
    words[i] = (words[i] & ~(Voxels::kOutside | Voxels::kInCavity)) | flag;
    solid.value += is_odd ? 1 : 0;
  }
};

// Sweeps one line of cells forwards and backwards through uncut links. Cells beyond the body's bounds are seeds.
struct FloodFillLine {
  struct Result {
    Index added = 0;
    Index total = 0;
    HOST_DEVICE void merge(const Result& other) {
      added += other.added;
      total += other.total;
    }
  };
  static constexpr int kBatch = 16;
  Voxels voxels;
  int axis;
  Int3 body_low;  // in subcells
  Int3 body_high;

  HOST_DEVICE void operator()(Index line, Result& outside) const {
    Int3 lines = voxels.cells;
    lines[axis] = 1;
    const Int3 start = cell_at(lines, line);
    const int size = voxels.cells[axis];
    const Index stride = cell_index(voxels.cells, unit_step(axis));
    std::uint32_t* words = voxels.words + cell_index(voxels.cells, start);
    // The cells of the line that lie within the body's bounds.
    Int3 level = (start + voxels.corner) * kSubcells - body_low;
    const int offset = level[axis];
    level[axis] = 0;
    const int within = contains(body_high - body_low, level) ? body_high[axis] - body_low[axis] : 0;
    // Both passes count up: with a step of either sign, nvcc 13.0 gave code that missed the way back.
    for (int pass = 0; pass < 2; ++pass) {
      const int onward = direction_along(axis, pass == 0 ? 1 : -1);
      bool is_connected = false;
      const auto place_of = [&](int done) { return pass == 0 ? done : size - 1 - done; };
      for (int first = 0; first < size; first += kBatch) {
        // Loaded together, since a GPU would wait for each in turn.
        std::uint32_t batch[kBatch];
        UNROLL
        for (int j = 0; j < kBatch; ++j) batch[j] = words[place_of(min(first + j, size - 1)) * stride];
        UNROLL
        for (int j = 0; j < kBatch; ++j) {
          if (first + j >= size) break;
          const int k = place_of(first + j);
          std::uint32_t word = batch[j];
          const int along = offset + k * kSubcells;
          if ((word & (Voxels::kOutside | Voxels::kOnSurface)) == 0 && (is_connected || along < 0 || along >= within)) {
            words[k * stride] = word |= Voxels::kOutside;
            ++outside.added;
          }
          outside.total += pass & word & Voxels::kOutside;
          is_connected = (word & Voxels::kOutside) != 0 && !has_direction(word, onward);
        }
      }
    }
  }
};

// Exchanges inside and outside. Cells on the surface stay solid.
struct InvertSolid {
  using Result = Count;
  std::uint32_t* words;

  HOST_DEVICE void operator()(Index i, Result& solid) const {
    if ((words[i] & Voxels::kOnSurface) == 0) words[i] ^= Voxels::kOutside;
    solid.value += (words[i] & Voxels::kOutside) == 0 ? 1 : 0;
  }
};

// Writes the union of three sets of voxels into a box of `all`, and counts the solid cells that this adds.
struct UniteVoxels {
  using Result = Count;
  Voxels a, b, c;
  Voxels all;
  Int3 corner;

  HOST_DEVICE void operator()(Int3 local, Index /*i*/, Result& added) const {
    const Int3 p = local + corner;
    const std::uint32_t outside = a.at(p) & b.at(p) & c.at(p) & Voxels::kOutside;
    added.value += static_cast<Index>(all.word(p) & Voxels::kOutside) - static_cast<Index>(outside);
    all.word(p) = ((a.at(p) | b.at(p) | c.at(p)) & ~Voxels::kOutside) | outside;
  }
};

struct AddSolidMask {
  using Result = Count;
  Voxels voxels;
  Int3 cells;
  const float* mask;

  HOST_DEVICE void operator()(Int3 p, Index i, Result& added) const {
    if (mask[cell_index(cells, p + voxels.corner)] == 0 || (voxels.words[i] & Voxels::kOutside) == 0) return;
    voxels.words[i] = (voxels.words[i] & ~Voxels::kOutside) | Voxels::kMasked;
    ++added.value;
  }
};

// Cuts every link from a solid cell to an outside one, and the diagonal links that pass between two masked cells that
// share an edge.
struct CutSolidLinks {
  VoxelGrid grid;
  Voxels voxels;

  [[nodiscard]] HOST_DEVICE std::uint32_t word_at(Int3 p) const {
    if (!contains(grid.cells, p)) {
      if (grid.is_beyond_boundary(p)) return 0;
      p = wrapped(p, grid.cells);
    }
    return voxels.in_box(p) ? atomic_read(voxels.word(p)) : Voxels::kOutside;
  }
  HOST_DEVICE void cut(Int3 p, int direction) const {
    atomic_or(voxels.word(wrapped(p, grid.cells)), direction_bit(direction));
  }

  HOST_DEVICE void operator()(Int3 local, Index i) const {
    const std::uint32_t own = atomic_read(voxels.words[i]);
    if ((own & Voxels::kOutside) != 0) return;
    const Int3 p = local + voxels.corner;
    for (int d = 1; d < directions_in(grid.dimensions); ++d) {
      const Int3 c = velocity_of(d);
      const std::uint32_t other = word_at(p + c);
      if ((other & Voxels::kOutside) != 0) {
        cut(p, d);
        cut(p + c, opposite(d));
      } else if (d % 2 == 1 && dot(c, c) == 2 && (own & other & Voxels::kMasked) != 0) {
        const Int3 one = c.x != 0 ? Int3{c.x, 0, 0} : Int3{0, c.y, 0};
        if ((word_at(p + one) & word_at(p + c - one) & Voxels::kOutside) == 0) continue;
        cut(p + one, direction_of(c - one * 2));
        cut(p + c - one, direction_of(one * 2 - c));
      }
    }
  }
};

}  // namespace dynascope::mesh
