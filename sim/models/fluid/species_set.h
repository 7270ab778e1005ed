// Gives a lattice its species, keeps them conserved, and measures them.
#pragma once

#include "kernels/fluid/species_balance.h"
#include "sim/models/fluid/history.h"
#include "sim/models/fluid/object_set.h"
#include "sim/models/fluid/scales.h"
#include "sim/models/fluid/species.h"

namespace dynascope::fluid {

// Those of the whole flow.
std::vector<Quantity> heat_metrics();

class SpeciesSet {
 public:
  // The lattice has its walls and openings. Throws InputError, naming the object at fault.
  SpeciesSet(const Setup& setup, const Arrangement& arrangement, const ObjectSet& objects, RefinedLattice& lattice);

  [[nodiscard]] bool empty() const { return species_.empty(); }
  // Sets a hot and a cold face's profile, if there are such faces.
  void start(const Scales& scales, std::uint32_t seed);
  // Throws InputError if apply() would.
  void check(const Settings& settings) const { std::ignore = conditions_for(settings); }
  void apply(const Settings& settings);
  // Gives the lattice what is set, in its present units.
  void send(const Scales& scales);
  // Returns whether heat_span() has risen.
  bool before_step(const Clock& clock);
  // The first species, from 0 to 1 of its scale.
  void paint(std::span<const Capsule> capsules, double value);
  // Call it when anything but a step has changed the flow.
  void restart_means(double time);
  void restart_balance();
  void list_state(StateVisitor& visitor);

  // The range of the temperatures, over heat.difference. It is at least 1.
  [[nodiscard]] double heat_span() const { return heat_span_; }
  // Whether their means are known to this share of their sizes.
  [[nodiscard]] bool have_settled(double share) const;

  // A stored value of 0 stands for `offset`, and 1 for `offset + scale`.
  struct Units {
    int species = 0;
    double offset = 0;
    double scale = 1;
    double in_solids = 0;  // for pictures: that of the walls if all have one, and otherwise that at the start
  };
  // Nothing if there is none of that name.
  [[nodiscard]] std::optional<Units> units_of(const std::string& name, const Settings& settings) const;

  struct Metrics {
    std::vector<double> of_heat;                            // as heat_metrics() names them, if there is heat
    std::map<std::string, std::vector<double>> of_objects;  // a species' own, or as contact_metrics() does
  };
  [[nodiscard]] Metrics metrics(const Scales& scales);
  // How many times smaller the cells at the walls must be to give all that passes through them.
  [[nodiscard]] double refinement_needed(const Scales& scales) const;
  [[nodiscard]] std::vector<std::string> warnings(const Settings& settings) const;

 private:
  struct One {
    std::string name;
    double scale = 1;  // of one that is an object: fixed at the start, so that its sums keep their digits
    double least = 0;  // of its stored values, of late
  };
  // Of each body, then of the drawn obstacles, and then of each opening.
  using Conditions = std::vector<GivenCondition>;

  [[nodiscard]] std::vector<Conditions> conditions_for(const Settings& settings) const;
  [[nodiscard]] Units units(std::size_t species, const Settings& settings) const;
  // What a stored value of 1 holds in a cubic metre.
  [[nodiscard]] double capacity(std::size_t species, const Settings& settings) const;
  [[nodiscard]] Species in_lattice(std::size_t species, const Scales& scales) const;
  [[nodiscard]] double refinement_needed(std::size_t species, const Scales& scales) const;
  [[nodiscard]] std::vector<double> nusselt_numbers(const Scales& scales) const;
  // What must settle: all that passes the objects, the values on walls with a flux, and the mean of a closed domain.
  [[nodiscard]] std::array<double, 3> readings(std::size_t species, const SpeciesBalance::Totals& totals);
  void add_contacts(std::size_t species, const Scales& scales, Metrics& metrics);

  const Arrangement& arrangement_;
  const ObjectSet& objects_;
  RefinedLattice& lattice_;
  std::vector<One> species_;
  std::vector<Conditions> conditions_;
  std::optional<SpeciesBalance> balance_;
  History history_;
  double heat_span_ = 1;
};

}  // namespace dynascope::fluid
