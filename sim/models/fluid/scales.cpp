#include "sim/models/fluid/scales.h"

#include <numbers>

#include "sim/models/fluid/species.h"

namespace dynascope::fluid {

using std::numbers::pi;

bool Scales::has_wind() const {
  if (!walls.has_own_objects || settings.number("acceleration") != 0 || settings.word("start") == "vortex") return true;
  const Faces& faces = domain.grid.faces;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::max(faces.low[axis], faces.high[axis]) >= Boundary::Moving) return true;
  }
  return faces.periodic(0) && settings.word("start") == "wind";
}

double Scales::speed() const {
  if (has_openings() && !has_wind() && openings.mean > 0) return openings.mean;
  // A viscosity that follows from the Reynolds number must not change as the run goes.
  if (has_wind() || (walls.varies && settings.number("reynolds") > 0)) return settings.number("speed");
  const double wall = walls.varies ? walls.allowed : walls.nominal;
  return wall > 0 || settings.number("reynolds") == 0 ? wall : settings.number("speed");
}

double Scales::peak_ratio() const {
  const Float3 middle = (domain.grid.cells.as<float>() - Float3{1, 1, 1}) * 0.5F;
  return wind().with_speed(1).at(middle);
}

double Scales::fastest_speed() const {
  constexpr double kStill = 1e-6;
  return std::max({has_wind() ? speed() * peak_ratio() : kStill, walls.allowed, openings.fastest, free_fall_speed()});
}

bool Scales::is_turbulent() const {
  constexpr double kInDucts = 4000;
  constexpr double kOnBodies = 5e5;
  if (has_openings() && !has_wind()) return reynolds() >= kInDucts;
  // On thin blades that spin, the wall model has given a torque of the wrong sign.
  if (is_rotor()) return false;
  if (body != nullptr) return std::max(speed(), walls.nominal) * body->length() / viscosity() >= kOnBodies;
  const Faces& faces = domain.grid.faces;
  double width = walls.has_own_objects ? std::min(domain.size().y, domain.size()[domain.up()]) : 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (faces.low[axis] == Boundary::Wall && faces.high[axis] == Boundary::Wall)
      width = std::min(width > 0 ? width : domain.size()[axis], domain.size()[axis]);
  }
  const bool is_duct = has_wind() && (faces.periodic(0) || faces.low.x == Boundary::Inlet);
  return is_duct && speed() * width / viscosity() >= kInDucts;
}

Turbulence Scales::wanted_turbulence() const {
  const std::string& model = settings.word("turbulence");
  if (!allows_moments(settings) || model == "smagorinsky") return Turbulence::Smagorinsky;
  if (model == "vreman") return Turbulence::Vreman;
  const bool is_chosen = settings.number("smagorinsky") > 0 && is_turbulent();
  return model == "wall_model" || is_chosen ? Turbulence::WallModel : Turbulence::Smagorinsky;
}

Turbulence Scales::turbulence() const {
  return keeps_moments(domain.storage) ? wanted_turbulence() : Turbulence::Smagorinsky;
}

double Scales::cell_reynolds() const {
  return std::max({has_wind() ? speed() * peak_ratio() : 0, walls.allowed, openings.top * domain.root_stride(),
                   openings.measured_top * openings.stride_at_top}) *
         domain.spacing / viscosity();
}

double Scales::boundary_layer(double top_speed) const {
  return std::sqrt(viscosity() * openings.diameter / (top_speed / 2));
}

double Scales::refinement_for_walls() const {
  constexpr double kCellsInThroat = 8;
  constexpr double kCellsInDuct = 16;
  // Nothing but the flow through it must set the top speed.
  const bool has_throat = openings.throat > 0 && !has_wind() && walls.allowed == 0 && buoyancy() == 0;
  const double at_top = domain.spacing * openings.stride_at_top;
  const double at_openings = domain.spacing * domain.root_stride();
  const double for_throat = has_throat ? kCellsInThroat * at_top / openings.throat : 0;
  if (models_walls())
    return std::max(for_throat, kCellsInDuct * at_openings * (domain.is_2d() ? 2 : 1) / openings.diameter);
  return std::max({cell_reynolds() / kMaxCellReynolds, at_openings / boundary_layer(openings.top),
                   at_top / boundary_layer(openings.measured_top), for_throat});
}

// A flat plate's at its end: of the order of L / sqrt(Re) or, if it is turbulent, 0.37 L / Re^(1/5).
double Scales::layer_on_body() const {
  const double length = body->length();
  const double reynolds = std::max(speed(), walls.nominal) * length / viscosity();
  return models_walls() ? 0.37 * length * std::pow(reynolds, -0.2) : length / std::sqrt(reynolds);
}

double Scales::rotor_diameter() const {
  const bool spins = body != nullptr && !domain.is_2d() && settings[body->object().key("rpm")] != Value(0.0);
  return spins ? 2 * body->spin_radius() : 0;
}

double Scales::spacing_for_loads() const {
  constexpr double kCellsAlongBody = 10;
  constexpr double kCellsInTurbulentLayer = 6;
  return std::min(layer_on_body() / (models_walls() ? kCellsInTurbulentLayer : 1),
                  std::max(body->length(), body->thickness()) / kCellsAlongBody);
}

double Scales::length_of(const Body* wall) const {
  if (has_openings() && !has_wind()) return openings.diameter;
  if (wall != nullptr) return wall->length();
  return settings.word("start") == "vortex" ? domain.size().y / (2 * pi) : domain.size().y;
}

double Scales::viscosity() const {
  constexpr double kMinNumber = 1e-6;
  if (const double wanted = settings.number("heat.rayleigh"); wanted > 0 && buoyancy() > 1e-12) {
    return std::sqrt(buoyancy() * std::pow(heat_length(), 3) * settings.number("prandtl") /
                     std::max(wanted, kMinNumber));
  }
  const double wanted = settings.number("reynolds");
  return wanted > 0 ? speed() * length_of(body_at_start) / std::max(wanted, kMinNumber) : settings.number("viscosity");
}

double Scales::reference_area() const {
  const std::string key = body != nullptr ? body->object().key("reference_area") : "body.reference_area";
  const double given = settings.schema().has(key) ? settings.number(key) : 0;
  if (given > 0 || body == nullptr) return given;
  // A sheet seen edge on has no frontal area.
  if (settings.word(body->object().key("reference")) == "frontal" && frontal_area() > 0) return frontal_area();
  return body->plan_area() > 0 ? body->plan_area() : body->mesh().area();
}

double Scales::max_diffusivity() const {
  double most = 0;
  for (const std::string& name : species_names(settings))
    most = std::max(most, diffusivity_of(settings, name, viscosity()));
  return most;
}

double Scales::refinement_for_transfer(double diffusivity) const {
  const double for_flow = std::max(has_openings() ? refinement_for_walls() : 0,
                                   body != nullptr ? wall_spacing() / spacing_for_loads() / 1.002 : 0);
  return models_walls() ? for_flow : std::max(for_flow, wall_spacing() / transfer_layer(diffusivity));
}

// It is thinner than that of the velocity by the cube root of the Prandtl number.
double Scales::transfer_layer(double diffusivity) const {
  const double length = body != nullptr ? body->length() : has_openings() ? openings.diameter : domain.longest_side();
  const double fastest = std::max(
      {has_wind() ? speed() : 0, walls.nominal, free_fall_speed(), std::max(openings.top, openings.measured_top) / 2});
  return std::sqrt(viscosity() * length / fastest) * std::cbrt(diffusivity / viscosity());
}

double Scales::resolution_for_transfer(double most) const {
  constexpr double kCellsInLayer = 1.5;
  double wanted = 0;
  for (const std::string& species : species_names(settings)) {
    const double needed = domain.longest_side() / transfer_layer(diffusivity_of(settings, species, viscosity()));
    if (needed <= most && passes_walls(settings, species)) wanted = std::max(wanted, kCellsInLayer * needed);
  }
  return std::min(wanted, most);
}

int Scales::heat_axis() const {
  const std::string& source = settings.word("heat.source");
  if (!has_heat() || source == "body" || source == "none") return -1;
  return source == "side" ? 0 : domain.up();
}

double Scales::heat_length() const { return heat_axis() >= 0 ? domain.size()[heat_axis()] : reference_length(); }

double Scales::buoyancy() const {
  if (!has_heat()) return 0;
  return settings.number("heat.gravity") * settings.number("heat.expansion") * settings.number("heat.difference");
}

double Scales::rayleigh() const { return buoyancy() * std::pow(heat_length(), 3) / (viscosity() * diffusivity()); }

double Scales::time_step_for(double fastest) const {
  const double h = domain.spacing;
  const double given = settings.number("lattice_speed");
  // The second bound keeps the relaxation time at or below 1.
  const double step = given > 0 ? std::max(given, 1e-6) * h / fastest
                                : std::min(kDefaultLatticeSpeed * h / fastest, h * h / (6 * viscosity()));
  const double diffusivity = max_diffusivity();
  return diffusivity > 0 ? std::min(step, kMaxDiffusivity * h * h / diffusivity) : step;
}

Collision Scales::collision() const {
  Collision collision = collision_of(settings, relaxation_time());
  // The model would add to the friction of a laminar flow.
  if ((has_openings() || models_walls()) && cell_reynolds() <= kMaxCellReynolds) collision.smagorinsky = 0;
  if (turbulence() == Turbulence::Vreman) collision.smagorinsky = 0;
  collision.viscosity = static_cast<float>(in_lattice(viscosity()));
  return collision;
}

// Vreman's rule for matching the two models in isotropic turbulence.
float Scales::vreman_constant() const { return static_cast<float>(2.5 * std::pow(settings.number("smagorinsky"), 2)); }

Wind Scales::wind() const {
  const float mean = has_wind() ? static_cast<float>(speed() / unit_speed()) : 0;
  const bool is_parabolic = settings.word("inlet") == "parabolic" && domain.grid.faces.low.x == Boundary::Inlet;
  return is_parabolic ? Wind::parabolic(mean, domain.grid)
                      : Wind{.speed = mean, .direction = wind_axes(settings)[0].as<float>()};
}

BodyForce Scales::body_force() const {
  const double per_acceleration = time_step / unit_speed();
  BodyForce body_force{.force = static_cast<float>(settings.number("acceleration") * per_acceleration),
                       .up = domain.up(),
                       .buoyancy = static_cast<float>(buoyancy() * per_acceleration)};
  if (heat_axis() == 0) body_force.reference_value = 0.5F;
  if (heat_axis() > 0 && domain.grid.faces.are_closed()) {
    body_force.reference_slope = -1 / static_cast<float>(domain.grid.cells[domain.up()]);
    body_force.reference_value = 1 + body_force.reference_slope / 2;
  }
  return body_force;
}

}  // namespace dynascope::fluid
