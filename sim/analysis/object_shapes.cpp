#include "sim/analysis/object_shapes.h"

#include <numbers>

#include "sim/base/parallel.h"
#include "sim/engine/kinematics.h"

namespace dynascope {
namespace {

// Möller and Trumbore (1997).
bool meets(const Mesh& mesh, Double3 from, Double3 direction) {
  const Index count = std::ssize(mesh.triangles);
  const auto is_met = [&](Index i) {
    const auto& [a, b, c] = mesh.triangles[i];
    const Double3 first = mesh.vertices[b] - mesh.vertices[a];
    const Double3 second = mesh.vertices[c] - mesh.vertices[a];
    const Double3 offset = from - mesh.vertices[a];
    const double scale = 1 / dot(first, cross(direction, second));
    const double u = scale * dot(offset, cross(direction, second));
    const double v = scale * dot(direction, cross(offset, first));
    return u >= 0 && v >= 0 && u + v <= 1 && scale * dot(second, cross(offset, first)) > 0;
  };
  return parallel_find(count, is_met) < count;
}

bool is_in_use(const Settings& settings, const std::string& key) {
  return settings.schema().has(key) && settings.is_active(settings.schema()[key]);
}

// From the keys that roles share.
Mesh usual_mesh(const Settings& settings, ObjectMeshes& meshes, const Object& object) {
  const Schema& schema = settings.schema();
  Mesh mesh;
  if (!is_in_use(settings, object.key("at")) && !schema.has(object.key("radius"))) return mesh;
  if (schema.has(object.key("scale"))) return meshes(object);
  if (schema.has(object.key("size"))) {
    const Double3 half = settings.vector(object.key("size")) * 0.5;
    if (!(half == Double3{})) mesh.add_box({half * -1, half});
  } else if (schema.has(object.key("at")) && schema.has(object.key("radius"))) {
    mesh.add_sphere({}, settings.number(object.key("radius")));
  }
  return mesh;
}

}  // namespace

ObjectShape ObjectShape::moved(const std::map<std::string, Pose>& motions) const {
  ObjectShape shape = *this;
  if (const auto motion = motions.find(object.name); motion != motions.end())
    shape.pose = {pose.rotation * motion->second.rotation, pose.translation + motion->second.translation, {}};
  return shape;
}

bool ObjectShape::is_hit(const Settings& settings, Double3 from, Double3 direction) const {
  Mesh box;
  if (is_in_use(settings, object.key("rpm")) && settings[object.key("rpm")] != Value(0.0)) box.add_box(bounds);
  return meets(box.triangles.empty() ? *mesh : box, pose.to_local(from), pose.rotation.transpose_times(direction));
}

Pose pose_of(const Settings& settings, const Object& object, Double3 at) {
  if (!settings.schema().has(object.key("roll"))) return {{}, at, {}};
  const auto angle = [&](const char* key) { return settings.number(object.key(key)) * std::numbers::pi / 180; };
  const Pose own = Placement{at, {angle("roll"), angle("pitch"), angle("yaw")}}.pose();
  const std::string key = object.key("parent");
  const Object* parent = settings.schema().has(key) ? settings.schema().find_object(settings.word(key)) : nullptr;
  return parent == nullptr ? own : compose(Kinematics(settings, {*parent}).pose(0), own);
}

std::vector<ObjectShape> ObjectShapes::of(Run& run) {
  const Settings& settings = run.settings();
  std::map<std::string, std::vector<Value>> values;
  for (const Parameter& parameter : settings.schema().parameters()) {
    const std::string& key = parameter.key;
    if (parameter.applies != Applies::Live || key.ends_with(".size") || key.ends_with(".radius"))
      values[parameter.object].push_back(settings[key]);
  }
  std::map<std::string, Known> before = std::exchange(known_, {});
  ObjectMeshes meshes(settings, run.files());
  std::vector<ObjectShape> shapes;
  for (const Object& object : settings.objects_in_use()) {
    Known& known = known_[object.name] = std::move(before[object.name]);
    try {
      if (!known.mesh || known.values != values[object.name]) {
        const std::shared_ptr<const Mesh> own = run.simulation().mesh_of(object);
        known = {values[object.name], own ? own : std::make_shared<const Mesh>(usual_mesh(settings, meshes, object))};
        known.bounds = known.mesh->bounds();
      }
      if (known.mesh->triangles.empty()) continue;
      std::optional<Double3> at = run.simulation().place_of(object);
      if (!at && is_in_use(settings, object.key("at"))) at = settings.vector(object.key("at"));
      shapes.push_back({object, known.mesh, known.bounds, at, at ? pose_of(settings, object, *at) : Pose{}});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the run took it, so it is one that is turned off
    }
  }
  return shapes;
}

}  // namespace dynascope
