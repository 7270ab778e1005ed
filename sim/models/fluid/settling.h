// Decides when a flow's means have settled.
#pragma once

#include "sim/models/fluid/loads.h"
#include "sim/models/fluid/openings.h"
#include "sim/models/fluid/species_set.h"

namespace dynascope::fluid {

class Settling {
 public:
  static constexpr Index kInterval = 200;

  // Call it every kInterval steps, once the start is over. Its verdict stands until restart().
  void judge(const Scales& scales, const Clock& clock, const Loads& loads, const Openings& openings,
             const SpeciesSet& species);
  void restart() { verdict_ = kPending; }
  void list_state(StateVisitor& visitor) { visitor.optional_value("settled", verdict_); }

  [[nodiscard]] bool is_over() const { return verdict_ != kPending; }
  [[nodiscard]] bool has_given_up() const { return verdict_ == kGivenUp; }

 private:
  static constexpr double kPending = 0;
  static constexpr double kSettled = 1;
  static constexpr double kGivenUp = 2;
  double verdict_ = kPending;
};

}  // namespace dynascope::fluid
