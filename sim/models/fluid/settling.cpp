#include "sim/models/fluid/settling.h"

namespace dynascope::fluid {

void Settling::judge(const Scales& scales, const Clock& clock, const Loads& loads, const Openings& openings,
                     const SpeciesSet& species) {
  // The wall model is good to a few per cent, and a grid that misses the boundary layer is worse, so more digits are
  // not worth the wait.
  const double share = scales.models_walls() || !scales.resolves_loads() ? 0.02 : 0.005;
  constexpr double kMaxPassages = 100;
  if (is_over() || (openings.empty() && !loads.has_walls())) return;
  // The time in which the fluid passes through or, if that is shorter, in which friction reaches across.
  const double across = scales.reference_length();
  const Double3 shown = scales.domain.shown().size();
  const double across_view =
      scales.domain.near_field ? std::max({shown.x, shown.y, shown.z}) : scales.domain.longest_side();
  // In the open, a rotor drives its own wake away. At this share of its tips' speed that takes about ten turns.
  const double speed = std::max(scales.speed(), scales.domain.near_field ? scales.walls.nominal / 4 : 0);
  const double passage =
      std::max(std::min(across_view / speed, 2 * across * across / scales.viscosity()), 1000 * clock.time_step);
  const double passages = (clock.time() - std::max(loads.means_since(), openings.means_since())) / passage;
  if (passages < 1) return;
  if ((openings.empty() || openings.have_settled(scales, share)) &&
      (!loads.has_walls() || loads.have_settled(scales, share)) && species.have_settled(share)) {
    verdict_ = kSettled;
  } else if (passages >= kMaxPassages) {
    verdict_ = kGivenUp;
  }
}

}  // namespace dynascope::fluid
