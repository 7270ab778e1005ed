// The species that one lattice carries: their memory and their step.
#pragma once

#include "kernels/fluid/eddies.h"
#include "kernels/fluid/exchange_kernels.h"

namespace dynascope::fluid {

struct Species {
  float diffusivity = 0;
  Vec3<SpeciesCondition> low;  // at the domain's faces
  Vec3<SpeciesCondition> high;
  Streaks streaks;
  std::vector<SpeciesCondition> sources;  // see Contacts; none means that all are insulated
};

// What the transport needs of its lattice.
struct Surroundings {
  const Walls& walls;
  const Eddies* eddies;
  float viscosity;
};

class Transport {
 public:
  static constexpr int kMaxInterval = 4;
  static constexpr double bytes_per_cell(int species) { return sizeof(float) * (4.0 + species) + sizeof(CellKind); }

  // The species start uniform, at these values.
  Transport(Executor& executor, const LatticeGrid& grid, const StoredCells& stored, const BlockRegion& region,
            std::span<const float> initial);

  void set_species(int species, const Species& properties);
  // A step of the species spans this many of the flow: 1, 2 or 4.
  void set_interval(int steps) { interval_ = steps; }
  void paint(int species, std::span<const Capsule> capsules, float value);

  // Whether it moves after the flow's step that has this number. That step must then write velocities().
  [[nodiscard]] bool is_due(Index step) const { return (step + 1) % interval_ == 0; }
  void after_step(Index step, const Surroundings& surroundings);
  // Call it after the bodies have moved, with the halo shared.
  void refill(const Walls& walls);
  // See UseRoom. It needs the halo, and kinds().
  void use_room(int species, float share);
  // What has entered this rank's own cells since the last call.
  std::vector<Tally> take_tallies();
  // Of each source, over all ranks.
  [[nodiscard]] std::vector<ContactSums> measure(int species, const Surroundings& surroundings);

  void share_halo();
  void list_state(StateVisitor& visitor);

  [[nodiscard]] int count() const { return static_cast<int>(values_.size()); }
  [[nodiscard]] float* values(int species) const { return values_[species].data(); }
  [[nodiscard]] float* velocities() const { return velocities_.data(); }
  [[nodiscard]] Index plane() const { return stored_.count(); }
  const CellKind* kinds(const Walls& walls);

 private:
  [[nodiscard]] Contacts contacts(int species, const Surroundings& surroundings);
  void move_between_cells(int species, const Surroundings& surroundings);
  void exchange(int species, const Surroundings& surroundings);

  Executor& executor_;
  LatticeGrid grid_;
  const StoredCells& stored_;
  const BlockRegion& region_;
  Halo halo_;
  int interval_ = 1;
  double waited_ = 0;  // steps of the flow since its last
  std::vector<Species> species_;
  std::vector<Buffer<SpeciesCondition>> conditions_;
  std::vector<Buffer<float>> values_;
  Buffer<float> next_values_;
  Buffer<float> velocities_;
  Buffer<CellKind> kinds_;
  Index classified_revision_ = -1;
  Buffer<TallyCopy> tallies_;
  Collection<ContactSums> sums_;
};

}  // namespace dynascope::fluid
