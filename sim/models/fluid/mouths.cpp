#include "sim/models/fluid/mouths.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/base/mesh_cells.h"

namespace dynascope::fluid {
namespace {

// The sides of triangle t are 3t to 3t + 2.
class Sides {
 public:
  static constexpr int kNone = -1;
  static constexpr int kSeveral = -2;

  explicit Sides(const Mesh& mesh) : mesh_(mesh), beyond_(3 * mesh.triangles.size(), kNone) {
    std::vector<std::pair<std::pair<int, int>, int>> sorted;
    sorted.reserve(beyond_.size());
    for (int side = 0; side < count(); ++side) sorted.emplace_back(ends(side), side);
    std::ranges::sort(sorted);
    for (std::size_t first = 0, past = 0; first < sorted.size(); first = past) {
      while (past < sorted.size() && sorted[past].first == sorted[first].first) ++past;
      for (std::size_t i = first; i < past && past - first > 1; ++i)
        beyond_[sorted[i].second] = past - first == 2 ? sorted[2 * first + 1 - i].second / 3 : kSeveral;
    }
  }

  [[nodiscard]] int count() const { return static_cast<int>(beyond_.size()); }
  // The triangle across it.
  [[nodiscard]] int beyond(int side) const { return beyond_[side]; }
  [[nodiscard]] std::pair<int, int> ends(int side) const {
    return std::minmax(mesh_.triangles[side / 3][side % 3], mesh_.triangles[side / 3][(side + 1) % 3]);
  }

  // Marks the triangles that can be reached from `seed` across sides that `passes`, and returns them.
  template <class Passes>
  std::vector<int> flood(int seed, std::vector<char>& marks, Passes passes) const {
    std::vector<int> reached = {seed};
    marks[seed] = 1;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (int side = 3 * reached[i]; side < 3 * reached[i] + 3; ++side) {
        if (beyond(side) < 0 || marks[beyond(side)] != 0 || !passes(side)) continue;
        marks[beyond(side)] = 1;
        reached.push_back(beyond(side));
      }
    }
    return reached;
  }

 private:
  const Mesh& mesh_;
  std::vector<int> beyond_;
};

struct Loop {
  std::vector<int> vertices;
  std::vector<int> sides;
  double area;
};

// The closed lines that these sides form, apart from cracks.
std::vector<Loop> loops_of(const Mesh& mesh, const Sides& sides, const std::vector<int>& chosen) {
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

Double3 twice_area(const Mesh& mesh, int triangle) {
  const auto& [a, b, c] = mesh.triangles[triangle];
  return cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
}

// Whichever way they are wound. A triangle with no area lies in any plane.
bool are_parallel(Double3 a, Double3 b, double cosine) { return std::abs(dot(a, b)) >= cosine * length(a) * length(b); }

std::vector<Mouth> rims_of(const Mesh& mesh, const Sides& sides) {
  std::vector<int> open;
  for (int side = 0; side < sides.count(); ++side) {
    if (sides.beyond(side) == Sides::kNone) open.push_back(side);
  }
  const std::vector<int> pieces = open.empty() ? std::vector<int>() : connected_pieces(mesh);
  std::map<int, double> areas;
  for (int i = 0; i < std::ssize(pieces); ++i) areas[pieces[i]] += length(twice_area(mesh, i)) / 2;
  std::vector<Mouth> rims;
  for (Loop& loop : loops_of(mesh, sides, open)) {
    if (areas[pieces[loop.sides[0] / 3]] > 1.01 * loop.area)
      rims.push_back({Mouth::Kind::Rim, std::move(loop.vertices)});
  }
  return rims;
}

void add_mouths_of_face(const Mesh& mesh, const Sides& sides, std::vector<int> face, std::vector<Mouth>& mouths) {
  constexpr double kSmoothCosine = 0.87;
  const Double3 normal = twice_area(mesh, face[0]);
  std::ranges::sort(face);
  std::vector<int> border;
  for (const int triangle : face) {
    for (int side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      if (!std::ranges::binary_search(face, sides.beyond(side))) border.push_back(side);
    }
  }
  const bool is_sharp = std::ranges::none_of(border, [&](int side) {
    return sides.beyond(side) >= 0 && are_parallel(normal, twice_area(mesh, sides.beyond(side)), kSmoothCosine);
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
  const Sides sides(mesh);
  std::vector<Mouth> mouths = rims_of(mesh, sides);
  if (!mouths.empty()) return mouths;
  std::vector<char> taken(mesh.triangles.size());
  for (int seed = 0; seed < std::ssize(taken); ++seed) {
    const Double3 normal = twice_area(mesh, seed);
    if (taken[seed] != 0 || normal == Double3{}) continue;
    const auto is_flat = [&](int side) {
      return are_parallel(normal, twice_area(mesh, sides.beyond(side)), kFlatCosine);
    };
    add_mouths_of_face(mesh, sides, sides.flood(seed, taken, is_flat), mouths);
  }
  return mouths;
}

bool keep_bore(Mesh& mesh, std::span<const Mouth> holes) {
  const Sides sides(mesh);
  std::set<std::pair<int, int>> edges;
  for (const Mouth& hole : holes) {
    for (std::size_t i = 0; i < hole.loop.size(); ++i)
      edges.insert(std::minmax(hole.loop[i], hole.loop[(i + 1) % hole.loop.size()]));
  }
  std::vector<char> kept(mesh.triangles.size());
  for (const Mouth& hole : holes)
    sides.flood(hole.bore_triangle, kept, [&](int side) { return !edges.contains(sides.ends(side)); });
  if (std::ranges::any_of(holes, [&](const Mouth& hole) { return kept[hole.face_triangle] != 0; })) return false;
  std::vector<std::array<int, 3>> bore;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] != 0) bore.push_back(mesh.triangles[i]);
  }
  mesh.triangles = std::move(bore);
  return true;
}

}  // namespace dynascope::fluid
