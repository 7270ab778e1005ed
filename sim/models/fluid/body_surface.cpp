#include "sim/models/fluid/body_surface.h"

#include "kernels/fluid/point_kernels.h"
#include "sim/models/fluid/mesh_measures.h"

namespace dynascope::fluid {

BodySurface::BodySurface(Executor& executor, const ObjectSet& objects, double spacing)
    : objects_(objects),
      vertices_(executor),
      normals_(executor),
      triangles_(executor),
      points_(executor),
      columns_(executor),
      law_(executor, WallLaw::entries()) {
  constexpr std::size_t kMaxTriangles = 400'000;
  Mesh all;
  std::vector<Float3> normals;
  for (const Body& body : objects.bodies()) {
    Mesh mesh = refined(body.mesh().clone(), 2 * spacing, kMaxTriangles / objects.bodies().size());
    mesh.move_vertices([&](Double3 p) { return p * (1 / spacing); });
    for (const Float3& normal : outward_normals(mesh)) normals.push_back(body.is_vessel() ? normal * -1 : normal);
    all.append(mesh);
    shares_.push_back({body.object().name, std::ssize(mesh.triangles)});
    first_vertices_.push_back(std::ssize(all.vertices));
  }
  vertices_.assign(all.vertices);
  normals_.assign(normals);
  triangles_.reserve_uninitialised(std::ssize(all.triangles));
  executor.upload(triangles_.data(), all.triangles.data(), triangles_.bytes());
  points_.reserve_uninitialised(vertices_.size());
  columns_.reserve_uninitialised(WriteSurfaceFields::Columns * vertices_.size());
}

SurfaceView BodySurface::surface(const RefinedLattice& lattice, const Scales& scales, double gauge) {
  const Index count = vertices_.size();
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    const Index first = first_vertices_[i];
    for (const RefinedLattice::Block& block : lattice.blocks()) {
      for_each(lattice.executor(), first_vertices_[i + 1] - first,
               WriteSurfaceFields{scales.domain.grid.cells,
                                  block.region,
                                  block.lattice.reader(),
                                  objects_.pose_in_cells(i),
                                  lattice.motion(objects_.first_part(i)),
                                  vertices_.data() + first,
                                  normals_.data() + first,
                                  count,
                                  scales.domain.origin,
                                  scales.domain.spacing,
                                  static_cast<float>(scales.unit_pressure()),
                                  static_cast<float>(gauge),
                                  static_cast<float>(scales.speed() / scales.unit_speed()),
                                  static_cast<float>(scales.in_lattice(scales.viscosity())),
                                  {law_.data()},
                                  points_.data() + first,
                                  columns_.data() + first});
    }
  }
  return {.point_count = count,
          .triangle_count = triangles_.size(),
          .points = points_.data(),
          .triangles = triangles_.data(),
          .attributes = columns_of(columns_.data(), WriteSurfaceFields::Columns, count)};
}

}  // namespace dynascope::fluid
