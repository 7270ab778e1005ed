#include "kernels/granular/material.h"

#include <algorithm>
#include <numbers>

namespace dynascope::granular {
namespace {

using std::numbers::pi;

// The restitution of an impact at unit speed, mass and modulus. It ends when the force reaches zero, which is before
// the overlap does.
double rebound(bool is_hertz, double damping) {
  const double dt = 2e-3 / (1 + damping);
  const auto force = [&](double depth, double speed) {
    const double stiffness = is_hertz ? std::sqrt(std::max(depth, 0.0)) : 1;
    return std::max(stiffness * depth * (is_hertz ? 2.0 / 3 : 1) + damping * std::sqrt(stiffness) * speed, 0.0);
  };
  double depth = 0;
  double speed = 1;
  while (speed > 0 || force(depth, speed) > 0) {
    const double half_way = speed - 0.5 * dt * force(depth, speed);
    speed -= dt * force(depth + 0.5 * dt * speed, half_way);
    depth += dt * half_way;
  }
  return -speed;
}

// By bisection. The usual formulas allow an attractive force, and would give too high a restitution here.
double damping_for(bool is_hertz, double restitution) {
  if (restitution >= 1) return 0;
  double low = 0;
  double high = 8;
  for (int i = 0; i < 18; ++i) (rebound(is_hertz, (low + high) / 2) > restitution ? low : high) = (low + high) / 2;
  return (low + high) / 2;
}

}  // namespace

ContactLaw make_law(bool is_hertz, const Material& grain, const Material& other, bool other_is_wall) {
  const auto mixed = [&](double Material::* property) {
    return other_is_wall ? other.*property : (grain.*property + other.*property) / 2;
  };
  const auto normal = [](const Material& m) { return (1 - m.poisson * m.poisson) / m.young; };
  const auto shear = [](const Material& m) { return 2 * (2 - m.poisson) * (1 + m.poisson) / m.young; };
  const double spring = other_is_wall ? grain.stiffness : 2 / (1 / grain.stiffness + 1 / other.stiffness);
  return {is_hertz ? 1 : 0,
          static_cast<float>(is_hertz ? 2 / (normal(grain) + normal(other)) : spring),
          static_cast<float>(is_hertz ? 8 / (shear(grain) + shear(other)) : spring * 2 / 7),
          static_cast<float>(damping_for(is_hertz, mixed(&Material::restitution))),
          static_cast<float>(mixed(&Material::friction)),
          static_cast<float>(mixed(&Material::rolling)),
          static_cast<float>(mixed(&Material::cohesion))};
}

double critical_step(bool is_hertz, const Material& material, double density, double radius) {
  if (!is_hertz) return pi / 4 * std::sqrt(2 * pi / 3 * density * radius * radius * radius / material.stiffness);
  return pi * radius * std::sqrt(density * 2 * (1 + material.poisson) / material.young) /
         (0.1631 * material.poisson + 0.8766);
}

}  // namespace dynascope::granular
