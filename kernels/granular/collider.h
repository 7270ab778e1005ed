// A sphere or a convex polyhedron, placed in space.
#pragma once

#include <cfloat>

#include "kernels/mesh/rotation.h"

namespace dynascope::granular {

constexpr int kMaxHullCorners = 32;

struct Face {
  Float3 normal;
  float offset;
  int first;  // of its corners in Hull::loops, anticlockwise from outside
  int count;
};

struct Edge {
  Float3 from;
  Float3 along;  // a unit vector
  float length;
  Float3 normals[2];  // of its two faces
  Float3 into[2];     // along each face, away from the edge
};

// About its centre of mass. A sphere has no faces.
struct Hull {
  const Float3* corners;
  const Face* faces;
  const Edge* edges;
  const Float3* loops;
  int corner_count;
  int face_count;
  int edge_count;
  float inner_radius;
};

struct Collider {
  Hull hull;
  Matrix<float> rotation;
  Float3 centre;
  float scale;

  [[nodiscard]] HOST_DEVICE Float3 to_world(Float3 own) const { return centre + rotation * own * scale; }
  // The support function: the largest dot product of any of its points with a unit vector.
  [[nodiscard]] HOST_DEVICE float support(Float3 direction) const {
    const Float3 own = rotation.transpose_times(direction);
    float extent = hull.face_count == 0 ? 1 : -FLT_MAX;
    for (int i = 0; i < hull.corner_count; ++i) extent = max(extent, dot(own, hull.corners[i]));
    return dot(direction, centre) + extent * scale;
  }
};

}  // namespace dynascope::granular
