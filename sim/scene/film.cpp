#include "sim/scene/film.h"

#include <algorithm>
#include <map>

#include "kernels/core/error.h"
#include "sim/formats/image/picture_files.h"
#include "sim/scene/view.h"

namespace dynascope {
namespace {

using Track = std::vector<std::pair<double, Value>>;

std::map<std::string, Track> tracks_of(const std::vector<KeyFrame>& keys) {
  std::map<std::string, Track> tracks;
  for (const KeyFrame& key : keys) {
    for (const auto& [name, value] : key.values) tracks[name].emplace_back(key.time, value);
  }
  return tracks;
}

// Between keys i and i + 1. Eased, it is a cubic that starts and ends at rest and never overshoots (Fritsch and
// Butland).
double blended(const Track& track, const std::vector<double>& values, std::size_t i, double time, bool eases) {
  const auto secant = [&](std::size_t k) {
    return (values[k + 1] - values[k]) / (track[k + 1].first - track[k].first);
  };
  const auto slope = [&](std::size_t k) {
    if (k == 0 || k + 1 == track.size() || secant(k - 1) * secant(k) <= 0) return 0.0;
    return 2 / (1 / secant(k - 1) + 1 / secant(k));
  };
  const double span = track[i + 1].first - track[i].first;
  const double t = (time - track[i].first) / span;
  if (!eases) return std::lerp(values[i], values[i + 1], t);
  const double value = std::lerp(values[i], values[i + 1], t * t * (3 - 2 * t)) +
                       span * t * (1 - t) * ((1 - t) * slope(i) - t * slope(i + 1));
  return std::clamp(value, std::min(values[i], values[i + 1]), std::max(values[i], values[i + 1]));
}

Value value_at(const std::string& name, const Track& track, double time) {
  const auto after = std::ranges::upper_bound(track, time, {}, &Track::value_type::first);
  if (after == track.begin()) return after->second;
  const Value& held = after[-1].second;
  if (after == track.end() || std::holds_alternative<bool>(held) || std::holds_alternative<std::string>(held))
    return held;
  const auto blend = [&](const std::function<double(const Value&)>& number) {
    std::vector<double> values;
    for (const auto& [when, value] : track) {
      const double own = number(value);
      // The camera turns the shorter way.
      const bool turns = name == "view.azimuth" && !values.empty();
      values.push_back(turns ? values.back() + std::remainder(own - values.back(), 360) : own);
    }
    return blended(track, values, after - track.begin() - 1, time, View::owns(name));
  };
  if (std::holds_alternative<Double3>(held)) {
    Double3 vector;
    for (int axis = 0; axis < 3; ++axis)
      vector[axis] = blend([axis](const Value& value) { return std::get<Double3>(value)[axis]; });
    return vector;
  }
  if (name == "view.zoom") return std::exp(blend([](const Value& value) { return std::log(as_number(value)); }));
  if (name == "view.azimuth") return std::remainder(blend(as_number), 360);
  return std::holds_alternative<Index>(held) ? Value(static_cast<Index>(std::round(blend(as_number))))
                                             : Value(blend(as_number));
}

}  // namespace

std::shared_ptr<const Schema> film_schema(const std::string& time_unit) {
  using enum Applies;
  using enum Scale;
  auto schema = std::make_shared<Schema>();
  // clang-format off
  schema->add_group("Film", {
    {"seconds", "Length", 8.0, 0.01, 3600, "s", Live, Logarithmic, "Simulated time passes evenly through it."},
    {"rate", "Frame rate", Index{30}, 1, 120, "1/s", Live, Linear, "Frames in a second of film."},
    {"from", "From", 0.0, 0, kAnyValue, time_unit, Live, Linear, "The simulated time that it starts at."},
    {"to", "To", 0.0, 0, kAnyValue, time_unit, Live, Linear, "At 0 it is the scene's end. Equal to From, it holds that moment."},
    {"orbit", "Orbit", 0.0, -10, 10, "turns", Live, Linear, "Of the camera about z, during the film.", {}, {}, "", false, false,
     std::pair(-2.0, 2.0)},
    {"width", "Width", Index{1280}, kSmallestPicture, kLargestPicture, "pixels", Live, Logarithmic, "4K is 3840 × 2160."},
    {"height", "Height", Index{720}, kSmallestPicture, kLargestPicture, "pixels", Live, Logarithmic, "8K is 7680 × 4320."}});
  // clang-format on
  return schema;
}

Index frames_of(const Settings& film) {
  return std::max<Index>(std::llround(film.number("seconds") * film.integer("rate")), 1);
}

View view_in_film(const View& view, double time, double progress) {
  View moved = view;
  for (const auto& [name, track] : tracks_of(view.keys)) {
    try {
      std::string_view key = name;
      if (Settings* settings = moved.settings_for(key)) settings->set(key, value_at(name, track, time));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a key may outlive its layer
    }
  }
  const double turn = 360 * view.film.number("orbit") * progress;
  if (turn != 0) moved.settings.set("azimuth", std::remainder(moved.settings.number("azimuth") + turn, 360));
  return moved;
}

Changes parameters_in_film(const std::vector<KeyFrame>& keys, double before, double time) {
  Changes changes;
  for (const auto& [name, track] : tracks_of(keys)) {
    if (!View::owns(name) && time >= track.front().first && before < track.back().first)
      changes.emplace_back(name, value_at(name, track, time));
  }
  return changes;
}

}  // namespace dynascope
