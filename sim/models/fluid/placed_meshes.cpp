#include "sim/models/fluid/placed_meshes.h"

#include "sim/base/text.h"
#include "sim/models/fluid/mesh_measures.h"

namespace dynascope::fluid {

std::vector<PlacedMesh> PlacedMeshes::meshes(bool with_vessels) const {
  std::vector<PlacedMesh> all;
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    const Body& body = objects_.bodies()[i];
    if (with_vessels || !body.is_vessel()) all.push_back({body.shared_mesh(), objects_.pose(i), body.object().name});
  }
  return all;
}

SurfaceView PlacedMeshes::vessel_outlines() {
  std::vector<Double3> points;
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    const Body& body = objects_.bodies()[i];
    if (i == outlines_.size()) outlines_.push_back(body.is_vessel() ? outline(body.mesh()) : std::vector<Double3>());
    const Pose pose = objects_.pose(i);
    for (const Double3& p : outlines_[i]) points.push_back(pose.to_world(p));
  }
  std::vector<Segment> lines;
  for (int end = 0; end < std::ssize(points); end += 2) lines.push_back({end, end + 1});
  points_.assign(points);
  lines_.assign(lines);
  return {.point_count = std::ssize(points),
          .line_count = std::ssize(lines),
          .points = points_.data(),
          .lines = lines_.data()};
}

std::vector<Share> PlacedMeshes::outline_shares() const {
  std::vector<Share> found(outlines_.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    found[i] = {objects_.bodies()[i].object().name, std::ssize(outlines_[i]) / 2};
  return found;
}

std::shared_ptr<const Mesh> PlacedMeshes::mesh_of(const Object& object) const {
  for (const Body& body : objects_.bodies()) {
    if (body.object().name != object.name) continue;
    if (body.pivot() == Double3{}) return body.shared_mesh();
    const auto mesh = std::make_shared<Mesh>(body.mesh().clone());
    mesh->move_vertices([&](Double3 p) { return p - body.pivot(); });
    return mesh;
  }
  return nullptr;
}

std::vector<Arrow> PlacedMeshes::wind_arrow(const Scales& scales) const {
  const auto wall = std::ranges::find(objects_.bodies(), false, &Body::is_vessel);
  if (wall == objects_.bodies().end() || !scales.has_wind()) return {};
  const Double3 centre = objects_.pose(wall - objects_.bodies().begin()).to_world(wall->bounds().centre());
  const Double3 size = lower_corner(wall->size(), scales.domain.size());
  const Double3 along = wind_axes(scales.settings)[0];
  const Double3 nose = centre - along * (dot(size, upper_corner(along, along * -1)) / 2);
  const double reach = std::max({size.x, size.y, scales.domain.is_2d() ? 0 : size.z});
  return {{"Wind, " + format_number(scales.settings.number("speed"), 3) + " m/s", nose - along * (0.55 * reach),
           nose - along * (0.2 * reach)}};
}

}  // namespace dynascope::fluid
