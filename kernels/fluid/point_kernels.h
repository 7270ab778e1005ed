// What is read from the flow at points: smoke, and the pressure and friction on a mesh.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

struct Tracer {
  Float3 place;
  Float3 velocity;
  float age;  // in ticks; below 0 while it waits at its nozzle
};

// Nozzles stand in a box, and each has a string of tracers that take turns to start again from it.
struct Rake {
  Float3 centre;
  Float3 size;
  int nozzles;
  int string;

  // Evenly in the box, by the additive recurrence of the plastic number.
  [[nodiscard]] HOST_DEVICE Float3 nozzle(int number) const {
    const auto k = static_cast<float>(number);
    const auto spread = [](float value) { return value - floorf(value) - 0.5F; };
    return centre + Float3{size.x * spread(0.5F + k * 0.7548777F),
                           size.y * ((k + 0.5F) / static_cast<float>(nozzles) - 0.5F),
                           size.z * spread(0.5F + k * 0.618034F)};
  }
};

// One tick of several steps, by the two-step Adams-Bashforth rule.
struct MoveTracers {
  FlowReader reader;
  Rake rake;
  float steps;
  int turn;  // the place in each string of the tracer that starts now
  Tracer* tracers;
  Slab own;  // the others' tracers are left as zeros

  [[nodiscard]] HOST_DEVICE bool is_own(Float3 place) const {
    const int size = own.cells[own.axis];
    const auto layer = static_cast<int>(floorf(place[own.axis]));
    return own.holds(unit_step(own.axis) *
                     (reader.faces.periodic(own.axis) ? (layer % size + size) % size : clamp(layer, 0, size - 1)));
  }

  [[nodiscard]] HOST_DEVICE bool stays_inside(Float3& place) const {
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<float>(reader.flow.cells[axis]);
      if (reader.faces.periodic(axis)) place[axis] -= size * floorf((place[axis] + 0.5F) / size);
      if (!(place[axis] >= -0.5F && place[axis] <= size - 0.5F)) return false;
    }
    return true;
  }

  HOST_DEVICE void operator()(Index i) const {
    const Float3 home = rake.nozzle(static_cast<int>(i / rake.string));
    const bool starts = i % rake.string == turn;
    Tracer tracer = starts ? Tracer{home, {}, 0} : tracers[i];
    if (!is_own(tracer.place)) {
      tracers[i] = {};
      return;
    }
    Sample here;
    bool lives = tracer.age >= 0 && reader.between(tracer.place, [](Int3 /*cell*/) { return true; }, here) > 0;
    const Float3 before = starts ? here.velocity : tracer.velocity;
    tracer = {tracer.place + (here.velocity * 1.5F - before * 0.5F) * steps, here.velocity, tracer.age + 1};
    lives = lives && stays_inside(tracer.place);
    tracers[i] = lives ? tracer : Tracer{home, {}, -1};
  }
};

struct ListSmoke {
  using Item = Tracer;
  const Tracer* tracers;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (tracers[i].age >= 0) emit(tracers[i]);
  }
};

struct WriteSmoke {
  const Tracer* tracers;
  Index count;
  double spacing;
  float speed_scale;
  float tick_time;
  Double3* points;
  float* columns;  // speed, then age

  HOST_DEVICE void operator()(Index i) const {
    points[i] = (tracers[i].place.as<double>() + Double3{0.5, 0.5, 0.5}) * spacing;
    columns[i] = length(tracers[i].velocity) * speed_scale;
    columns[count + i] = tracers[i].age * tick_time;
  }
};

// The first cell's distance from the wall in wall units, from the speed at `distance`, by the law of Werner and Wengle
// (1991): linear up to 11.81, and a seventh root beyond.
HOST_DEVICE float wall_units_per_cell(float speed, float distance, float viscosity) {
  const float reynolds = speed * distance / viscosity;
  return (reynolds < 11.81F * 11.81F ? sqrtf(reynolds) : elementary::pow(reynolds / 8.3F, 0.875F)) / distance;
}

// Reads the flow at two distances out from each vertex. The pressure at the wall continues the line through them.
struct WriteSkin {
  enum Column : std::uint8_t { Pressure, Coefficient, WallUnits, Columns };
  static constexpr float kNear = 1.25F;
  FlowReader reader;
  Pose pose;
  RigidVelocity<float> motion;
  const Double3* vertices;
  const Float3* normals;
  Index count;
  double spacing;
  float pressure_scale;
  float wind;
  float viscosity;
  Double3* points;
  float* columns;

  HOST_DEVICE float probe(Float3 point, Float3 normal, float distance, Sample& found) const {
    const auto is_outside = [&](Int3 cell) { return dot(cell.as<float>() - point, normal) > 0; };
    return reader.between(point + normal * distance, is_outside, found);
  }

  HOST_DEVICE void operator()(Index i) const {
    const Double3 place = pose.to_world(vertices[i]);
    points[i] = (place + Double3{0.5, 0.5, 0.5}) * spacing;
    Float3 point = place.as<float>();
    Float3 normal = pose.rotation.as<float>() * normals[i];
    if (reader.flow.dimensions == 2) point.z = normal.z = 0;
    Sample near;
    Sample far;
    if (probe(point, normal, kNear, near) == 0) {
      normal = normal * -1;
      probe(point, normal, kNear, near);
    }
    if (probe(point, normal, 2 * kNear, far) == 0) far = near;
    const float pressure = (2 * near.density - far.density) / 3;
    const Float3 slip = near.velocity - motion.at(point);
    columns[Pressure * count + i] = pressure * pressure_scale;
    columns[Coefficient * count + i] = pressure / (0.5F * wind * wind);
    columns[WallUnits * count + i] = wall_units_per_cell(length(slip - normal * dot(slip, normal)), kNear, viscosity);
  }
};

}  // namespace dynascope::fluid
