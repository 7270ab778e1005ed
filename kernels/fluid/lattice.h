// The lattice Boltzmann solver, in lattice units.
#pragma once

#include <span>

#include "kernels/core/capsule.h"
#include "kernels/core/state.h"
#include "kernels/fluid/cell_kernels.h"
#include "kernels/fluid/obstacle.h"

namespace dynascope::fluid {

class Lattice {
 public:
  // Starts at rest, with no body.
  Lattice(Executor& executor, Int3 cells, Faces faces);

  static double bytes_needed(Int3 cells);

  void start(float stream, float vortex);
  void set_physics(const Collision& collision, float wind);
  // Takes triangles as Obstacle does. Cells that the body uncovers start at rest.
  void set_body(std::span<const Double3> corners);
  // Makes cells solid, or takes that back. The body stays as it is.
  void draw(std::span<const Capsule> capsules, bool solid);
  void scale_flow(float factor);
  void advance(Index steps);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Int3 cells() const { return populations_.cells; }
  [[nodiscard]] Index fluid_cells() const { return cell_count(cells()) - obstacle_.solid_cells(); }
  // 1 in each cell that was drawn. Null before the first stroke.
  [[nodiscard]] const float* drawn() const { return drawn_.data(); }
  [[nodiscard]] FlowSummary summary() const;
  [[nodiscard]] Double3 body_force() const;

  void write_velocity(Float3* out, float scale) const;
  void write_pressure(float* out, float scale) const;
  void write_solid(float* out) const;
  void write_vorticity(const Float3* velocity, float spacing, Float3* out) const;
  void write_q_criterion(const Float3* velocity, float spacing, float* out) const;

 private:
  void place_obstacle();
  void list_drawing(StateVisitor& visitor);
  void stream_and_collide();
  void apply_boundaries();
  [[nodiscard]] FlowReader reader() const { return {populations_, obstacle_.voxels(), collision_.force}; }

  Executor& executor_;
  Faces faces_;
  Buffer<float> values_;
  Populations populations_;
  std::vector<Double3> corners_;
  Buffer<float> drawn_;
  Drawing drawing_;
  Obstacle obstacle_;
  Buffer<float> last_sent_;
  Collision collision_;
  float wind_ = 0;
  Buffer<Float3> outlet_velocities_;
  Buffer<ExactSum> outlet_flows_;  // two: one is summed while the other is cleared
  int outlet_turn_ = 0;
};

}  // namespace dynascope::fluid
