#include "sim/scene/ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

Range between(double low, double high) { return {static_cast<float>(low), static_cast<float>(high)}; }

}  // namespace

Range automatic_range(const Quantity& quantity, const Statistics& statistics) {
  constexpr double kDeviations = 5;
  if (statistics.count == 0) return between(0, 1);
  double low = statistics.low;
  double high = statistics.high;
  if (quantity.is_logarithmic) {
    // The few largest values are those that fill a picture. Equal values must not show their rounding.
    return between(statistics.mean() - std::max(1.5 * statistics.deviation(), 0.1),
                   std::max(high, statistics.mean() + 0.1));
  }
  if (quantity.has_outliers) {
    low = std::max(low, statistics.mean() - kDeviations * statistics.deviation());
    high = std::min(high, statistics.mean() + kDeviations * statistics.deviation());
  }
  if (quantity.kind == Quantity::Kind::Signed) {
    high = std::max(std::abs(low), std::abs(high));
    return high > 0 ? between(-high, high) : between(-1, 1);
  }
  // A uniform field would otherwise show its rounding noise in full colour.
  if (high - low <= 1e-5 * std::abs(high)) return between(std::min(low, 0.0), high > 0 ? high : 1);
  return between(low >= -1e-6 * high && low < 0.02 * high ? 0 : low, high);
}

Range source_range(const Settings& layer, const Quantity& source, const Statistics& statistics) {
  const std::string& colour = layer.word("colour_by");
  if (layer.word("range") == "locked" && (colour == "source" || colour == source.name))
    return {layer.single("minimum"), layer.single("maximum")};
  return automatic_range(source, statistics);
}

float iso_level(const Settings& layer, const Quantity& source, const Statistics& statistics) {
  if (layer.word("level_is") == "absolute") return layer.single("value");
  const Range range = source_range(layer, source, statistics);
  const float start = source.kind == Quantity::Kind::Signed ? (range.low + range.high) / 2 : range.low;
  return start + layer.single("level") * (range.high - start);
}

OpacityCurve parse_opacity_curve(const std::string& text) {
  OpacityCurve curve;
  std::istringstream pairs(text);
  for (std::string pair; std::getline(pairs, pair, ',');) {
    LineReader words(pair);
    if (!words.next_line()) continue;
    const double place = parse_number(words.word()).value_or(-1);
    const double opacity = parse_number(words.word()).value_or(-1);
    if (!(place >= (curve.empty() ? 0 : curve.back().first) && place <= 1 && opacity >= 0 && opacity <= 1) ||
        !words.word().empty() || words.next_line() || curve.size() == kMaxOpacityPoints) {
      throw InputError(
          fmt::format("opacity_curve cannot have {}. Give up to {} pairs of numbers from 0 to 1, with the first of "
                      "each in rising order, as in 0 0, 0.5 1, 1 0",
                      quote(trimmed(pair)), kMaxOpacityPoints));
    }
    curve.emplace_back(place, opacity);
  }
  return curve;
}

std::string format_opacity_curve(const OpacityCurve& curve) {
  std::string text;
  for (const auto& [place, opacity] : curve)
    text += fmt::format("{}{:.3g} {:.3g}", text.empty() ? "" : ", ", place, opacity);
  return text;
}

double opacity_at(const OpacityCurve& curve, double place) {
  const auto after = std::ranges::upper_bound(curve, place, {}, &OpacityCurve::value_type::first);
  if (after == curve.begin()) return after->second;
  const auto [from, opacity] = after[-1];
  return after == curve.end() ? opacity : std::lerp(opacity, after->second, (place - from) / (after->first - from));
}

}  // namespace dynascope
