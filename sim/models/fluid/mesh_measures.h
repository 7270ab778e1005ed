// What the wind tunnel needs to know of a welded mesh.
#pragma once

#include "sim/base/mesh.h"

namespace dynascope::fluid {

// The area of its shadow along an axis.
double shadow_area(const Mesh& mesh, int axis);

// The body of each triangle, numbered from -x. Pieces whose boxes overlap are one body, and so are all past `most`.
std::vector<std::uint8_t> separate_bodies(const Mesh& mesh, int most);

// Of the surface of each group of triangles.
std::vector<Double3> centroids(const Mesh& mesh, const std::vector<std::uint8_t>& groups);

// The same surface with no edge over `longest`, unless that would take too many triangles.
Mesh refined(Mesh mesh, double longest, std::size_t max_triangles);

// At each vertex. Outward is the way that gives each piece a positive volume.
std::vector<Float3> outward_normals(const Mesh& mesh);

}  // namespace dynascope::fluid
