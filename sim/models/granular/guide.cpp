// What the grains offer a newcomer.
#include "sim/models/granular/granular.h"
#include "sim/scene/object_changes.h"

namespace dynascope::granular {
namespace {

// In the upper part of the machine, which is inside one that is closed.
void add_source(Scene& scene, const Box& machine) {
  Settings& settings = scene.parameters;
  const Double3 size = machine.size();
  const double width = 0.4 * std::max(std::min(size.x, size.y), length(size) / 8);
  const std::string name = free_object_name(settings, "source", "source");
  settings.set(name + ".role", "source");
  for (const auto& [key, value] : settings.schema().find_object(name)->role->scene_defaults) settings.set(key, value);
  settings.set("feed", "pour");
  settings.set(name + ".size", Double3{width, width, width / 2});
  settings.set(name + ".at", machine.centre() + Double3{0, 0, std::max(size.z / 4, width / 2)});
}

}  // namespace

Guide guide() {
  return {.subject = "Grains",
          .main_keys = {{"", {"count", "feed", "container"}},
                        {"wall", {"shape", "size", "at", "rpm", "axis", "friction"}},
                        {"grain", {"shape", "diameter", "density", "friction", "cohesion"}},
                        {"sink", {"size", "at"}},
                        {"meter", {"size", "at"}}},
          .zones = {"source", "sink", "meter"},
          .solids = {"wall"},
          .purposes = {{.label = "Grains in this machine",
                        .help = "Each part is a wall that can turn or slide, and a source pours grains in.",
                        .holds = Purpose::Holds::Mesh,
                        .extensions = mesh_extensions(),
                        .roles = {"wall"},
                        .splits_pieces = true,
                        .scene = R"(simulation = "granular"
                                    description = "Select a part to give it a rotation, or the source to move it."
                                    view = {outline = false, elevation = 30, zoom = 1.2}
                                    quality = {low.count = 3000, standard.count = 10_000, high.count = 150_000})",
                        .complete = add_source}}};
}

}  // namespace dynascope::granular
