// Samples of the flow at points: smoke tracers, and the pressure and friction on a mesh.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/blocks.h"
#include "kernels/fluid/cell_kernels.h"
#include "kernels/fluid/wall_law.h"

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

// The cell of the finest grid that is nearest to a point.
HOST_DEVICE Int3 nearest_cell(Float3 point, Int3 cells) {
  Int3 cell;
  UNROLL
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = static_cast<int>(clamp(floorf(point[axis] + 0.5F), 0.0F, static_cast<float>(cells[axis] - 1)));
  return cell;
}

// One tick of several steps, by the two-step Adams-Bashforth rule, for the tracers in one block.
struct MoveTracers {
  LatticeGrid finest;
  BlockRegion region;
  FlowReader reader;
  Rake rake;
  float steps;
  int released;  // the index, within each nozzle's tracers, of the one released now
  const Tracer* tracers;
  Tracer* moved;
  Slab own;

  [[nodiscard]] HOST_DEVICE bool stays_inside(Float3& position) const {
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<float>(finest.cells[axis]);
      if (finest.faces.periodic(axis)) position[axis] -= size * floorf((position[axis] + 0.5F) / size);
      if (!(position[axis] >= -0.5F && position[axis] <= size - 0.5F)) return false;
    }
    return true;
  }

  HOST_DEVICE void operator()(Index i) const {
    const Float3 origin = rake.nozzle(static_cast<int>(i / rake.per_nozzle));
    const bool starts = i % rake.per_nozzle == released;
    Tracer tracer = starts ? Tracer{origin, {}, 0} : tracers[i];
    if (const Int3 cell = region.cell_of(nearest_cell(tracer.position, finest.cells));
        !region.owns(cell) || !own.holds(cell))
      return;
    Sample here;
    bool is_alive =
        tracer.age >= 0 &&
        reader.interpolate(region.from_finest(tracer.position), [](Int3 /*cell*/) { return true; }, here) > 0;
    const Float3 before = starts ? here.velocity : tracer.velocity;
    tracer = {tracer.position + (here.velocity * 1.5F - before * 0.5F) * steps, here.velocity, tracer.age + 1};
    is_alive = is_alive && stays_inside(tracer.position);
    moved[i] = is_alive ? tracer : Tracer{origin, {}, -1};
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

// Samples the flow at two distances along each vertex's normal, and extrapolates the pressure linearly to the wall.
struct WriteSurfaceFields {
  enum Column : std::uint8_t { Pressure, Coefficient, WallUnits, Columns };
  static constexpr float kNear = 1.25F;
  Int3 finest_cells;  // the mesh and its motion are in those
  BlockRegion region;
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
  WallLaw law;
  Double3* points;
  float* columns;

  HOST_DEVICE float probe(Float3 point, Float3 normal, float distance, Sample& found) const {
    const auto is_outside = [&](Int3 cell) { return dot(cell.as<float>() - point, normal) > 0; };
    return reader.interpolate(point + normal * distance, is_outside, found);
  }

  HOST_DEVICE void operator()(Index i) const {
    const Double3 position = pose.to_world(vertices[i]);
    points[i] = (position + Double3{0.5, 0.5, 0.5}) * spacing + origin;
    if (!region.owns(region.cell_of(nearest_cell(position.as<float>(), finest_cells)))) return;
    Float3 point = region.from_finest(position).as<float>();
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
    const Float3 slip = near.velocity - motion.at(position.as<float>());
    const float reynolds = length(slip - normal * dot(slip, normal)) * static_cast<float>(region.stride()) / viscosity;
    columns[Pressure * count + i] = pressure_offset + pressure * pressure_scale;
    columns[Coefficient * count + i] = pressure / (0.5F * wind * wind);
    columns[WallUnits * count + i] = law.line_through(reynolds, kNear).wall_units;
  }
};

}  // namespace dynascope::fluid
