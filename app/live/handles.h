// The handles that move, turn and scale the selected object, and picking in the picture.
#pragma once

#include "render/camera.h"
#include "sim/analysis/object_shapes.h"

namespace dynascope {

// Between the scene and a picture's pixels, from its top left.
struct Projection {
  Projection(const Settings& view, const Box& domain, glm::vec2 pixels)
      : transform(domain), camera(view, domain, pixels.x / pixels.y), size(pixels) {}

  [[nodiscard]] glm::vec2 pixel(Double3 point) const { return camera.place_of(transform.point(point)) * size; }
  [[nodiscard]] Double3 eye() const;
  [[nodiscard]] Double3 ray_through(glm::vec2 pixel) const;
  // The length that a pixel spans there. It is negative behind the camera.
  [[nodiscard]] double pixel_length(Double3 point) const;

  DomainTransform transform;
  Camera camera;
  glm::vec2 size;
};

// The smallest that the ray meets, so that what a vessel holds can be picked through it. Null if there is none.
const ObjectShape* shape_under(std::span<const ObjectShape> shapes, const Settings& settings,
                               const std::map<std::string, Pose>& motions, const std::vector<std::string>& hidden,
                               const Projection& projection, glm::vec2 pixel);

// The radius of its ring in the picture.
float ring_radius(const Site& site, const Projection& projection);
const Site* site_under(std::span<const Site> sites, const Projection& projection, glm::vec2 pixel);

class Handles {
 public:
  struct Grip {
    enum class Kind : std::uint8_t { Move, Turn, Scale };
    Kind kind;
    int axis;
    Double3 direction;  // in the scene
    std::vector<glm::vec2> line;
  };

  // `shape` has an `at`.
  Handles(const ObjectShape& shape, const Settings& settings, const Projection& projection);

  [[nodiscard]] const std::vector<Grip>& grips() const { return grips_; }
  [[nodiscard]] std::optional<std::size_t> grip_under(glm::vec2 pixel) const;

  // The values that a drag of this grip gives. They snap to round lengths, 5 degrees and 5%.
  [[nodiscard]] Changes dragged(std::size_t grip, glm::vec2 from, glm::vec2 to, bool snaps) const;
  // Those of the same keys before it.
  [[nodiscard]] Changes undone(const Changes& changes) const;
  // The object as those values would leave it, but for its mesh.
  [[nodiscard]] ObjectShape changed(const Changes& changes) const;

 private:
  void add_rings();
  [[nodiscard]] Changes turned(const Grip& grip, glm::vec2 from, glm::vec2 to, bool snaps) const;

  ObjectShape shape_;
  Settings settings_;
  Projection projection_;
  std::array<Double3, 3> parent_axes_;
  Double3 own_centre_;
  Double3 centre_;
  double arm_;
  std::string size_key_;  // empty if it has none
  std::vector<Grip> grips_;
};

}  // namespace dynascope
