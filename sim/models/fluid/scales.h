// Conversions between physical units and lattice units.
#pragma once

#include "kernels/fluid/eddy_kernels.h"
#include "sim/models/fluid/body.h"

namespace dynascope::fluid {

// Mach 0.14, for compressibility errors of about 1%.
constexpr double kDefaultLatticeSpeed = 0.08;

// Above this Reynolds number of one cell, the lattice needs an eddy viscosity, which misjudges the friction at walls.
constexpr double kMaxCellReynolds = 80;

// Of the fastest point of any object, in m/s.
struct WallSpeeds {
  double nominal = 0;  // when it was last set
  double allowed = 0;  // what the time step allows for
  bool varies = false;
  bool has_own_objects = false;  // any but the stock body
};

// Of the flow through the inlets and outlets, in m/s. It holds only doubles, so that it is checkpointed as an array.
struct OpeningSpeeds {
  double mean = 0;           // through the first inlet, at its highest
  double diameter = 0;       // of that inlet, in m. It is 0 if there are no openings
  double top = 0;            // the highest that the given flows are known to cause
  double likely_top = 0;     // the same, with an estimate of what given pressures cause
  double measured_top = 0;   // in the flow, of late
  double fastest = 0;        // what the time step allows for, so that pressure also compresses the fluid little
  double throat = 0;         // the width in which the flow of late would reach its top speed; 0 if that is not known
  double stride_at_top = 1;  // the size of the cells that have to resolve that flow, in the finest
  double sought_at = 0;
  double horizon = 0;  // the time over which these were sought
};

// A temporary view of a run. It caches nothing.
struct Scales {
  const Settings& settings;
  const Domain& domain;
  const Body* body;  // the first wall; null if there is none
  double time_step;
  WallSpeeds walls;
  const Body* body_at_start;  // it fixes the viscosity that `reynolds` gives
  OpeningSpeeds openings;
  double heat_span = 1;                // the range of the temperatures, over heat.difference
  int wall_level = domain.levels - 1;  // the coarsest that has a part of a wall

  [[nodiscard]] bool has_openings() const { return openings.diameter > 0; }
  // It has none if it has objects of its own, and nothing else that `speed` would drive.
  [[nodiscard]] bool has_wind() const;
  // The wind's or, with no wind, the first inlet's or the fastest wall's.
  [[nodiscard]] double speed() const;
  // The inlet profile's peak speed over its mean.
  [[nodiscard]] double peak_ratio() const;
  // The largest of the wind's peak speed, those of the fastest wall and opening, and the free-fall speed of cold fluid.
  [[nodiscard]] double fastest_speed() const;
  [[nodiscard]] double reference_length() const { return length_of(body); }
  // Or, with no wall, that of the flow.
  [[nodiscard]] double length_of(const Body* wall) const;
  [[nodiscard]] double viscosity() const;
  [[nodiscard]] double reynolds() const { return speed() * reference_length() / viscosity(); }
  // Whether the boundary layers are turbulent.
  [[nodiscard]] bool is_turbulent() const;
  // If the lattice stored moments.
  [[nodiscard]] Turbulence wanted_turbulence() const;
  [[nodiscard]] Turbulence turbulence() const;
  [[nodiscard]] bool models_walls() const { return turbulence() == Turbulence::WallModel; }
  // By the highest speed that is given or has been seen.
  [[nodiscard]] double cell_reynolds() const;
  // Whether the friction of a flow through openings can be trusted.
  [[nodiscard]] bool resolves_walls() const { return refinement_for_walls() <= 1; }
  // How many times smaller the cells must be for that.
  [[nodiscard]] double refinement_for_walls() const;
  // In a duct as wide as the first inlet, whose flow peaks at this speed: about the diameter over the root of Re.
  [[nodiscard]] double boundary_layer(double top_speed) const;
  // The thickness of the boundary layer on the first wall.
  [[nodiscard]] double layer_on_body() const;
  // The largest cells that give the loads on the first wall.
  [[nodiscard]] double spacing_for_loads() const;
  [[nodiscard]] double wall_spacing() const { return std::ldexp(domain.spacing, domain.levels - 1 - wall_level); }
  [[nodiscard]] bool resolves_loads() const { return body == nullptr || wall_spacing() <= 1.002 * spacing_for_loads(); }
  // Of the body, if that spins in 3D; otherwise 0.
  [[nodiscard]] double rotor_diameter() const;
  // Whether its rim outruns any wind.
  [[nodiscard]] bool is_rotor() const { return rotor_diameter() > 0 && (!has_wind() || walls.nominal > speed()); }
  [[nodiscard]] double frontal_area() const { return body != nullptr ? body->frontal_area() : 0; }
  [[nodiscard]] double blockage() const { return frontal_area() / (domain.size().y * domain.size().z); }
  [[nodiscard]] double reference_area() const;

  // Of all species; 0 if there is none.
  [[nodiscard]] double max_diffusivity() const;
  // How many times smaller the cells must be to give what a species with this diffusivity exchanges with the walls.
  [[nodiscard]] double refinement_for_transfer(double diffusivity) const;
  // The thickness of its layer on them, in laminar flow.
  [[nodiscard]] double transfer_layer(double diffusivity) const;
  // That suits the thinnest such layer which `most` cells along the longest side can resolve, or 0.
  [[nodiscard]] double resolution_for_transfer(double most) const;
  [[nodiscard]] bool has_heat() const { return settings.word("scalar") == "heat"; }
  // From the hot face to the cold one, or -1 if no face is heated.
  [[nodiscard]] int heat_axis() const;
  [[nodiscard]] double heat_length() const;
  [[nodiscard]] double buoyancy() const;
  [[nodiscard]] double free_fall_speed() const { return std::sqrt(std::abs(buoyancy()) * heat_span * heat_length()); }
  [[nodiscard]] double diffusivity() const { return viscosity() / settings.number("prandtl"); }
  [[nodiscard]] double rayleigh() const;

  // The step for a flow whose fastest part has this speed.
  [[nodiscard]] double time_step_for(double fastest) const;
  // One cell per step, in m/s.
  [[nodiscard]] double unit_speed() const { return domain.spacing / time_step; }
  // One cell of fluid per step, in m³/s, or in 2D for a metre of depth.
  [[nodiscard]] double unit_flow() const {
    return unit_speed() * domain.spacing * (domain.is_2d() ? 1 : domain.spacing);
  }
  [[nodiscard]] double unit_pressure() const { return settings.number("density") * unit_speed() * unit_speed(); }
  [[nodiscard]] double in_lattice(double diffusivity) const { return diffusivity / (unit_speed() * domain.spacing); }
  [[nodiscard]] double relaxation_time() const { return 0.5 + 3 * in_lattice(viscosity()); }

  [[nodiscard]] Collision collision() const;
  [[nodiscard]] float vreman_constant() const;
  [[nodiscard]] Wind wind() const;
  [[nodiscard]] BodyForce body_force() const;
};

}  // namespace dynascope::fluid
