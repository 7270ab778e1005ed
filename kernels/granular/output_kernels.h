// Outputs of a particle system: its totals, and its grains, contacts and walls for drawing and export.
#pragma once

#include "kernels/core/network.h"
#include "kernels/core/particle.h"
#include "kernels/granular/list_kernels.h"

namespace dynascope::granular {

// The quantities that are checked throughout a run.
struct MonitorGrains {
  struct Result {
    Index mass_below = 0;  // in fixed point
    float max_speed = 0;   // infinite if any is not a number

    HOST_DEVICE void merge(const Result& other) {
      mass_below += other.mass_below;
      max_speed = max(max_speed, other.max_speed);
    }
  };
  Grains grains;
  double level;
  double per_mass;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const float speed = length(grains.motions[i].velocity);
    const bool is_below = grains.box.position(grains.positions[i]).z < level;
    result.merge(
        {is_below ? static_cast<Index>(grains.spins[i].mass * per_mass) : 0, speed <= FLT_MAX ? speed : HUGE_VALF});
  }
};

struct GrainTotals {
  Index count = 0;
  Index contacts = 0;
  double mass = 0;
  double kinetic = 0;
  double rotational = 0;
  Double3 moment;
  Double3 second_moment;
  Double3 piled_moment;  // of the grains that are nearly at rest: x is outwards from the z axis

  HOST_DEVICE void merge(const GrainTotals& other) {
    count += other.count;
    contacts += other.contacts;
    mass += other.mass;
    kinetic += other.kinetic;
    rotational += other.rotational;
    moment = moment + other.moment;
    second_moment = second_moment + other.second_moment;
    piled_moment = piled_moment + other.piled_moment;
  }
};

struct SumGrains {
  using Result = GrainTotals;
  Grains grains;
  RowsView<Pair> pairs;
  RowsView<WallContact> wall_contacts;
  float resting_speed;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Spin spin = grains.spins[i];
    const Double3 p = grains.box.position(grains.positions[i]);
    const Float3 velocity = grains.motions[i].velocity;
    const float radius = grains.positions[i].radius;
    const Float3 momentum =
        grains.has_polyhedra ? grains.orientations[i].momentum : spin.rate * (0.4F * spin.mass * radius * radius);
    GrainTotals one{1,
                    0,
                    spin.mass,
                    0.5 * spin.mass * dot(velocity, velocity),
                    0.5 * dot(momentum, spin.rate),
                    p * spin.mass,
                    Double3{p.x * p.x, p.y * p.y, p.z * p.z} * spin.mass};
    for (Index k = pairs.first(i); k < pairs.ends[i]; ++k) one.contacts += pairs.items[k].in_contact() ? 2 : 0;
    for (Index k = wall_contacts.first(i); k < wall_contacts.ends[i]; ++k)
      one.contacts += wall_contacts.items[k].overlap.depth > 0 ? 1 : 0;
    if (length(velocity) < resting_speed)
      one.piled_moment = Double3{std::sqrt(p.x * p.x + p.y * p.y), 0, p.z} * spin.mass;
    result.merge(one);
  }
};

// Adds each contact's force and torque to its wall's six sums, in fixed point.
struct AddWallLoads {
  Grains grains;
  RowsView<WallContact> contacts;
  const int* near_grains;
  Walls walls;
  double per_force;
  double per_torque;
  Index* sums;

  HOST_DEVICE void operator()(Index near) const {
    const Index i = near_grains[near];
    for (Index k = contacts.first(i); k < contacts.ends[i]; ++k) {
      const WallContact& contact = contacts.items[k];
      if (contact.last_normal == Float3{}) continue;
      const Facet& facet = walls.facets[contact.facet];
      const Double3 force = contact.wrench.force.as<double>();
      const Double3 arm = walls.states[facet.frame].pose.from_centre(grains.box.position(grains.positions[i]));
      const Double3 torque = contact.wrench.torque.as<double>() + cross(arm, force);
      const auto in_units = [](double value) { return static_cast<Index>(std::fabs(value) < 1e17 ? rint(value) : 0); };
      for (int axis = 0; axis < 3; ++axis) {
        atomic_add(sums[6 * facet.wall + axis], -in_units(force[axis] * per_force));
        atomic_add(sums[6 * facet.wall + 3 + axis], -in_units(torque[axis] * per_torque));
      }
    }
  }
};

// The solid fraction near a point, weighted by a tent function, or uniformly along periodic axes.
struct SumSolidFraction {
  struct Result {
    double volume = 0;

    HOST_DEVICE void merge(const Result& other) { volume += other.volume; }
  };
  Grains grains;
  Double3 centre;
  Double3 half_width;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Double3 p = grains.box.position(grains.positions[i]) - centre;
    const double radius = grains.positions[i].radius;
    double volume = grains.kinds[grains.motions[i].kind].volume * radius * radius * radius;
    for (int axis = 0; axis < 3; ++axis) {
      volume *= grains.box.is_periodic[axis] != 0
                    ? 0x1p-32 / grains.box.unit[axis]
                    : max(1 - std::fabs(p[axis]) / half_width[axis], 0.0) / half_width[axis];
    }
    result.volume += volume;
  }
};

struct WriteGrains {
  // In the order of the output's attributes.
  enum Column : std::uint8_t {
    Speed,
    Diameter,
    Material,
    Layer,
    Id,
    Velocity,
    Rate = Velocity + 3,
    Orientation = Rate + 3,
    Columns = Orientation + 4
  };
  Grains grains;
  Index count;
  float per_layer;
  Double3* points;
  Particle* particles;
  float* columns;
  const int* order = nullptr;  // null, or the grain for each row

  HOST_DEVICE void operator()(Index row) const {
    const Index i = order != nullptr ? order[row] : row;
    const Motion motion = grains.motions[i];
    const Kind& kind = grains.kinds[motion.kind];
    const Quaternion rotation = grains.orientations != nullptr ? grains.orientations[i].rotation : Quaternion{};
    const int id = grains.tags[i].id;
    points[row] = grains.box.position(grains.positions[i]);
    particles[row] = {rotation.vector, rotation.scalar, grains.positions[i].radius, kind.first_bound,
                      kind.hull.face_count};
    const auto write = [&](int column, float value) { columns[column * count + row] = value; };
    write(Speed, length(motion.velocity));
    write(Diameter, 2 * grains.equivalent_radius(i));
    write(Material, static_cast<float>(motion.kind + 1));
    write(Layer, static_cast<float>(static_cast<int>(static_cast<float>(id) * per_layer) % 8 + 1));
    reinterpret_cast<int*>(columns)[Id * count + row] = id;
    write(Orientation, rotation.scalar);
    for (int axis = 0; axis < 3; ++axis) {
      write(Velocity + axis, motion.velocity[axis]);
      write(Rate + axis, grains.spins[i].rate[axis]);
      write(Orientation + 1 + axis, rotation.vector[axis]);
    }
  }
};

struct ContactRecord {
  Double3 from;
  Double3 to;
  float normal_force;
  float shear_force;
  int ids[2];
};

// The contacts between grains whose elastic normal force is at least `min_force`.
struct EmitContacts {
  using Item = ContactRecord;
  Grains grains;
  Pairs pairs;
  float min_force;

  template <class Emit>
  HOST_DEVICE void operator()(Index p, Emit emit) const {
    const Pair pair = pairs.items[p];
    if (!pair.in_contact()) return;
    const int i = pair.first();
    const int j = pair.second();
    const Float3 separation = grains.box.displacement(grains.positions[i], grains.positions[j]);
    EffectiveContact effective{{}, grains.positions[i].radius + grains.positions[j].radius - length(separation), 1};
    if (grains.has_polyhedra)
      effective = find_overlap(grains.collider(i, {}), grains.collider(j, separation)).effective();
    if (effective.depth <= 0) return;
    const ContactLaw& law = grains.law(grains.motions[i].kind, grains.motions[j].kind);
    const float stiffness_factor =
        law.stiffness_factor(reduced(grains.equivalent_radius(i), grains.equivalent_radius(j)), effective.depth);
    const float force = effective.depth_gain * law.elastic_force(law.normal * stiffness_factor, effective.depth);
    const Double3 from = grains.box.position(grains.positions[i]);
    if (force >= min_force)
      emit({from,
            from + separation.as<double>(),
            force,
            length(pairs.shears[p]),
            {grains.tags[i].id, grains.tags[j].id}});
  }
};

struct UnpackContacts {
  const ContactRecord* records;
  Index count;
  Double3* points;
  Segment* ends;
  float* columns;

  HOST_DEVICE void operator()(Index i) const {
    const ContactRecord record = records[i];
    points[2 * i] = record.from;
    points[2 * i + 1] = record.to;
    ends[i] = {static_cast<int>(2 * i), static_cast<int>(2 * i + 1)};
    columns[i] = record.normal_force;
    columns[count + i] = record.shear_force;
    for (int k = 0; k < 2; ++k) reinterpret_cast<int*>(columns)[(2 + k) * count + i] = record.ids[k];
  }
};

// Blends the impulse since the last call into each facet's running mean pressure.
struct AveragePressure {
  const Facet* facets;
  FacetLoad* loads;
  float* pressures;
  float force_per_unit;
  float blend;

  HOST_DEVICE void operator()(Index i) const {
    pressures[i] += blend * (static_cast<float>(loads[i].impulse) * force_per_unit / facets[i].area - pressures[i]);
    loads[i].impulse = 0;
  }
};

// The facets of an absent wall are written with zero size.
struct WriteFacets {
  Walls walls;
  const FacetLoad* loads;
  float wear_unit;
  Double3* points;
  Int3* triangles;
  float* wear;

  HOST_DEVICE void operator()(Index i) const {
    const Facet& facet = walls.facets[i];
    const FrameState& wall = walls.states[facet.frame];
    for (int k = 0; k < 3; ++k)
      points[3 * i + k] = wall.pose.to_world(facet.centre + facet.corners[k].as<double>() * (wall.is_present ? 1 : 0));
    triangles[i] = Vec3<Index>{3 * i, 3 * i + 1, 3 * i + 2}.as<int>();
    wear[i] = static_cast<float>(loads[i].wear) * wear_unit / facet.area;
  }
};

}  // namespace dynascope::granular
