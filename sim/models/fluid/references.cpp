#include "sim/models/fluid/references.h"
#include "sim/models/fluid/roles.h"

#include <span>

namespace dynascope::fluid {
namespace {

// Of the Taylor-Green vortex from time 0 to 20, in thousandths.
constexpr std::array<double, 81> kVortexDissipation = {
    0.4687, 0.4714, 0.4802, 0.4958, 0.5188, 0.5502, 0.5912, 0.6431, 0.7076, 0.7862, 0.8809, 0.9935, 1.127, 1.284,
    1.477,  1.726,  2.066,  2.52,   3.061,  3.618,  4.127,  4.544,  4.872,  5.17,   5.531,  6.016,  6.625, 7.133,
    7.365,  7.916,  8.73,   9.474,  10.37,  11.2,   11.92,  12.72,  12.85,  12.39,  11.73,  11.51,  11.27, 11.16,
    10.89,  10.5,   10.1,   9.652,  9.208,  8.798,  8.361,  7.811,  7.179,  6.672,  6.336,  6.104,  5.879, 5.655,
    5.424,  5.159,  4.873,  4.593,  4.332,  4.095,  3.899,  3.742,  3.622,  3.524,  3.432,  3.334,  3.228, 3.116,
    2.999,  2.876,  2.749,  2.619,  2.49,   2.366,  2.249,  2.141,  2.041,  1.951,  1.873};
constexpr std::array<double, 21> kVortexEnergy = {125,   124.5, 123.9, 123,   121.5, 118.4, 113.6,
                                                  107,   98.29, 86.4,  74.48, 63.66, 54.44, 47.19,
                                                  41.31, 36.44, 32.51, 29.08, 26.09, 23.6,  21.57};

bool near(double value, double wanted) { return std::abs(value / wanted - 1) < 0.01; }

Reference level(const char* metric, const char* source, double value) { return {metric, source, {{0, value}}}; }

void add_cylinder(const Scales& scales, std::vector<Reference>& found) {
  const Settings& settings = scales.settings;
  const Double3 size = scales.domain.size() * (1 / scales.body->length());
  const bool is_2d = scales.domain.is_2d();
  if (!scales.wind().is_parabolic || settings.word("boundary.y") != "wall" || !near(size.y, 4.1) ||
      !near(settings.vector("body.position")[scales.domain.up()] * size.y, 2) ||
      !near(settings.vector("body.position").x * size.x, is_2d ? 2 : 5) || (!is_2d && !near(size.z, 4.1)))
    return;
  for (const CylinderCase& one : {kSteadyCylinder, kSheddingCylinder, kDuctCylinder}) {
    if (one.dimensions != scales.domain.grid.dimensions || !near(scales.reynolds(), one.reynolds)) continue;
    const bool sheds = one.reynolds == kSheddingCylinder.reynolds;
    const char* source = sheds ? "Schäfer and Turek, peak" : "Schäfer and Turek";
    found.push_back(level("drag_coefficient", source, one.drag.middle()));
    found.push_back(level("lift_coefficient", source, one.lift.middle()));
    if (sheds) found.push_back(level("strouhal", "Schäfer and Turek", kSheddingStrouhal.middle()));
  }
}

void add_sphere(const Scales& scales, std::vector<Reference>& found) {
  if (scales.domain.is_2d() || scales.wind().is_parabolic || scales.domain.grid.faces.low.x != Boundary::Inlet) return;
  for (const auto& [reynolds, drag] : kSphereDrag) {
    if (!near(scales.reynolds(), reynolds)) continue;
    for (const char* metric : {"drag_coefficient", "mean_drag_coefficient"})
      found.push_back(level(metric, "Published, in open flow", drag));
  }
}

void add_vortex(const Scales& scales, std::vector<Reference>& found) {
  const LatticeGrid& grid = scales.domain.grid;
  if (!near(scales.reynolds(), 1600) || !(grid.cells == Int3{grid.cells.z, grid.cells.z, grid.cells.z}) ||
      grid.faces.cut_directions(grid.cells, {}) != 0)
    return;
  const double time = scales.reference_length() / scales.speed();
  const double energy = scales.settings.number("density") * scales.speed() * scales.speed() / 1000;
  const auto add = [&](const char* metric, std::span<const double> values, double scale) {
    Reference& curve = found.emplace_back(Reference{metric, "Spectral, 512³", {}});
    for (std::size_t i = 0; i < values.size(); ++i) {
      curve.points.emplace_back(20 * time * static_cast<double>(i) / static_cast<double>(values.size() - 1),
                                values[i] * scale);
    }
  };
  add("kinetic_energy", kVortexEnergy, energy);
  add("dissipation", kVortexDissipation, energy / time);
}

void add_heat(const Scales& scales, std::vector<Reference>& found) {
  const LatticeGrid& grid = scales.domain.grid;
  const auto add = [&](const char* source, double nusselt) {
    for (const char* metric : {"nusselt", "wall_nusselt"}) found.push_back(level(metric, source, nusselt));
  };
  if (scales.heat_axis() > 0) return add("Conduction alone", 1);
  if (!(grid.cells == Int3{grid.cells.y, grid.cells.y, 1}) || !near(scales.settings.number("prandtl"), 0.71) ||
      grid.faces.high.x != Boundary::Wall || scales.settings.word("boundary.y") != "wall")
    return;
  for (const auto& [rayleigh, nusselt] : kCavityNusselt) {
    if (near(scales.rayleigh(), rayleigh)) add("de Vahl Davis", nusselt);
  }
}

}  // namespace

std::vector<Reference> references_for(const Scales& scales) {
  const Settings& settings = scales.settings;
  std::vector<Reference> found;
  if (scales.walls.has_own_objects) return found;
  if (scales.body == nullptr) {
    if (scales.heat_axis() >= 0) add_heat(scales, found);
    if (!scales.has_heat() && settings.word("start") == "vortex") add_vortex(scales, found);
  } else if (scales.walls.allowed == 0 && settings.number("body.roll") == 0 &&
             settings.vector("body.size") == Double3{} && scales.reference_area() == scales.frontal_area()) {
    if (settings.word("body.shape") == "cylinder") add_cylinder(scales, found);
    if (settings.word("body.shape") == "sphere") add_sphere(scales, found);
  }
  return found;
}

}  // namespace dynascope::fluid
