// The numbers that formulas take from the host. Changing one needs no compiling.
#pragma once

#include <vector>

#include "kernels/reaction/arguments.h"

namespace dynascope::reaction {

// Some are the first of a range: one for each axis, species or named parameter.
namespace variable {
constexpr int kTime = 0;
constexpr int kTimeStep = 1;
constexpr int kSpacing = 2;
constexpr int kLength = 3;
constexpr int kOrigin = kLength + 3;  // the place of point 0
constexpr int kMapStart = kOrigin + 3;
constexpr int kMapSlope = kMapStart + 2;  // per point
constexpr int kOrder = kMapSlope + 2;
constexpr int kWallValue = kOrder + kMaxSpecies;
constexpr int kSchemeWeight = kWallValue + kMaxSpecies;
constexpr int kWeightsPerSpecies = 6;
constexpr int kParameter = kSchemeWeight + kWeightsPerSpecies * kMaxSpecies;
}  // namespace variable

using Variables = std::vector<double>;

}  // namespace dynascope::reaction
