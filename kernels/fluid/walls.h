// Everything that cuts the lattice's links: the domain's faces, a mesh and a drawing.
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
  void set_motion(const RigidVelocity<float>& motion) { rules_.motion = motion; }
  void use_central_interpolation(bool is_central) { rules_.is_central = is_central; }
  void place(const Pose& pose, const mesh::SolidMask& mask);
  // The same for a move of well under a cell in a running flow. It refills the cells that the mesh has passed.
  void move(const Pose& pose, const mesh::SolidMask& mask, const Flow& flow);
  // For when the flow has been replaced or rescaled.
  void forget();

  // Tells the step what it is to do for the faces.
  void before_step(Step& step);
  // `streamed` is the flow that the step left.
  void after_step(const Step& step, const Flow& streamed);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] const Voxels& voxels() const { return voxeliser_.voxels(); }
  [[nodiscard]] Index revision() const { return voxeliser_.revision(); }
  [[nodiscard]] Index solid_cells() const { return voxeliser_.solid_cells(); }
  [[nodiscard]] const RigidVelocity<float>& motion() const { return rules_.motion; }
  // In the last step, about the motion's centre.
  [[nodiscard]] Load load(int body) const;
  // Walls return half of what they are sent a step late.
  [[nodiscard]] double held_mass() const;

 private:
  // Every process of a communicator has the whole of each list, and steps only some of it.
  struct Stretch {
    Index first = 0;
    Index count = 0;
  };
  struct List {
    explicit List(Executor& executor) : cells(executor), links(executor), values(executor) {}
    [[nodiscard]] WallList view() const;

    Collection<WallCell> cells;
    Rows<Link> links;
    Collection<float> values;  // held, sent and returned
    Stretch own;
  };

  void make_list(List& list, bool in_box);
  void make_outer_lists();
  [[nodiscard]] Stretch own_part(const Collection<WallCell>& cells) const;
  void add_up(ExactSum* sum);
  void share_values(List& list);
  // The earliest kind of face that needs no Links.
  [[nodiscard]] Boundary min_open() const;
  void sample_outlet(const Flow& flow, bool are_given);
  void relist(const Pose& pose, const mesh::SolidMask& mask);
  void turn_ledgers(int turns);

  Executor& executor_;
  LatticeGrid grid_;
  Slab own_;
  bool of_moments_;
  mesh::Voxeliser voxeliser_;
  Collector collector_;
  List outer_;  // outside the voxels' box, where a moving body seldom changes anything
  List inner_;
  List spare_;
  Collection<WallCell> open_cells_;  // outside the box too; with moments, their ghosts do the work
  Stretch own_open_;
  Buffer<std::uint8_t> outlet_is_open_;
  Buffer<Float3> outlet_velocities_;
  Buffer<Ledger> ledgers_;
  int turn_ = 0;
  WallRules rules_;
};

}  // namespace dynascope::fluid
