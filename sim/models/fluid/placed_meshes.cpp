#include "sim/models/fluid/placed_meshes.h"

#include "sim/models/fluid/mesh_measures.h"

namespace dynascope::fluid {

std::shared_ptr<const Mesh> PlacedMeshes::mesh(bool with_vessels) {
  Placed& placed = with_vessels ? all_ : walls_;
  if (std::exchange(placed.revision, objects_.revision()) == objects_.revision()) return placed.mesh;
  Mesh all;
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    if (objects_.bodies()[i].is_vessel() && !with_vessels) continue;
    const Pose pose = objects_.pose(i);
    const std::size_t first = all.vertices.size();
    all.append(objects_.bodies()[i].mesh());
    for (Double3& p : std::span(all.vertices).subspan(first)) p = pose.to_world(p);
  }
  return placed.mesh = std::make_shared<const Mesh>(std::move(all));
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

std::vector<Share> PlacedMeshes::shares(const std::string& output) const {
  std::vector<Share> found;
  for (std::size_t i = 0; const Body& body : objects_.bodies()) {
    if (output == "body" || (output == "walls" && !body.is_vessel()))
      found.push_back({body.object().name, std::ssize(body.mesh().triangles)});
    if (output == "vessels") found.push_back({body.object().name, std::ssize(outlines_[i++]) / 2});
  }
  return found;
}

std::optional<Mesh> PlacedMeshes::mesh_of(const Object& object) const {
  for (const Body& body : objects_.bodies()) {
    if (body.object().name != object.name) continue;
    Mesh mesh = body.mesh();
    for (Double3& p : mesh.vertices) p = p - body.pivot();
    return mesh;
  }
  return std::nullopt;
}

}  // namespace dynascope::fluid
