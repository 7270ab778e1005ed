// Ramps up a flow's boundary conditions. An impulsive start emits sound, which dominates the forces until it has left.
//
// In wind, a body's surface at first lets all of it through, and then gradually closes: as if the body had moved with
// the wind and slowed to a stop. The flow through it has the wind's own profile, since any mismatch would be an
// impulsive start. In fluid at rest, the tunnel's wind is ramped up instead.
//
// The body also swerves a little as it slows. A symmetric wake would otherwise seem steady long before it began to
// shed.
#pragma once

#include <algorithm>

#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class SmoothStart {
 public:
  explicit SmoothStart(const Scales& scales)
      : raises_wind_(scales.settings.word("start") == "rest" && scales.domain.grid.faces.low.x >= Boundary::Inlet) {
    // The distance that the fastest wind covers during the ramp. Added mass then adds less than 1 to a sphere's drag
    // coefficient. That force goes with the square of the peak speed, but the coefficient is based on the mean.
    double length = 0;
    if (const Body* body = scales.body; scales.settings.word("start") == "wind" && body != nullptr)
      length = std::max(2 * body->thickness(), body->length()) * scales.peak_ratio() * scales.peak_ratio();
    if (raises_wind_) length = scales.domain.size().x;
    if (length > 0 && scales.settings.flag("smooth_start"))
      steps_ = std::max<Index>(std::llround(length / scales.domain.spacing / kDefaultLatticeSpeed), 200);
    // No wake sheds below this Reynolds number.
    if (scales.reynolds() > 40 && !scales.wind().is_parabolic) {
      const auto [along, side, up] = wind_axes(scales.settings);
      swerve_ = ((scales.domain.is_2d() ? side : side + up) * 0.4).as<float>();
    }
  }

  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] Wind wind(Wind full, Index step) const {
    return full.with_speed(raises_wind_ ? full.speed * static_cast<float>(progress(step)) : full.speed);
  }
  [[nodiscard]] Wind transpiration(Wind full, Index step) const {
    Wind through = full.with_speed(raises_wind_ ? 0 : static_cast<float>((1 - progress(step)) * full.speed));
    through.direction = through.direction + swerve_ * static_cast<float>(progress(step));
    return through;
  }

 private:
  [[nodiscard]] double progress(Index step) const {
    if (step >= steps_) return 1;
    const double t = static_cast<double>(step) / static_cast<double>(steps_);
    return t * t * (3 - 2 * t);
  }

  bool raises_wind_;
  Index steps_ = 0;
  Float3 swerve_;
};

}  // namespace dynascope::fluid
