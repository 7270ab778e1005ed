#include "sim/scene/stock_bodies.h"

#include <numbers>

namespace dynascope {
namespace {

using std::numbers::pi;

// Crowds points towards both ends of [0, 1], where shapes curve most.
double end_weighted(double t) { return (1 - std::cos(pi * t)) / 2; }

double signed_power(double value, double exponent) {
  return std::abs(value) < 1e-12 ? 0 : std::copysign(std::pow(std::abs(value), exponent), value);
}

double smooth_step(double from, double to, double x) {
  const double t = clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

struct Wing {
  Double3 root;  // the leading edge, at the root and at the tip
  Double3 tip;
  double root_chord;
  double tip_chord;
  Double3 thick;  // the direction of its thickness
};

// Half the thickness of a NACA 0010 section.
double half_thickness(double x) {
  return 0.5 * (0.2969 * std::sqrt(x) - x * (0.126 + x * (0.3516 - x * (0.2843 - x * 0.1036))));
}

// The point of a NACA 2412 section that lies a fraction `round` of the way round it, from the nose over the top.
Double3 section_point(double round, double thickness) {
  const double x = end_weighted(2 * round);
  const double camber = 0.02 * (x < 0.4 ? x * (0.8 - x) / 0.16 : (0.2 + x * (0.8 - x)) / 0.36);
  return {x, 0, camber + (round < 0.5 ? 1.2 : -1.2) * half_thickness(x) * thickness};
}

// Rectangular, three chords wide, with rounded tips.
Mesh wing() {
  Mesh mesh;
  mesh.add_surface(40, 64, [](double u, double v) {
    const double across = -std::cos(pi * u);
    return section_point(v, std::sqrt(max(0.0, 1 - std::pow(across, 80)))) + Double3{0, 1.5 * across, 0};
  });
  return mesh;
}

// Three blades whose pitch equals its diameter. A positive spin about x drives the air towards +x.
Mesh propeller() {
  Mesh mesh;
  mesh.add_surface(12, 18, [](double u, double v) {
    const double radius = 0.15 * std::pow(std::sin(pi * u), 0.8);
    return Double3{-0.32 * std::cos(pi * u), radius * std::cos(2 * pi * v), -radius * std::sin(2 * pi * v)};
  });
  for (int blade = 0; blade < 3; ++blade) {
    mesh.add_surface(16, 20, [&](double u, double v) {
      const double span = std::sin(u * pi / 2);
      const double radius = 0.08 + 0.92 * span;
      const double chord = (0.2 + 0.34 * span) * std::sqrt(max(0.0, 1 - std::pow(span, 6)));
      const Double3 own = (section_point(v, 1.6 - span) - Double3{0.4, 0, 0}) * chord;
      const double twist = std::atan(1 / (pi * radius));
      const double ahead = -own.x * std::cos(twist) - own.z * std::sin(twist);
      const double angle = 2 * pi * blade / 3;
      return Double3{own.x * std::sin(twist) - own.z * std::cos(twist),
                     radius * std::cos(angle) - ahead * std::sin(angle),
                     radius * std::sin(angle) + ahead * std::cos(angle)};
    });
  }
  return mesh;
}

void add_wing(Mesh& mesh, const Wing& wing) {
  mesh.add_surface(16, 48, [&](double u, double v) {
    const double span = std::sin(u * pi / 2);
    const double x = end_weighted(2 * v);
    const double half = half_thickness(x);
    const double closing = std::sqrt(max(0.0, 1 - std::pow(span, 40)));
    const double chord = wing.root_chord + span * (wing.tip_chord - wing.root_chord);
    const double rise = (v < 0.5 ? half : -half) * closing;
    return wing.root + (wing.tip - wing.root) * span + (Double3{x, 0, 0} + wing.thick * rise) * chord;
  });
}

// A delta wing, set at the high incidence at which its leading edges roll up two vortices.
Mesh aircraft() {
  Mesh mesh;
  mesh.add_surface(48, 32, [](double u, double v) {
    const double x = end_weighted(u);
    const double radius = 0.052 * std::pow(4 * x * (1 - x), 0.6) * (0.8 + 0.3 * x);
    return Double3{x, radius * std::cos(2 * pi * v), -radius * std::sin(2 * pi * v)};
  });
  for (const double side : {-1.0, 1.0}) add_wing(mesh, {{0.2, 0, 0}, {0.84, 0.4 * side, 0}, 0.7, 0.07, {0, 0, 0.5}});
  add_wing(mesh, {{0.68, 0, 0}, {0.92, 0, 0.19}, 0.28, 0.07, {0, 0.6, 0}});
  const double incidence = 15 * pi / 180;
  for (Double3& p : mesh.vertices) {
    p = {p.x * std::cos(incidence) + p.z * std::sin(incidence), p.y,
         p.z * std::cos(incidence) - p.x * std::sin(incidence)};
  }
  return mesh;
}

Mesh car() {
  Mesh mesh;
  mesh.add_surface(96, 64, [](double u, double v) {
    const double x = end_weighted(u);
    const double rounding = std::pow(max(0.0, 1 - std::pow(std::abs(2 * x - 1), x < 0.5 ? 5 : 14)), 0.4);
    const double cabin = smooth_step(0.22, 0.5, x) * (1 - smooth_step(0.55, 1.0, x));
    const double waist = 0.11;
    const double up = signed_power(std::sin(2 * pi * v), 0.45);
    const double height = up > 0 ? 0.05 + 0.04 * smooth_step(0, 0.35, x) + 0.1 * cabin : 0.07;
    const double width = 0.2 * (1 - 0.28 * cabin * std::pow(max(up, 0.0), 2));
    return Double3{x, -width * signed_power(std::cos(2 * pi * v), 0.45) * rounding, waist + height * up * rounding};
  });
  for (const double x : {0.2, 0.8}) {
    for (const double y : {-0.175, 0.175}) mesh.add_cylinder({x, y, 0.075}, {0, 0.032, 0}, 0.075);
  }
  return mesh;
}

}  // namespace

Mesh stock_body(const std::string& name) {
  Mesh mesh;
  if (name == "aircraft") mesh = aircraft();
  if (name == "car") mesh = car();
  if (name == "wing") mesh = wing();
  if (name == "propeller") mesh = propeller();
  if (name == "sphere") mesh.add_sphere({}, 1);
  if (name == "cube") mesh.add_box({{0, 0, 0}, {1, 1, 1}});
  if (name == "cylinder") mesh.add_cylinder({}, {0, 0, 2}, 0.5);
  mesh.weld();
  return mesh;
}

Box stock_bounds(const std::string& name, const Mesh& mesh) {
  const Box box = mesh.bounds();
  return name == "propeller" ? Box{{box.low.x, -1, -1}, {box.high.x, 1, 1}} : box;
}

}  // namespace dynascope
