// A film's settings, and the key frames that move its camera and its parameters.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/core/parameter.h"

namespace dynascope {

struct View;

constexpr std::size_t kMostKeys = 1000;

// Values that hold at one simulated time. Their keys are those of --set.
struct Key {
  double time;
  Changes values;

  bool operator==(const Key&) const = default;
};

std::shared_ptr<const Schema> film_schema(const std::string& time_unit);

Index frames_of(const Settings& film);

// The view at a simulated time, `progress` of the way through the film. Between keys it eases, and beyond them it
// rests.
View view_in_film(const View& view, double time, double progress);

// The parameters to set on reaching `time` from `before`. They change evenly between keys, and not at all beyond them.
Changes parameters_in_film(const std::vector<Key>& keys, double before, double time);

}  // namespace dynascope
