#include "sim/models/fluid/mouths.h"

#include <algorithm>
#include <set>

#include "sim/base/mesh_topology.h"
#include "sim/base/parallel.h"

namespace dynascope::fluid {
namespace {

// Marks the triangles that can be reached from `seed` across sides that `passes`, and returns them.
template <class Passes>
std::vector<int> flood(const MeshSides& sides, int seed, std::vector<int>& marks, Passes passes) {
  std::vector<int> reached = {seed};
  marks[seed] = seed + 1;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (int side = 3 * reached[i]; side < 3 * reached[i] + 3; ++side) {
      const int beyond = sides.beyond(side);
      if (beyond < 0 || marks[beyond] != 0 || !passes(side)) continue;
      marks[beyond] = seed + 1;
      reached.push_back(beyond);
    }
  }
  return reached;
}

struct Loop {
  std::vector<int> vertices;
  std::vector<int> sides;
  double area;
};

// The closed lines that these sides form, apart from cracks.
std::vector<Loop> loops_of(const Mesh& mesh, const MeshSides& sides, const std::vector<int>& chosen) {
  std::set<std::pair<int, int>> unused;  // a vertex, and a side that ends there
  for (const int side : chosen) unused.insert({{sides.ends(side).first, side}, {sides.ends(side).second, side}});
  std::vector<Loop> loops;
  while (!unused.empty()) {
    Loop loop{};
    std::vector<Double3> corners;
    double perimeter = 0;
    int at = unused.begin()->first;
    for (auto next = unused.begin(); next != unused.end() && next->first == at; next = unused.lower_bound({at, 0})) {
      const int side = next->second;
      const auto [one, other] = sides.ends(side);
      unused.erase({one, side});
      unused.erase({other, side});
      loop.vertices.push_back(at);
      loop.sides.push_back(side);
      corners.push_back(mesh.vertices[at]);
      perimeter += length(mesh.vertices[one] - mesh.vertices[other]);
      at = at == one ? other : one;
      if (at == loop.vertices[0]) break;
    }
    loop.area = Patch::within(corners).area;
    if (at == loop.vertices[0] && loop.area > 1e-5 * perimeter * perimeter) loops.push_back(std::move(loop));
  }
  return loops;
}

// Whichever way they are wound. A triangle with no area lies in any plane.
bool are_parallel(Double3 a, Double3 b, double cosine) { return std::abs(dot(a, b)) >= cosine * length(a) * length(b); }

std::vector<Mouth> rims_of(const Mesh& mesh, const MeshSides& sides) {
  const std::vector<int> open = parallel_collect<int>(sides.count(), [&](Index side, std::vector<int>& found) {
    if (sides.opposite(side) == MeshSides::kNone) found.push_back(static_cast<int>(side));
  });
  if (open.empty()) return {};
  const std::vector<int> pieces = connected_pieces(mesh);
  const std::vector<double> own =
      parallel_map(std::ssize(pieces), [&](Index i) { return length(mesh.area_vector(i)); });
  std::vector<double> areas(std::ranges::max(pieces) + 1);
  for (std::size_t i = 0; i < pieces.size(); ++i) areas[pieces[i]] += own[i];
  std::vector<Mouth> rims;
  for (Loop& loop : loops_of(mesh, sides, open)) {
    if (areas[pieces[loop.sides[0] / 3]] > 1.01 * loop.area)
      rims.push_back({Mouth::Kind::Rim, std::move(loop.vertices)});
  }
  return rims;
}

// `marks` are alike for the triangles of one face.
void add_mouths_of_face(const Mesh& mesh, const MeshSides& sides, const std::vector<int>& face,
                        const std::vector<int>& marks, std::vector<Mouth>& mouths) {
  constexpr double kSmoothCosine = 0.87;
  const Double3 normal = mesh.area_vector(face[0]);
  std::vector<int> border;
  for (const int triangle : face) {
    for (int side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      if (sides.beyond(side) < 0 || marks[sides.beyond(side)] != marks[triangle]) border.push_back(side);
    }
  }
  const bool is_sharp = std::ranges::none_of(border, [&](int side) {
    return sides.beyond(side) >= 0 && are_parallel(normal, mesh.area_vector(sides.beyond(side)), kSmoothCosine);
  });
  if (!is_sharp && border.size() < 6) return;
  std::vector<Loop> loops = loops_of(mesh, sides, border);
  if (loops.size() == 1 && is_sharp) mouths.push_back({Mouth::Kind::Face, loops[0].vertices});
  std::ranges::sort(loops, std::greater(), &Loop::area);
  const auto height_beyond = [&](const Loop& loop) {
    double height = 0;
    for (const int side : loop.sides) {
      for (int k = 0; k < 3 && sides.beyond(side) >= 0; ++k)
        height += dot(mesh.vertices[mesh.triangles[sides.beyond(side)][k]] - mesh.vertices[loop.vertices[0]], normal);
    }
    return height;
  };
  for (std::size_t i = 1; i < loops.size(); ++i) {
    if (const int side = loops[i].sides[0]; sides.beyond(side) >= 0) {
      mouths.push_back({Mouth::Kind::Hole, loops[i].vertices, sides.beyond(side), side / 3,
                        height_beyond(loops[i]) * height_beyond(loops[0]) < 0});
    }
  }
}

}  // namespace

std::vector<Mouth> find_mouths(const Mesh& mesh) {
  constexpr double kFlatCosine = 0.9999;
  const MeshSides sides(mesh);
  std::vector<Mouth> mouths = rims_of(mesh, sides);
  if (!mouths.empty()) return mouths;
  std::vector<int> marks(mesh.triangles.size());
  std::vector<std::vector<int>> faces;
  const std::vector<Double3> normals = parallel_map(std::ssize(marks), [&](Index i) { return mesh.area_vector(i); });
  for (int seed = 0; seed < std::ssize(marks); ++seed) {
    if (marks[seed] != 0 || normals[seed] == Double3{}) continue;
    const auto is_flat = [&](int side) {
      return are_parallel(normals[seed], normals[sides.beyond(side)], kFlatCosine);
    };
    faces.push_back(flood(sides, seed, marks, is_flat));
  }
  std::vector<std::vector<Mouth>> of_faces(faces.size());
#pragma omp parallel for schedule(dynamic, 16) if (std::ssize(marks) > kHostChunk)
  for (std::size_t i = 0; i < faces.size(); ++i) add_mouths_of_face(mesh, sides, faces[i], marks, of_faces[i]);
  for (std::vector<Mouth>& own : of_faces) std::ranges::move(own, std::back_inserter(mouths));
  return mouths;
}

bool keep_bore(Mesh& mesh, std::span<const Mouth> holes) {
  const MeshSides sides(mesh);
  std::set<std::pair<int, int>> edges;
  for (const Mouth& hole : holes) {
    for (std::size_t i = 0; i < hole.loop.size(); ++i)
      edges.insert(std::minmax(hole.loop[i], hole.loop[(i + 1) % hole.loop.size()]));
  }
  std::vector<int> kept(mesh.triangles.size());
  for (const Mouth& hole : holes)
    flood(sides, hole.bore_triangle, kept, [&](int side) { return !edges.contains(sides.ends(side)); });
  if (std::ranges::any_of(holes, [&](const Mouth& hole) { return kept[hole.face_triangle] != 0; })) return false;
  std::vector<std::array<int, 3>> bore;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] != 0) bore.push_back(mesh.triangles[i]);
  }
  mesh.triangles = std::move(bore);
  return true;
}

}  // namespace dynascope::fluid
