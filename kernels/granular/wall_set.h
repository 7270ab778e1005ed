// The walls: their facets, the grids that find them, and how they move.
#pragma once

#include <array>
#include <vector>

#include "kernels/core/state.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

struct WallMesh {
  std::vector<Double3> vertices;  // welded, so that shared edges can be told from rims
  std::vector<std::array<int, 3>> triangles;
  RotationAxis axis;
};

struct WallMotion {
  bool is_present = true;
  PrescribedMotion motion;
};

// Only doubles, so that it can be checkpointed as an array.
struct WallProgress {
  std::array<MotionState, kMaxWalls> walls;
  double travel = 0;  // of any point, at most, since the lists were made
};

class WallSet {
 public:
  static constexpr Index kMaxFacets = 4'000'000;

  // Facets are cut down to `longest_side`. `reach` is the furthest that a search may look.
  WallSet(Executor& executor, const std::vector<WallMesh>& meshes, double longest_side, double reach);

  // Returns a bit for each wall that has appeared or gone.
  int set_motions(const std::vector<WallMotion>& motions);
  [[nodiscard]] WallProgress stepped(WallProgress progress, double dt) const;
  [[nodiscard]] Walls view(const WallProgress& progress) const;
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
