// Puts a message, which names keys, into the words of the controls.
#pragma once

#include "sim/base/settings.h"

namespace dynascope {

struct Wording {
  struct Fix {
    std::string label;
    std::string key;
    Value value;
  };
  std::string text;
  std::vector<std::string> keys;  // that it names
  std::vector<Fix> fixes;         // the values that it advises
};

Wording reworded(const std::string& message, const Settings& settings);

// Whether another of its object's keys holds in its place.
bool is_overruled(const Parameter& parameter, const Settings& settings);

// With its object's name, if it has one.
std::string full_label(const Parameter& parameter);

}  // namespace dynascope
