// A film's settings, and the key frames that move its camera and its parameters.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/base/settings.h"

namespace dynascope {

struct View;

constexpr std::size_t kMaxKeys = 1000;

// Values that hold at one simulated time. Their keys are those of --set.
struct KeyFrame {
  double time;
  Changes values;

  bool operator==(const KeyFrame&) const = default;
};

std::shared_ptr<const Schema> film_schema(const std::string& time_unit);

Index frames_of(const Settings& film);

// The view at a simulated time, `progress` of the way through the film. It is eased between key frames, and constant
// outside them.
View view_in_film(const View& view, double time, double progress);

// The parameters to set on reaching `time` from `before`. They are linear between key frames, and not set outside.
Changes parameters_in_film(const std::vector<KeyFrame>& keys, double before, double time);

}  // namespace dynascope
