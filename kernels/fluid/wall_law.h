// The law of the wall that the model of Spalart and Allmaras (1994) implies: du+/dy+ = 1 / (1 + eddy viscosity+).
//
// No grid resolves that profile near the wall. So below kMatchingHeight the eddy viscosity is held constant, which
// makes the profile a straight line, and the wall slips by what that line has left when it gets there. The stress is
// the law's, and bounce-back is exact for the line at any angle to the grid.
#pragma once

#include <vector>

#include "kernels/core/elementary.h"
#include "kernels/core/vec.h"

namespace dynascope::fluid {

constexpr float kKarman = 0.41F;
// In cells. Every cell with a cut link lies below it.
constexpr float kMatchingHeight = 1.5F;
// The slip follows the speed this near the wall. From farther out, it would push on a layer that is about to separate.
constexpr float kSampleHeight = 1;

// From the model's working viscosity.
template <class Real>
HOST_DEVICE Real eddy_viscosity(Real working, Real viscosity) {
  const Real damping = Real{7.1F} * viscosity;
  const Real cube = working * working * working;
  return working * (cube / (cube + damping * damping * damping + Real{1e-36F}));
}

struct WallLaw {
  struct Line {
    float wall_units;  // y+ of one cell
    float slip;        // as a share of a given speed
  };
  // The table has eight entries for each power of two of a cell's Reynolds number, by the speed at kMatchingHeight.
  static constexpr unsigned kShift = 20;
  static constexpr float kLowest = 0x1p-8F;
  static constexpr float kHighest = 0x1p30F;
  const Line* table;

  static std::vector<Line> entries();

  [[nodiscard]] HOST_DEVICE Line at(float reynolds) const {
    const std::uint32_t bits =
        elementary::bit_cast<std::uint32_t>(reynolds > kLowest ? min(reynolds, kHighest) : kLowest) -
        elementary::bit_cast<std::uint32_t>(kLowest);
    const float share = static_cast<float>(bits & ((1U << kShift) - 1)) / (1U << kShift);
    const Line below = table[bits >> kShift];
    const Line above = table[(bits >> kShift) + 1];
    return {below.wall_units + share * (above.wall_units - below.wall_units),
            below.slip + share * (above.slip - below.slip)};
  }

  // The same by the speed at a lower height.
  [[nodiscard]] HOST_DEVICE Line line_through(float reynolds, float height) const {
    Line line = at(reynolds);
    const auto speed_share = [&] { return max(line.slip + (1 - line.slip) * height * (1 / kMatchingHeight), 0.05F); };
    for (int round = 0; round < 2; ++round) line = at(reynolds / speed_share());
    return {line.wall_units, line.slip / speed_share()};
  }
};

// The law's u+ at this y+.
double speed_in_wall_units(double height);

}  // namespace dynascope::fluid
