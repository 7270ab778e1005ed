// The walls: their facets, the grids that find them, and where their frames are.
#pragma once

#include <array>
#include <vector>

#include "kernels/core/work_list.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

struct WallMesh {
  std::vector<Double3> vertices;  // welded, so that shared edges can be told from boundary edges
  std::vector<std::array<int, 3>> triangles;
  int frame = 0;
};

// Where the frames go over some steps. It is empty if they stand still.
struct WallPath {
  std::vector<FrameState> states;  // of every frame, after each step
  std::vector<double> travel;      // in each step: an upper bound for any point of a wall
};

// Moves the value of each old facet to its new number, unless that is kNone. Other facets get zero.
template <class T>
std::vector<T> renumbered(const std::vector<T>& values, const std::vector<int>& new_of_old, Index count) {
  std::vector<T> moved(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (new_of_old[i] != kNone) moved[new_of_old[i]] = values[i];
  }
  return moved;
}

class WallSet {
 public:
  static constexpr Index kMaxFacets = 4'000'000;

  // Facets are subdivided until no side exceeds `longest_side`. `cutoff` is the largest radius of any search.
  WallSet(Executor& executor, const std::vector<WallMesh>& meshes, double longest_side, double cutoff);

  // Step 0 of the path is then the present.
  void place(const std::vector<FrameState>& states, const WallPath& path = {});
  // After so many steps along the path.
  [[nodiscard]] Walls view(Index step) const;
  [[nodiscard]] bool has_path() const { return moves_; }
  [[nodiscard]] Index facet_count() const { return facets_.size(); }
  // A wall's facets run from its own first to the next wall's.
  [[nodiscard]] int first_facet(std::size_t wall) const { return first_facets_[wall]; }
  [[nodiscard]] int frame_of(std::size_t wall) const { return frames_[wall]; }
  [[nodiscard]] int frame_count() const { return static_cast<int>(grids_.size()); }

 private:
  Buffer<Facet> facets_;
  std::vector<int> first_facets_{0};
  std::vector<int> frames_;
  Buffer<Index> ends_;
  Buffer<int> lists_;
  Buffer<FacetGrid> grids_;
  Buffer<FrameState> states_;
  bool moves_ = false;
};

}  // namespace dynascope::granular
