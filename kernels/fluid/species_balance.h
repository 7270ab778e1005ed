// Conserves the species over all blocks.
//
// Now and then it compares the amount in the fluid with what the boundaries have let in. The difference comes from the
// faces' divergence, from cells that walls pass over, and from the edges of blocks. It is returned in proportion to
// each cell's room within the range of its neighbours, so that it goes to fronts and makes no new extreme (Bermejo and
// Conde, Mon. Weather Rev. 130, 2002).
#pragma once

#include "kernels/fluid/refined_lattice.h"

namespace dynascope::fluid {

// Sums in doubles, whose last digits depend on their order, so they are only for metrics.
struct Spread {
  double weight = 0, sum = 0, square = 0;

  HOST_DEVICE void merge(const Spread& other) {
    *this = {weight + other.weight, sum + other.sum, square + other.square};
  }
  [[nodiscard]] double deviation() const { return std::sqrt(std::max(square * weight - sum * sum, 0.0)) / weight; }
};

// Sums over the fluid. A cell counts by its density, since the lattice compresses a little.
struct SumSpecies {
  struct Result {
    ExactSum volume, amount, room_above, room_below;
    Spread spread;
    float least = FLT_MAX;
    float most = -FLT_MAX;

    HOST_DEVICE void merge(const Result& other) {
      volume.merge(other.volume);
      amount.merge(other.amount);
      spread.merge(other.spread);
      room_above.merge(other.room_above);
      room_below.merge(other.room_below);
      least = min(least, other.least);
      most = max(most, other.most);
    }
  };
  CellMap map;
  int dimensions;
  BlockRegion region;
  const CellKind* kinds;  // for the room, or null for the spread
  const float* values;
  float scale;  // of the values, to at most about 1

  HOST_DEVICE void operator()(Int3 p, Index i, Sample here, Result& result) const {
    const float value = values[i] * scale;
    if (!region.owns(p) || !(fabsf(here.density) + fabsf(value) < FLT_MAX)) return;
    // In two terms each, to keep the digits of the density.
    result.volume.add(1);
    result.volume.add(here.density);
    result.amount.add(value);
    result.amount.add(here.density * value);
    result.least = min(result.least, value);
    result.most = max(result.most, value);
    if (kinds == nullptr) return result.spread.merge({1, value, double{value} * value});
    const Room room(map, dimensions, kinds[i], values, p, i);
    result.room_above.add(room.above * scale);
    result.room_below.add(room.below * scale);
  }
};

class SpeciesBalance {
 public:
  // Steps between balances. There are fewer while the amounts drift by over 0.1% in that time.
  static constexpr Index kMaxInterval = 128;

  // Volumes are in the root's cells.
  struct Totals {
    double volume = 0, amount = 0, room_above = 0, room_below = 0;
    Spread spread;
    double least = FLT_MAX;
    double most = -FLT_MAX;

    [[nodiscard]] double mean() const { return amount / volume; }
  };
  // In the units of the finest block.
  struct Contact {
    double rate = 0, weight = 0, weighted = 0;

    void add(const Contact& other, double factor) {
      *this = {rate + factor * other.rate, weight + factor * other.weight, weighted + factor * other.weighted};
    }
  };

  // The lattice has its species.
  explicit SpeciesBalance(RefinedLattice& lattice);

  // Call it when anything but a step has changed the species or the solid cells.
  void restart() { is_known_ = 0; }
  // Call it before each step. Returns the totals of each species if it has balanced them, and otherwise none.
  std::vector<Totals> before_step(Index step);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Totals totals(int species, bool with_room = false);
  // Of each source (see Contacts).
  [[nodiscard]] std::vector<Contact> contacts(int species);

 private:
  // It holds only doubles, so that it is checkpointed as an array.
  struct Account {
    double amount = 0;
    double volume = 0;
    double size = 1;  // a power of two, about that of its largest value
  };

  void gather_tallies();
  // Returns the share of its amount that it was off by.
  double balance(int species, const Totals& found);

  RefinedLattice& lattice_;
  int count_;
  double is_known_ = 0;
  double interval_ = kMaxInterval;
  std::vector<Account> accounts_;  // what the fluid should have had at the last balance
  std::vector<Tally> tallies_;     // since then: for each block, of each species
};

}  // namespace dynascope::fluid
