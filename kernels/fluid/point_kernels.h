// Samples of the flow at points: smoke tracers, and the pressure and friction on a mesh.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

struct Tracer {
  Float3 position;
  Float3 velocity;
  float age;  // in ticks; below 0 while it waits at its nozzle
};

// A box of nozzles. Each has a fixed number of tracers, which it releases again in rotation.
struct Rake {
  Float3 centre;
  Float3 size;
  int nozzles;
  int per_nozzle;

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
  int released;  // the index, within each nozzle's tracers, of the one released now
  Tracer* tracers;
  Slab own;  // tracers on other ranks are set to zero

  [[nodiscard]] HOST_DEVICE bool is_own(Float3 position) const {
    const int size = own.cells[own.axis];
    const auto layer = static_cast<int>(floorf(position[own.axis]));
    return own.holds(unit_step(own.axis) *
                     (reader.faces.periodic(own.axis) ? (layer % size + size) % size : clamp(layer, 0, size - 1)));
  }

  [[nodiscard]] HOST_DEVICE bool stays_inside(Float3& position) const {
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<float>(reader.flow.cells[axis]);
      if (reader.faces.periodic(axis)) position[axis] -= size * floorf((position[axis] + 0.5F) / size);
      if (!(position[axis] >= -0.5F && position[axis] <= size - 0.5F)) return false;
    }
    return true;
  }

  HOST_DEVICE void operator()(Index i) const {
    const Float3 origin = rake.nozzle(static_cast<int>(i / rake.per_nozzle));
    const bool starts = i % rake.per_nozzle == released;
    Tracer tracer = starts ? Tracer{origin, {}, 0} : tracers[i];
    if (!is_own(tracer.position)) {
      tracers[i] = {};
      return;
    }
    Sample here;
    bool is_alive =
        tracer.age >= 0 && reader.interpolate(tracer.position, [](Int3 /*cell*/) { return true; }, here) > 0;
    const Float3 before = starts ? here.velocity : tracer.velocity;
    tracer = {tracer.position + (here.velocity * 1.5F - before * 0.5F) * steps, here.velocity, tracer.age + 1};
    is_alive = is_alive && stays_inside(tracer.position);
    tracers[i] = is_alive ? tracer : Tracer{origin, {}, -1};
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
  Double3 origin;
  double spacing;
  float speed_scale;
  float tick_time;
  Double3* points;
  float* columns;  // speed, then age

  HOST_DEVICE void operator()(Index i) const {
    points[i] = (tracers[i].position.as<double>() + Double3{0.5, 0.5, 0.5}) * spacing + origin;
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

// Samples the flow at two distances along each vertex's normal, and extrapolates the pressure linearly to the wall.
struct WriteSurfaceFields {
  enum Column : std::uint8_t { Pressure, Coefficient, WallUnits, Columns };
  static constexpr float kNear = 1.25F;
  FlowReader reader;
  Pose pose;
  RigidVelocity<float> motion;
  const Double3* vertices;
  const Float3* normals;
  Index count;  // of the rows of each column
  Double3 origin;
  double spacing;
  float pressure_scale;
  float pressure_offset;
  float wind;
  float viscosity;
  Double3* points;
  float* columns;

  HOST_DEVICE float probe(Float3 point, Float3 normal, float distance, Sample& found) const {
    const auto is_outside = [&](Int3 cell) { return dot(cell.as<float>() - point, normal) > 0; };
    return reader.interpolate(point + normal * distance, is_outside, found);
  }

  HOST_DEVICE void operator()(Index i) const {
    const Double3 position = pose.to_world(vertices[i]);
    points[i] = (position + Double3{0.5, 0.5, 0.5}) * spacing + origin;
    Float3 point = position.as<float>();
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
    columns[Pressure * count + i] = pressure_offset + pressure * pressure_scale;
    columns[Coefficient * count + i] = pressure / (0.5F * wind * wind);
    columns[WallUnits * count + i] = wall_units_per_cell(length(slip - normal * dot(slip, normal)), kNear, viscosity);
  }
};

}  // namespace dynascope::fluid
