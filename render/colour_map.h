// Colour maps whose lightness (in Oklab) changes evenly, so that equal steps in a value look equal.
#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

struct ColourMap {
  static constexpr int kEntries = 256;
  std::string name;
  std::array<glm::vec3, kEntries> colours;  // sRGB
};

const std::vector<ColourMap>& colour_maps();
int colour_map_index(std::string_view name);

// From "#rrggbb" to sRGB in [0, 1].
glm::vec3 parse_colour(const std::string& text);
float lightness(glm::vec3 srgb);

}  // namespace dynascope
