#include "kernels/fluid/species_balance.h"

#include <algorithm>

namespace dynascope::fluid {
namespace {

double cell_volume(const RefinedLattice::Block& block) {
  return std::ldexp(1, -block.lattice.grid().dimensions * block.plan.level);
}

}  // namespace

SpeciesBalance::SpeciesBalance(RefinedLattice& lattice)
    : lattice_(lattice),
      count_(lattice.root().transport()->count()),
      accounts_(count_),
      tallies_(count_ * lattice.blocks().size()) {}

SpeciesBalance::Totals SpeciesBalance::totals(int species, bool with_room) {
  const double size = accounts_[species].size;
  Totals all;
  for (RefinedLattice::Block& block : lattice_.blocks()) {
    Lattice& own = block.lattice;
    Transport& transport = *own.transport();
    if (with_room) transport.share_halo();
    const SumSpecies::Result sums = reduce_flow(own.executor(), own.reader(),
                                                SumSpecies{own.stored().map(), own.grid().dimensions, block.region,
                                                           with_room ? transport.kinds(own.walls()) : nullptr,
                                                           transport.values(species), static_cast<float>(1 / size)});
    const double cell = cell_volume(block);
    all = {all.volume + cell * sums.volume.value(),
           all.amount + cell * size * sums.amount.value(),
           all.room_above + cell * size * sums.room_above.value(),
           all.room_below + cell * size * sums.room_below.value(),
           all.spread,
           std::min(all.least, size * sums.least),
           std::max(all.most, size * sums.most)};
    all.spread.merge(
        {cell * sums.spread.weight, cell * size * sums.spread.sum, cell * size * size * sums.spread.square});
  }
  return all;
}

std::vector<SpeciesBalance::Contact> SpeciesBalance::contacts(int species) {
  std::vector<Contact> all;
  for (RefinedLattice::Block& block : lattice_.blocks()) {
    const std::vector<ContactSums> sums = block.lattice.transport()->measure(species, block.lattice.surroundings());
    const double area = std::pow(block.region.stride(), block.lattice.grid().dimensions - 1);
    all.resize(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i)
      all[i].add({sums[i].rate.value(), sums[i].weight.value(), sums[i].weighted.value()}, area);
  }
  return all;
}

void SpeciesBalance::gather_tallies() {
  for (auto tally = tallies_.begin(); RefinedLattice::Block & block : lattice_.blocks()) {
    for (const Tally& own : block.lattice.transport()->take_tallies())
      (tally++)->merge(merged(lattice_.executor(), own));
  }
}

double SpeciesBalance::balance(int species, const Totals& found) {
  Account& account = accounts_[species];
  for (std::size_t i = species; const RefinedLattice::Block& block : lattice_.blocks()) {
    account.amount += cell_volume(block) * tallies_[i].amount.value();
    account.volume += cell_volume(block) * tallies_[i].volume.value();
    i += count_;
  }
  // Fluid that the tallies do not account for, such as the cells that a wall has left, counts at the mean.
  account = {account.volume > 0 ? account.amount * found.volume / account.volume : found.amount, found.volume};
  const double owed = account.amount - found.amount;
  const double room = owed > 0 ? found.room_above : found.room_below;
  // Less would be lost in rounding.
  if (std::abs(owed) <= 1e-7 * std::abs(found.amount) || room == 0) return 0;
  for (RefinedLattice::Block& block : lattice_.blocks())
    block.lattice.transport()->use_room(species, static_cast<float>(std::clamp(owed / room, -0.5, 0.5)));
  return std::abs(owed) / std::max(std::abs(found.amount), found.most - found.least);
}

std::vector<SpeciesBalance::Totals> SpeciesBalance::before_step(Index step) {
  constexpr Index kMinInterval = 16;
  constexpr double kTolerance = 1e-3;
  // Only then are the species of all blocks at the same time.
  const Index cycle = lattice_.is_refined() ? Transport::kMaxInterval * lattice_.blocks()[0].region.stride() : 1;
  if (step % (is_known_ != 0 ? std::max(static_cast<Index>(interval_), cycle) : cycle) != 0) return {};
  gather_tallies();
  std::vector<Totals> all;
  double worst = 0;
  for (int species = 0; species < count_; ++species) {
    const Totals& found = all.emplace_back(totals(species, true));
    if (is_known_ != 0 && found.volume > 0) {
      worst = std::max(worst, balance(species, found));
    } else {
      accounts_[species] = {found.amount, found.volume};
    }
    accounts_[species].size = std::ldexp(1, std::ilogb(std::clamp(std::max(found.most, -found.least), 1.0, 1e30)));
  }
  std::ranges::fill(tallies_, Tally{});
  if (is_known_ != 0 && (worst > kTolerance || worst < kTolerance / 4)) interval_ *= worst > kTolerance ? 0.5 : 2;
  interval_ = is_known_ != 0 ? std::clamp<double>(interval_, kMinInterval, kMaxInterval) : kMinInterval;
  is_known_ = 1;
  return all;
}

void SpeciesBalance::list_state(StateVisitor& visitor) {
  gather_tallies();
  visitor.value("species_are_balanced", is_known_);
  visitor.value("species_balance_interval", interval_);
  interval_ = std::clamp<double>(interval_, 1, kMaxInterval);
  visitor.host_array("species_accounts", &accounts_[0].amount, 3 * std::ssize(accounts_));
  visitor.visit({"species_tallies", Element::Int64, tallies_.data(), 2 * std::ssize(tallies_), true});
}

}  // namespace dynascope::fluid
