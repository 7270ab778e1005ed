// The values that a layer's colours, level and opacity span.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/scene/layers.h"

namespace dynascope {

struct Range {
  float low;
  float high;
};

// Of the logarithms, for a logarithmic quantity.
Range automatic_range(const Quantity& quantity, const Statistics& statistics);

// Of a layer's source field: the locked one if the colours show that field, and otherwise the automatic one.
Range source_range(const Settings& layer, const Quantity& source, const Statistics& statistics);

float iso_level(const Settings& layer, const Quantity& source, const Statistics& statistics);

// Fractions of a range, in order, each with a fraction of the opacity. It is linear between them and constant outside.
using OpacityCurve = std::vector<std::pair<double, double>>;
constexpr std::size_t kMaxOpacityPoints = 64;

// From "0 0, 0.5 1, 1 0". Throws InputError.
OpacityCurve parse_opacity_curve(const std::string& text);
std::string format_opacity_curve(const OpacityCurve& curve);
double opacity_at(const OpacityCurve& curve, double place);

}  // namespace dynascope
