// The lattice Boltzmann solver.
#pragma once

#include <optional>
#include <span>

#include "kernels/core/capsule.h"
#include "kernels/fluid/eddies.h"
#include "kernels/fluid/flow_rows.h"
#include "kernels/fluid/porous_drag.h"
#include "kernels/fluid/transport.h"
#include "kernels/fluid/walls.h"

namespace dynascope::fluid {

class Lattice {
 public:
  // Starts at rest, with no body. The grid's z faces are periodic in 2D. A sparse one has no cells until its
  // bodies are placed.
  Lattice(Executor& executor, const LatticeGrid& grid, Storage storage = Storage::Fp32);

  // Excludes the memory for a body.
  static double bytes_needed(const LatticeGrid& grid, Storage storage, double stored_share = 1);

  // `with_stress` adds the non-equilibrium stress of a sheared wind, for the collision that is set.
  void start(Wind stream, float vortex, bool with_stress = false);
  // The pointers in `body_force` are ignored: the lattice sets them.
  void set_physics(const Collision& collision, Wind wind = {}, const BodyForce& body_force = {});
  void set_gusts(const Gusts& gusts) { walls_.set_gusts(gusts); }
  // Call it after set_physics(). Any model but Smagorinsky's needs a storage of moments.
  void set_turbulence(Turbulence turbulence, float vreman_constant);
  // Their cells must outlast the lattice's steps.
  void set_porous_zones(std::vector<PorousZone> zones) { porous_zones_ = std::move(zones); }
  // Call it after the bodies are placed. The first species is the buoyant one. `region` must outlast the lattice's
  // steps.
  Transport& add_species(std::span<const float> initial, const BlockRegion& region);
  void scale_flow(float factor);
  void advance(Index steps);
  void list_state(StateVisitor& visitor);

  void set_shapes(const mesh::SceneShapes& shapes) { walls_.set_shapes(shapes); }
  // One for each body, as are the poses below. Call it first.
  void set_motions(const std::vector<RigidVelocity<float>>& motions) { walls_.set_motions(motions); }
  // Places the bodies instantly. Cells that they uncover start at rest.
  void place_bodies(std::vector<Pose> poses);
  // Moves the moving bodies by much less than a cell, and refills the cells that they uncover.
  void move_bodies(std::vector<Pose> poses);
  // For a flow that was copied from another lattice: puts the cells that were solid there at rest.
  void clear_solids_of(const Lattice& other);
  // Lets this flow through the bodies' surfaces.
  void set_transpiration(Wind through) { walls_.set_transpiration(through); }
  // In a closed domain, removes this much mass in each step, evenly over the bodies' surfaces.
  void set_mass_sink(float per_step) { walls_.set_mass_sink(per_step); }
  // Call it after the bodies are placed, and before the first step.
  void set_openings(std::span<const OpeningFrame> frames, std::span<const OpeningPoint> points) {
    walls_.set_openings(frames, points);
  }
  [[nodiscard]] OpeningPoints& openings() { return walls_.openings(); }
  [[nodiscard]] std::vector<OpeningSums> measure_openings();
  // Adds cells to the solid mask, or removes them. Bodies are not affected.
  void draw(std::span<const Capsule> capsules, bool solid);

  // On several ranks, updates the halo cells. They stay valid until the flow changes.
  void share_halo();

  [[nodiscard]] const Slab& own() const { return own_; }
  [[nodiscard]] const StoredCells& stored() const { return stored_; }
  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] const LatticeGrid& grid() const { return grid_; }
  [[nodiscard]] Int3 cells() const { return grid_.cells; }
  [[nodiscard]] const Collision& collision() const { return collision_; }
  [[nodiscard]] Storage storage() const { return flow_.storage; }
  [[nodiscard]] Index fluid_cells() const { return cell_count(cells()) - walls_.solid_cells(); }
  [[nodiscard]] const Walls& walls() const { return walls_; }
  // Null before the first stroke.
  [[nodiscard]] const float* drawn() const { return drawn_.data(); }
  // Null if there is none.
  [[nodiscard]] Transport* transport() { return transport_ ? &*transport_ : nullptr; }
  [[nodiscard]] const Eddies* eddies() const { return eddies_ ? &*eddies_ : nullptr; }
  [[nodiscard]] Surroundings surroundings() const { return {walls_, eddies(), collision_.viscosity}; }
  [[nodiscard]] FlowReader reader() const { return {flow_, grid_.faces, walls_.voxels(), body_force()}; }
  [[nodiscard]] FlowSummary summary() const;

 private:
  [[nodiscard]] BodyForce body_force() const;
  void allocate();
  void step();
  void stream(Step step);
  void update_eddies();
  void add_moments_to_halo(int depth = 1);
  // Adds the populations that arrive in the layer `offset` beyond each boundary between ranks.
  void add_arrivals_to_halo(Layout layout, int direction, int sign, int offset);
  void restore_natural_layout();
  void zero_solid_cells(const Walls& walls);
  void list_drawing(StateVisitor& visitor);
  void list_values(StateVisitor& visitor);

  Executor& executor_;
  LatticeGrid grid_;
  StoredCells stored_;
  Slab own_;
  Halo halo_;
  FlowView flow_;
  Buffer<char> values_;
  void* other_values_ = nullptr;
  Index steps_ = 0;
  Collision collision_;
  BodyForce body_force_;
  Walls walls_;
  std::vector<Pose> poses_;
  Buffer<float> drawn_;
  mesh::SolidMask mask_;
  std::vector<PorousZone> porous_zones_;
  std::optional<Transport> transport_;
  std::optional<Eddies> eddies_;
  Index walls_changed_ = 1;  // since the wall model last saw them
};

}  // namespace dynascope::fluid
