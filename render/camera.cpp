#include "render/camera.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace dynascope {
namespace {

// In a picture narrower than this, the width limits what fits.
constexpr float kWideEnough = 1.45F;

glm::vec3 to_glm(Double3 v) { return {v.x, v.y, v.z}; }

void set_clamped(Settings& view, const char* key, double value) {
  const Parameter& parameter = view.schema()[key];
  view.set(key, std::clamp(value, parameter.low, parameter.high));
}

}  // namespace

DomainTransform::DomainTransform(const Box& domain)
    : centre(domain.centre()),
      scale(1 / std::max({domain.size().x, domain.size().y, domain.size().z, 1e-300})),
      size(to_glm(domain.size() * scale)) {}

glm::vec3 DomainTransform::point(Double3 p) const { return to_glm((p - centre) * scale); }

Camera::Camera(const Settings& view, const Box& domain, float aspect) {
  const glm::vec3 size = DomainTransform(domain).size;
  const float azimuth = glm::radians(view.single("azimuth"));
  const float elevation = glm::radians(view.single("elevation"));
  const float half_angle = glm::radians(view.single("field_of_view")) / 2;
  forward =
      -glm::vec3(std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation), std::sin(elevation));
  right = {-std::sin(azimuth), std::cos(azimuth), 0};
  up = glm::cross(right, forward);
  // Zooming narrows the lens instead of moving in, so the camera never enters the domain.
  distance = std::max(glm::length(size), 1.0F) / 2 / std::sin(half_angle);
  eye = (to_glm(view.vector("target")) - 0.5F) * size - forward * distance;
  slope = glm::vec2(aspect, 1) * std::tan(half_angle) / view.single("zoom") / std::min(1.0F, aspect / kWideEnough);
}

glm::vec2 Camera::place_of(glm::vec3 point) const {
  const glm::vec3 p = point - eye;
  return 0.5F + 0.5F * glm::vec2(glm::dot(p, right), -glm::dot(p, up)) / (slope * glm::dot(p, forward));
}

glm::vec3 Camera::ray_through(glm::vec2 place) const {
  const glm::vec2 across = (2.0F * place - 1.0F) * slope;
  return forward + across.x * right - across.y * up;
}

void orbit(Settings& view, glm::vec2 drag) {
  constexpr double kDegreesPerHeight = 200;
  view.set("azimuth", std::remainder(view.number("azimuth") - drag.x * kDegreesPerHeight, 360));
  set_clamped(view, "elevation", view.number("elevation") + drag.y * kDegreesPerHeight);
}

void pan(Settings& view, const Box& domain, float aspect, glm::vec2 drag) {
  const Camera camera(view, domain, aspect);
  const glm::vec3 shift = (camera.up * drag.y - camera.right * drag.x) * (2 * camera.slope.y * camera.distance);
  const glm::vec3 size = DomainTransform(domain).size;
  const Parameter& range = view.schema()["target"];
  Double3 target = view.vector("target");
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 0) target[axis] = std::clamp(target[axis] + shift[axis] / size[axis], range.low, range.high);
  }
  view.set("target", target);
}

void zoom(Settings& view, double factor) { set_clamped(view, "zoom", view.number("zoom") * factor); }

void fit(Settings& view, const Box& domain, float aspect) {
  constexpr float kFilled = 0.88F;
  view.set("target", Double3{0.5, 0.5, 0.5});
  const Camera camera(view, domain, aspect);
  float reach = 1e-6F;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 p =
        (glm::vec3(corner % 2, corner / 2 % 2, corner / 4) - 0.5F) * DomainTransform(domain).size - camera.eye;
    const glm::vec2 shown =
        glm::vec2(glm::dot(p, camera.right), glm::dot(p, camera.up)) / camera.slope / glm::dot(p, camera.forward);
    reach = std::max({reach, std::abs(shown.x), std::abs(shown.y)});
  }
  zoom(view, kFilled / reach);
}

void look_along(Settings& view, int axis) {
  view.set("azimuth", axis == 0 ? 180.0 : -90.0);
  view.set("elevation", axis == 2 ? 90.0 : 0.0);
}

}  // namespace dynascope
