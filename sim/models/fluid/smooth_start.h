// Eases a flow into its boundary conditions. A sudden start sends out sound, which swamps the forces until it has left.
//
// In wind, a body's surface at first lets all of it through, and then ever less: as if the body had come with the wind
// and slowed to a stop. In still fluid, it is a tunnel's wind that rises.
#pragma once

#include <algorithm>

#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class SmoothStart {
 public:
  SmoothStart(const Settings& settings, const Domain& domain, const Body* body)
      : raises_wind_(settings.word("start") == "rest" && domain.grid.faces.low.x == Boundary::Inlet) {
    // While the usual wind covers this length, the fluid's inertia adds less than 1 to a sphere's drag coefficient.
    double length = 0;
    if (settings.word("start") == "wind" && body != nullptr) length = std::max(2 * body->thickness(), body->length());
    if (raises_wind_) length = domain.size().x;
    if (length > 0 && settings.flag("smooth_start"))
      steps_ = std::max<Index>(std::llround(length / domain.spacing / kDefaultLatticeSpeed), 200);
  }

  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] Wind wind(Wind full, Index step) const {
    return {raises_wind_ ? full.speed * static_cast<float>(progress(step)) : full.speed, full.is_parabolic};
  }
  // As a part of the wind.
  [[nodiscard]] double transpiration(Index step) const { return raises_wind_ ? 0 : 1 - progress(step); }

 private:
  [[nodiscard]] double progress(Index step) const {
    if (step >= steps_) return 1;
    const double t = static_cast<double>(step) / static_cast<double>(steps_);
    return t * t * (3 - 2 * t);
  }

  bool raises_wind_;
  Index steps_ = 0;
};

}  // namespace dynascope::fluid
