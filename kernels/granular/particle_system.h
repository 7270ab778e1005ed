// The grains, their contacts and the walls, stepped by the discrete element method.
//
// The Verlet neighbour lists include a skin beyond contact. They are rebuilt as soon as any grain or wall has moved
// half of it, and have no fixed capacity, so no contact is ever missed or dropped.
#pragma once

#include "kernels/core/particle.h"
#include "kernels/core/state.h"
#include "kernels/granular/array_kernels.h"
#include "kernels/granular/feed_kernels.h"
#include "kernels/granular/list_kernels.h"
#include "kernels/granular/material.h"
#include "kernels/granular/region_kernels.h"
#include "kernels/granular/shape.h"
#include "kernels/granular/wall_set.h"

namespace dynascope::granular {

struct SystemSetup {
  Double3 low;  // a grain that leaves this box is removed
  Double3 high;
  Int3 is_periodic;
  std::vector<Shape> shapes;  // for each kind
  std::vector<double> densities;
  double smallest;  // radii of the grains' bounding spheres
  double largest;
  Index expected;  // about how many grains there will be
  std::vector<WallMesh> walls;
  bool tracks_orientations = false;     // for spheres; polyhedra always track theirs
  std::vector<SizeDistribution> sizes;  // for each kind, if grains are fed
};

struct Physics {
  bool is_hertz = true;
  std::vector<Material> materials;  // for each kind
  std::vector<Material> walls;      // for each wall
  Double3 gravity;
  double time_step;
  double drag = 0;  // per second
};

struct WallLoad {
  Double3 force;
  Double3 torque;
};

struct Inventory {
  Index inserted = 0;
  Removals removals;
};

class ParticleSystem {
 public:
  static constexpr double kBytesPerSphere = 480;
  static constexpr double kBytesPerCouple = 220;  // for each sphere, with rolling friction
  static constexpr double kBytesPerPolyhedron = 1000;

  ParticleSystem(Executor& executor, const SystemSetup& setup);

  void set_physics(const Physics& physics);
  // Sets every frame's state. Only advance() may change a pose. A frame that appears lets the grains that it overlaps
  // pass through.
  void place_walls(const std::vector<FrameState>& states);
  // For a state that was copied from a system with other walls. `old_walls` has each wall's index there, or kNone for a
  // new one, which lets the grains that it overlaps pass through. Returns each old facet's new number, or kNone.
  std::vector<int> take_over_walls(const ParticleSystem& old, std::span<const int> old_walls);
  void add(std::span<const NewGrain> grains);
  // Inserts up to `max_count` grains at free sites. They fill from the bottom up or, with
  // `spreads`, evenly over the free sites.
  Amount feed(const Inlet& inlet, Index max_count, bool spreads, std::uint64_t seed, Index insertion);
  // Fixes the grains that are now below a height, and frees all others.
  void fix_below(double level);
  Amount remove_in(const Region& region);
  // The grains in the order of their ids, in the executor's memory. It lasts until the next call of any kind.
  const int* order_by_id();
  // These have a row for each grain, in that order. An applied force acts until it is assigned again.
  void read(GrainVector vector, Double3* rows);
  void assign(GrainVector vector, const Double3* rows);
  void advance(Index steps, const WallPath& path = {});
  // The state is these three, in this order.
  void list_inventory(StateVisitor& visitor);
  // An upper bound on how far any point of a wall has moved since the lists were built.
  [[nodiscard]] double& wall_travel() { return wall_travel_; }
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] Index count() const { return now_.positions.count; }
  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  [[nodiscard]] double mass_unit() const { return mass_unit_; }
  [[nodiscard]] Grains grains() const { return view_of(now_); }
  [[nodiscard]] Pairs pairs() const { return lists_.view(); }
  [[nodiscard]] RowsView<Pair> pair_rows() const { return lists_.pairs.view(); }
  [[nodiscard]] RowsView<WallContact> wall_contacts() const { return lists_.wall_contacts.view(); }
  [[nodiscard]] Walls walls() const { return walls_.view(path_step_); }
  // On each wall, with the torque about the centre of its frame.
  [[nodiscard]] std::vector<WallLoad> wall_loads() const;
  [[nodiscard]] Index facet_count() const { return walls_.facet_count(); }
  [[nodiscard]] int first_facet(std::size_t wall) const { return walls_.first_facet(wall); }
  [[nodiscard]] FacetLoad* loads() const { return loads_.data(); }
  [[nodiscard]] double impulse_unit() const { return 1e-3 * mass_unit_; }  // in N s
  [[nodiscard]] double wear_unit() const { return 1e-3 * mass_unit_; }     // in J
  [[nodiscard]] const Buffer<Bound>& bounds() const { return bounds_; }

 private:
  struct Arrays {
    explicit Arrays(Executor& executor)
        : positions(executor), motions(executor), spins(executor), orientations(executor), tags(executor) {}
    void extend(Index count, bool has_orientations);

    Collection<Position> positions;
    Collection<Motion> motions;
    Collection<Spin> spins;
    Collection<GrainOrientation> orientations;
    Collection<Tag> tags;
  };
  struct Lists {
    explicit Lists(Executor& executor)
        : pairs(executor), shears(executor), couples(executor), wall_contacts(executor) {}
    [[nodiscard]] Pairs view() const { return {pairs.items.count, pairs.items.data(), shears.data(), couples.data()}; }

    Rows<Pair> pairs;
    Collection<Float3> shears;
    Collection<Float3> couples;
    Rows<WallContact> wall_contacts;
  };

  [[nodiscard]] Grains view_of(const Arrays& arrays) const;
  GrainRows rows_of(GrainVector vector);
  void upload_kinds(const SystemSetup& setup);
  void upload_laws(const Physics& physics);
  void append(const NewGrain* grains, Index offered, Index taken);
  void clear_history(Collection<Float3>& springs) const;
  void build_lists();
  void index_lists();
  [[nodiscard]] int group_bits() const;
  void launch_step(int number);

  Executor& executor_;
  CellGrid cells_;
  bool has_polyhedra_;
  bool has_orientations_;
  bool has_couples_;
  float skin_;
  float largest_;
  double mass_unit_;
  float force_unit_ = 1;
  Physics physics_{};
  Buffer<Float3> hull_points_;
  Buffer<Face> hull_faces_;
  Buffer<Edge> hull_edges_;
  Buffer<Bound> bounds_;
  Buffer<Kind> kinds_;
  Buffer<SizeDistribution> sizes_;
  Buffer<ContactLaw> laws_, wall_laws_;

  WallSet walls_;
  std::vector<FrameState> frames_;
  Index path_step_ = 0;
  double wall_travel_ = 0;
  Buffer<FacetLoad> loads_;

  Arrays now_, spare_;
  Collection<Position> reference_positions_;
  Lists lists_, old_lists_;
  Inventory inventory_;
  Collection<Float3> applied_forces_;

  Collection<int> near_walls_, new_of_old_;
  Collection<WrenchSum> sums_;
  WorkList close_pairs_;
  Buffer<int> cell_starts_, last_valid_step_;
  Sorter sorter_;
  Collector collector_;
  int batch_ = 1;
};

}  // namespace dynascope::granular
