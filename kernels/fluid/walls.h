// The lattice's boundaries: the domain's faces, the meshes of bodies and a mask of drawn cells.
#pragma once

#include "kernels/comm/halo.h"
#include "kernels/core/state.h"
#include "kernels/fluid/load_sums.h"
#include "kernels/fluid/opening_points.h"
#include "kernels/mesh/scene_voxeliser.h"

namespace dynascope::fluid {

class Walls {
 public:
  Walls(Executor& executor, const LatticeGrid& grid, Storage storage);

  void set_shapes(const mesh::SceneShapes& shapes) { voxeliser_.set_shapes(shapes); }
  void set_wind(Wind wind);
  // Once there are any, there always are.
  void set_gusts(const Gusts& gusts);
  // One for each body. Call it before the bodies are placed.
  void set_motions(const std::vector<RigidVelocity<float>>& motions);
  void set_transpiration(Wind through) { conditions_.transpiration = through; }
  void set_mass_sink(float per_step) { conditions_.mass_sink = per_step; }
  void use_central_interpolation(bool is_central) { conditions_.is_central = is_central; }
  // Gives the links normals and slips, for the wall model to fill in.
  void use_wall_model(bool is_used);
  // Gives them normals in any case.
  void use_normals();
  // Call it after the bodies are placed, and before the first step.
  void set_openings(std::span<const OpeningFrame> frames, std::span<const OpeningPoint> points);
  void place(std::span<const Pose> poses, const mesh::SolidMask& mask);
  // The same for a move of well under a cell in a running flow. It refills the cells that a mesh has passed.
  void move(std::span<const Pose> poses, const mesh::SolidMask& mask, const FlowView& flow);
  // Call this when the flow has been replaced or rescaled.
  void reset_history();

  void drive_openings(const OpeningProbe& probe, Index step);
  // Sets the step's ghost cells, and samples the outlet or has the step do so.
  void before_step(Step& step);
  // `streamed` is the flow that the step left.
  void after_step(const Step& step, const FlowView& streamed);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] OpeningPoints& openings() { return openings_; }
  [[nodiscard]] const OpeningPoints& openings() const { return openings_; }
  [[nodiscard]] WallListPair lists() const { return {inner_.view(), outer_.view()}; }
  [[nodiscard]] const BoundaryConditions& conditions() const { return conditions_; }
  [[nodiscard]] const Voxels& voxels() const { return voxeliser_.voxels(); }
  [[nodiscard]] const Voxels& vessel_voxels() const { return voxeliser_.vessel_voxels(); }
  [[nodiscard]] Index revision() const { return voxeliser_.revision(); }
  [[nodiscard]] Index solid_cells() const { return voxeliser_.solid_cells(); }
  [[nodiscard]] Index cells_outside_vessels() const { return voxeliser_.cells_outside_vessels(); }
  [[nodiscard]] int bodies() const { return static_cast<int>(motions_.size()); }
  [[nodiscard]] const RigidVelocity<float>& motion(int body) const { return motions_[body]; }
  // In the last step: on each body, about the centre of its motion, and last on the drawn cells.
  [[nodiscard]] std::vector<Load> loads() const;
  void add_loads_to(LoadSums& sums, const BlockRegion& region) const;
  // Not between placing the bodies and the next step.
  [[nodiscard]] bool has_loads() const { return has_loads_; }
  // The mass in transit: time averaging returns half of each population one step late.
  [[nodiscard]] double delayed_mass() const;

 private:
  // Every rank stores the whole of each list, and steps only this range of it.
  struct OwnRange {
    Index first = 0;
    Index count = 0;
  };
  struct List {
    explicit List(Executor& executor)
        : cells(executor), links(executor), values(executor), normals(executor), slips(executor) {}
    [[nodiscard]] WallList view() const;

    Collection<WallCell> cells;
    Rows<Link> links;
    Collection<float> values;  // previous, sent and returned
    Collection<std::uint32_t> normals;
    Collection<float> slips;
    OwnRange own;
    ExactSum body_weight;  // of its links to bodies; only in a closed domain
  };

  void make_list(List& list, bool in_box);
  void make_outer_lists();
  void make_all_lists();
  void weigh_links();
  [[nodiscard]] OwnRange own_part(const Collection<WallCell>& cells) const;
  void sum_over_ranks(ExactSum* sum);
  // `values` has a whole number of values for each link.
  void gather_values(const List& list, Collection<float>& values);
  // The first kind of Boundary that needs no Links.
  [[nodiscard]] Boundary min_open_kind() const;
  void sample_outlet(const FlowView& flow, bool are_given);
  // Returns whether links to bodies have changed lists. `spare_outer_` is then the outer list as it was.
  bool rebuild_lists(std::span<const Pose> poses, const mesh::SolidMask& mask);
  void rotate_sums(int steps);

  Executor& executor_;
  LatticeGrid grid_;
  Slab own_;
  bool uses_moments_;
  mesh::SceneVoxeliser voxeliser_;
  Collector collector_;
  List outer_;  // outside the moving box, where a move seldom changes anything
  List inner_;
  List spare_;
  List spare_outer_;
  Collection<WallCell> open_cells_;  // also outside the box; unused with moments, which have ghost cells
  OwnRange own_open_;
  Buffer<std::uint8_t> outlet_is_open_;
  Buffer<Float3> outlet_velocities_;
  Buffer<Float3> gusts_;
  Buffer<StepSums> step_sums_;
  std::vector<RigidVelocity<float>> motions_;
  Buffer<RigidVelocity<float>> motion_table_;
  mutable LoadSums load_sums_;
  OpeningPoints openings_;
  int current_slot_ = 0;
  bool has_loads_ = false;
  bool is_modelled_ = false;
  bool wants_normals_ = false;
  BoundaryConditions conditions_;
};

}  // namespace dynascope::fluid
