// The grains, their contacts and the walls, stepped by the discrete element method.
//
// Lists of neighbours reach a skin beyond touching. They are remade as soon as any grain or wall has moved half of
// that, and are exactly as long as they need to be, so no contact is ever missed or dropped.
#pragma once

#include "kernels/core/particle.h"
#include "kernels/granular/feed_kernels.h"
#include "kernels/granular/list_kernels.h"
#include "kernels/granular/material.h"
#include "kernels/granular/shape.h"
#include "kernels/granular/wall_set.h"

namespace dynascope::granular {

struct BedSetup {
  Double3 low;  // a grain that leaves this box is removed
  Double3 high;
  Int3 is_periodic;
  std::vector<Shape> shapes;  // for each kind
  std::vector<double> densities;
  double smallest;  // radii of the spheres that hold the grains
  double largest;
  Index expected;  // about how many grains there will be
  std::vector<WallMesh> walls;
  bool follows_turns = false;  // of spheres. Those of polyhedra always are
};

struct Physics {
  bool is_hertz = true;
  std::vector<Material> materials;  // for each kind
  Material wall;
  Double3 gravity;
  double time_step;
  std::vector<WallMotion> motions;
  double drag = 0;  // per second
};

struct Ledger {
  Index inserted = 0;
  Departures gone;
};

class Bed {
 public:
  static constexpr double kBytesPerSphere = 480;
  static constexpr double kBytesPerCouple = 220;  // for each sphere, with rolling friction
  static constexpr double kBytesPerPolyhedron = 1000;

  Bed(Executor& executor, const BedSetup& setup);

  void set_physics(const Physics& physics);
  void add(std::span<const NewGrain> grains);
  // Inserts up to `most` grains at the sites that are free, and returns how many: from the bottom up or, with
  // `spreads`, evenly among them.
  Index feed(const Inlet& inlet, Index most, bool spreads, std::uint64_t seed, Index pulse);
  // Holds still the grains that are below a level now, and frees any others.
  void hold_below(double level);
  void advance(Index steps);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Index count() const { return now_.places.count; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] double mass_unit() const { return mass_unit_; }
  [[nodiscard]] Grains grains() const { return view_of(now_); }
  [[nodiscard]] Pairs pairs() const { return lists_.view(); }
  [[nodiscard]] RowsView<Pair> pair_rows() const { return lists_.pairs.view(); }
  [[nodiscard]] RowsView<WallSlot> wall_slots() const { return lists_.wall_slots.view(); }
  [[nodiscard]] Walls walls() const { return walls_.view(progress_); }
  [[nodiscard]] Index facet_count() const { return walls_.facet_count(); }
  [[nodiscard]] FacetLoad* loads() const { return loads_.data(); }
  [[nodiscard]] double impulse_unit() const { return 1e-3 * mass_unit_; }  // in N s
  [[nodiscard]] double wear_unit() const { return 1e-3 * mass_unit_; }     // in J
  [[nodiscard]] const Buffer<Bound>& bounds() const { return bounds_; }

 private:
  struct Arrays {
    explicit Arrays(Executor& executor)
        : places(executor), motions(executor), spins(executor), orientations(executor), tags(executor) {}
    void extend(Index count, bool has_orientations);

    Collection<Place> places;
    Collection<Motion> motions;
    Collection<Spin> spins;
    Collection<GrainOrientation> orientations;
    Collection<Tag> tags;
  };
  struct Lists {
    explicit Lists(Executor& executor) : pairs(executor), shears(executor), couples(executor), wall_slots(executor) {}
    [[nodiscard]] Pairs view() const { return {pairs.items.count, pairs.items.data(), shears.data(), couples.data()}; }

    Rows<Pair> pairs;
    Collection<Float3> shears;
    Collection<Float3> couples;
    Rows<WallSlot> wall_slots;
  };

  [[nodiscard]] Grains view_of(const Arrays& arrays) const;
  void upload_kinds(const BedSetup& setup);
  void upload_laws(const Physics& physics);
  void append(const NewGrain* grains, Index offered, Index taken);
  void slacken(Collection<Float3>& springs) const;
  void make_lists(int closing_walls = 0);
  void index_lists();
  [[nodiscard]] int team_bits() const;
  void launch_step(const WallProgress& progress, int number);

  Executor& executor_;
  Cells cells_;
  bool is_shaped_;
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
  Buffer<Law> laws_;

  WallSet walls_;
  WallProgress progress_;
  Buffer<FacetLoad> loads_;

  Arrays now_, spare_;
  Collection<Place> anchors_;
  Lists lists_, old_lists_;
  Ledger ledger_;

  Collection<int> near_walls_, new_of_old_;
  Collection<WrenchSum> sums_;
  WorkList close_pairs_;
  Buffer<int> cell_starts_, last_turn_;
  Sorter sorter_;
  Collector collector_;
  int batch_ = 1;
};

}  // namespace dynascope::granular
