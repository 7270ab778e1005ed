// Measures of a welded mesh.
#pragma once

#include "sim/base/mesh.h"

namespace dynascope::fluid {

// The area of its projection along an axis.
double projected_area(const Mesh& mesh, int axis);

// The body of each triangle, numbered from -x. Pieces whose boxes overlap are one body, as are all past the limit.
std::vector<std::uint8_t> separate_bodies(const Mesh& mesh, int max_bodies);

// The surface centroid of each group of triangles.
std::vector<Double3> centroids(const Mesh& mesh, const std::vector<std::uint8_t>& groups);

// The same surface with no edge longer than `longest`, unless that would take too many triangles.
Mesh refined(Mesh mesh, double longest, std::size_t max_triangles);

// At each vertex. Outward is the way that gives each piece a positive volume.
std::vector<Float3> outward_normals(const Mesh& mesh);

// Pairs of ends of lines: its rims and sharp edges or, if it has none, its sections by three planes through its middle.
std::vector<Double3> outline(const Mesh& mesh);

}  // namespace dynascope::fluid
