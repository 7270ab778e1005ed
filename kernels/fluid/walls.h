// The lattice's boundaries: the domain's faces, a mesh and a mask of drawn cells.
#pragma once

#include "kernels/comm/halo.h"
#include "kernels/core/state.h"
#include "kernels/fluid/wall_kernels.h"
#include "kernels/mesh/voxeliser.h"

namespace dynascope::fluid {

struct Load {
  Double3 force;
  Double3 moment;
};

class Walls {
 public:
  Walls(Executor& executor, const LatticeGrid& grid, Storage storage);

  void set_shape(const mesh::Shape& shape) { voxeliser_.set_shape(shape); }
  void set_wind(Wind wind);
  void set_motion(const RigidVelocity<float>& motion) { conditions_.motion = motion; }
  void set_transpiration(Wind through) { conditions_.transpiration = through; }
  void use_central_interpolation(bool is_central) { conditions_.is_central = is_central; }
  void place(const Pose& pose, const mesh::SolidMask& mask);
  // The same for a move of well under a cell in a running flow. It refills the cells that the mesh has passed.
  void move(const Pose& pose, const mesh::SolidMask& mask, const FlowView& flow);
  // Call this when the flow has been replaced or rescaled.
  void reset_history();

  // Sets the step's ghost cells, and samples the outlet or has the step do so.
  void before_step(Step& step);
  // `streamed` is the flow that the step left.
  void after_step(const Step& step, const FlowView& streamed);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] const Voxels& voxels() const { return voxeliser_.voxels(); }
  [[nodiscard]] Index revision() const { return voxeliser_.revision(); }
  [[nodiscard]] Index solid_cells() const { return voxeliser_.solid_cells(); }
  [[nodiscard]] const RigidVelocity<float>& motion() const { return conditions_.motion; }
  // In the last step, about the motion's centre.
  [[nodiscard]] Load load(int body) const;
  // The mass in transit: time averaging returns half of each population one step late.
  [[nodiscard]] double delayed_mass() const;

 private:
  // Every rank stores the whole of each list, and steps only this range of it.
  struct OwnRange {
    Index first = 0;
    Index count = 0;
  };
  struct List {
    explicit List(Executor& executor) : cells(executor), links(executor), values(executor) {}
    [[nodiscard]] WallList view() const;

    Collection<WallCell> cells;
    Rows<Link> links;
    Collection<float> values;  // previous, sent and returned
    OwnRange own;
  };

  void make_list(List& list, bool in_box);
  void make_outer_lists();
  [[nodiscard]] OwnRange own_part(const Collection<WallCell>& cells) const;
  void sum_over_ranks(ExactSum* sum);
  void gather_values(List& list);
  // The first kind of Boundary that needs no Links.
  [[nodiscard]] Boundary min_open_kind() const;
  void sample_outlet(const FlowView& flow, bool are_given);
  void rebuild_lists(const Pose& pose, const mesh::SolidMask& mask);
  void rotate_sums(int steps);

  Executor& executor_;
  LatticeGrid grid_;
  Slab own_;
  bool uses_moments_;
  mesh::Voxeliser voxeliser_;
  Collector collector_;
  List outer_;  // outside the voxels' box, where a moving body seldom changes anything
  List inner_;
  List spare_;
  Collection<WallCell> open_cells_;  // also outside the box; unused with moments, which have ghost cells
  OwnRange own_open_;
  Buffer<std::uint8_t> outlet_is_open_;
  Buffer<Float3> outlet_velocities_;
  Buffer<StepSums> step_sums_;
  int current_slot_ = 0;
  BoundaryConditions conditions_;
};

}  // namespace dynascope::fluid
