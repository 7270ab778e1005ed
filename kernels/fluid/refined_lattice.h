// Lattices that are nested in one another (see blocks.h). It may also be only one.
//
// All that it is given and gives is in the cells and steps of the finest. Its calls are those of Lattice.
#pragma once

#include <deque>

#include "kernels/fluid/lattice.h"
#include "kernels/fluid/transfer_kernels.h"

namespace dynascope::fluid {

// The faces of a block that are not the domain's are open.
LatticeGrid grid_of(const LatticeGrid& root, const BlockPlan& block);

class RefinedLattice {
 public:
  struct Block {
    Block(Executor& executor, const LatticeGrid& root, const BlockPlan& planned, int levels, Storage storage);

    // The cells at least this far from where it meets its parent.
    [[nodiscard]] CellBox inset(int layers) const;

    BlockPlan plan;
    Int3 level_cells;  // of the whole domain
    Lattice lattice;
    BlockRegion region;
    Buffer<CellBox> holes;
    std::vector<Pose> poses;  // of the finest grid, when it last took them
  };

  // Parents come before their children. Several blocks need a storage of moments.
  RefinedLattice(Executor& executor, const LatticeGrid& root, std::span<const BlockPlan> plans, Storage storage);

  void start(Wind stream, float vortex, bool with_stress);
  void set_physics(const Collision& collision, Wind wind, const BodyForce& body_force);
  void set_turbulence(Turbulence turbulence, float vreman_constant);
  void set_gusts(Gusts gusts);
  void set_transpiration(Wind through);
  void scale_flow(float factor);
  // A coarser block takes its step together with the first of the finest steps that it spans.
  void step();
  void list_state(StateVisitor& visitor);

  void add_species(std::span<const float> initial);
  // Gives the finer blocks the root's species.
  void refine_species();
  void set_species(std::span<const Species> all, int interval);
  void paint(int species, std::span<const Capsule> capsules, float value);

  void set_shapes(const mesh::SceneShapes& shapes);
  void set_motions(const std::vector<RigidVelocity<float>>& motions);
  void place_bodies(const std::vector<Pose>& poses);
  // A coarser block takes the poses only before its own next step.
  void move_bodies(const std::vector<Pose>& poses);
  void clear_solids_of(const RefinedLattice& other);
  void draw(std::span<const Capsule> capsules, bool solid);

  [[nodiscard]] std::deque<Block>& blocks() { return blocks_; }
  [[nodiscard]] const std::deque<Block>& blocks() const { return blocks_; }
  [[nodiscard]] bool is_refined() const { return blocks_.size() > 1; }
  // It covers the whole domain. Under its children it has their flow, as it was a few of its steps ago.
  [[nodiscard]] Lattice& root() { return blocks_[0].lattice; }
  [[nodiscard]] const Lattice& root() const { return blocks_[0].lattice; }
  [[nodiscard]] Executor& executor() const { return root().executor(); }
  [[nodiscard]] const RigidVelocity<float>& motion(int body) const { return motions_[body]; }
  [[nodiscard]] bool has_drawing() const { return root().drawn() != nullptr; }
  [[nodiscard]] bool has_loads() const { return blocks_.back().lattice.walls().has_loads(); }
  void add_loads_to(LoadSums& sums) const;
  [[nodiscard]] std::vector<Load> loads() const;
  // The sums are over the root's cells.
  [[nodiscard]] FlowSummary summary() const;
  [[nodiscard]] FlowSummary summary(const Block& block) const;

 private:
  template <class Source, class Store>
  void pass(const Source& sample, const Store& store, const Shell& cells);
  template <template <class, int> class Source>
  void transfer(Block& from, Block& to, const Shell& cells);
  void transfer_species(Block& from, Block& to, const Shell& cells);
  void restrict_to_parent(Block& child, bool is_whole);
  void send_poses(Block& block, bool are_placed);

  std::deque<Block> blocks_;
  Index steps_ = 0;
  bool has_new_shapes_ = false;
  std::vector<Pose> poses_;
  std::vector<RigidVelocity<float>> motions_{1};
  Collection<char> staged_;
  mutable LoadSums load_sums_;
};

}  // namespace dynascope::fluid
