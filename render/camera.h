// The camera that a view's settings describe, and the moves that change them.
//
// Drawing happens in normalised ("stage") coordinates: the domain is centred on the origin, and its longest side is 1.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "sim/base/mesh.h"
#include "sim/base/settings.h"

namespace dynascope {

struct DomainTransform {
  explicit DomainTransform(const Box& domain);

  [[nodiscard]] glm::vec3 point(Double3 p) const;

  Double3 centre;
  double scale;  // stage units per unit of length
  glm::vec3 size;
};

struct Camera {
  Camera(const Settings& view, const Box& domain, float aspect);

  // Places in the picture are fractions of it, from the top left.
  [[nodiscard]] glm::vec2 place_of(glm::vec3 point) const;
  [[nodiscard]] glm::vec3 ray_through(glm::vec2 place) const;

  glm::vec3 right;
  glm::vec3 up;
  glm::vec3 forward;
  glm::vec3 eye;
  float distance;   // to the target
  glm::vec2 slope;  // the tangents of half the field of view
};

// Drags are in heights of the picture, to the right and down.
void orbit(Settings& view, glm::vec2 drag);
void pan(Settings& view, const Box& domain, float aspect, glm::vec2 drag);
void zoom(Settings& view, double factor);
// Centres the domain, and zooms until it just fills the picture.
void fit(Settings& view, const Box& domain, float aspect);
void look_along(Settings& view, int axis);

}  // namespace dynascope
