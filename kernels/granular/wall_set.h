// The walls: their facets, the grids that find them, and how they move.
#pragma once

#include <array>
#include <vector>

#include "kernels/core/state.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

struct WallMesh {
  std::vector<Double3> vertices;  // welded, so that shared edges can be told from boundary edges
  std::vector<std::array<int, 3>> triangles;
  RotationAxis axis;
};

struct WallMotion {
  bool is_present = true;
  PrescribedMotion motion;
};

// Only doubles, so that it can be checkpointed as an array.
struct WallKinematics {
  std::array<MotionState, kMaxWalls> walls;
  double max_displacement = 0;  // an upper bound for any point of a wall, since the last list build
};

class WallSet {
 public:
  static constexpr Index kMaxFacets = 4'000'000;

  // Facets are subdivided until no side exceeds `longest_side`. `cutoff` is the largest radius of any search.
  WallSet(Executor& executor, const std::vector<WallMesh>& meshes, double longest_side, double cutoff);

  // Returns a bit for each wall that has appeared or gone.
  int set_motions(const std::vector<WallMotion>& motions);
  [[nodiscard]] WallKinematics stepped(WallKinematics kinematics, double dt) const;
  [[nodiscard]] Walls view(const WallKinematics& kinematics) const;
  [[nodiscard]] Index facet_count() const { return facets_.size(); }

 private:
  std::vector<WallMotion> motions_;
  std::vector<RotationAxis> axes_;
  std::vector<double> radii_;  // the largest distance of each wall from its axis
  std::vector<FacetGrid> grids_;
  Buffer<Facet> facets_;
  Buffer<Index> ends_;
  Buffer<int> lists_;
};

}  // namespace dynascope::granular
