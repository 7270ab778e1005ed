#include "sim/models/fluid/body_surface.h"

#include "kernels/fluid/point_kernels.h"
#include "sim/models/fluid/mesh_measures.h"

namespace dynascope::fluid {

BodySurface::BodySurface(Executor& executor, const Body& body, double spacing)
    : vertices_(executor), normals_(executor), triangles_(executor), points_(executor), columns_(executor) {
  constexpr std::size_t kMaxTriangles = 400'000;
  Mesh mesh = refined(body.mesh(), 2 * spacing, kMaxTriangles);
  for (Double3& p : mesh.vertices) p = p * (1 / spacing);
  vertices_.assign(mesh.vertices);
  normals_.assign(outward_normals(mesh));
  triangles_.reserve_uninitialised(std::ssize(mesh.triangles));
  executor.upload(triangles_.data(), mesh.triangles.data(), triangles_.bytes());
  points_.reserve_uninitialised(vertices_.size());
  columns_.reserve_uninitialised(WriteSurfaceFields::Columns * vertices_.size());
}

SurfaceView BodySurface::surface(const Lattice& lattice, const Pose& pose, const Scales& scales) {
  const Index count = vertices_.size();
  for_each(
      lattice.executor(), count,
      WriteSurfaceFields{lattice.reader(), pose, lattice.walls().motion(), vertices_.data(), normals_.data(), count,
                         scales.domain.spacing, static_cast<float>(scales.unit_pressure()), scales.wind().speed,
                         static_cast<float>(scales.in_lattice(scales.viscosity())), points_.data(), columns_.data()});
  return {.point_count = count,
          .triangle_count = triangles_.size(),
          .points = points_.data(),
          .triangles = triangles_.data(),
          .attributes = columns_of(columns_.data(), WriteSurfaceFields::Columns, count)};
}

}  // namespace dynascope::fluid
