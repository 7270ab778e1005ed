#include "render/colour_map.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/matrix.hpp>
#include <span>

namespace dynascope {
namespace {

// Bjorn Ottosson's Oklab. The matrices multiply row vectors.
const glm::mat3 kToCones(0.4122214708, 0.5363325363, 0.0514459929, 0.2119034982, 0.6806995451, 0.1073969566,
                         0.0883024619, 0.2817188376, 0.6299787005);
const glm::mat3 kToOpponents(0.2104542553, 0.7936177850, -0.0040720468, 1.9779984951, -2.4285922050, 0.4505937099,
                             0.0259040371, 0.7827717662, -0.8086757660);

glm::vec3 to_oklab(glm::vec3 srgb) {
  return glm::pow(glm::convertSRGBToLinear(srgb) * kToCones, glm::vec3(1.0F / 3)) * kToOpponents;
}

glm::vec3 from_oklab(glm::vec3 lab) {
  const glm::vec3 roots = lab * glm::inverse(kToOpponents);
  return glm::convertLinearToSRGB(roots * roots * roots * glm::inverse(kToCones));
}

// The anchors' lightness must rise or fall throughout; each sits where its lightness belongs.
void fill_ramp(std::span<glm::vec3> colours, const std::vector<std::string>& anchors) {
  std::vector<glm::vec3> labs(anchors.size());
  std::ranges::transform(anchors, labs.begin(), [](const std::string& text) { return to_oklab(parse_colour(text)); });
  std::size_t next = 1;
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const float wanted =
        glm::mix(labs.front().x, labs.back().x, static_cast<float>(i) / static_cast<float>(colours.size() - 1));
    const auto along = [&] { return (wanted - labs[next - 1].x) / (labs[next].x - labs[next - 1].x); };
    while (along() > 1 && next + 1 < labs.size()) ++next;
    colours[i] = from_oklab(glm::mix(labs[next - 1], labs[next], along()));
  }
}

ColourMap sequential(const std::string& name, const std::vector<std::string>& anchors) {
  ColourMap map{name};
  fill_ramp(map.colours, anchors);
  return map;
}

ColourMap balance() {
  ColourMap map{"balance"};
  fill_ramp(std::span(map.colours).first(ColourMap::kEntries / 2), {"#2150ae", "#6fa3d8", "#f3f1ee"});
  fill_ramp(std::span(map.colours).last(ColourMap::kEntries / 2), {"#f3f1ee", "#e58e6f", "#a3162b"});
  return map;
}

}  // namespace

const std::vector<ColourMap>& colour_maps() {
  static const std::vector<ColourMap> maps = {
      sequential("ocean", {"#2a0f55", "#33508d", "#1f8f8d", "#5cc463", "#f8e83c"}),
      sequential("ember", {"#0b0718", "#40106a", "#a42c62", "#ec6a23", "#f9c63a", "#fdfbc4"}),
      sequential("ice", {"#0b1238", "#27469a", "#3f8fc9", "#86d3e2", "#effcff"}),
      sequential("blood", {"#ffe9b0", "#ff9058", "#ea3a3a", "#a8122a"}),
      sequential("sunset", {"#241a8c", "#7b1fa6", "#c9437f", "#f58b4a", "#f4ef45"}),
      sequential("grey", {"#181818", "#ffffff"}),
      balance(),
  };
  return maps;
}

int colour_map_index(std::string_view name) {
  return static_cast<int>(std::ranges::find(colour_maps(), name, &ColourMap::name) - colour_maps().begin());
}

glm::vec3 parse_colour(const std::string& text) {
  const auto channel = [&](int at) { return std::stoi(text.substr(at, 2), nullptr, 16); };
  return glm::vec3(channel(1), channel(3), channel(5)) / 255.0F;
}

float lightness(glm::vec3 srgb) { return to_oklab(srgb).x; }

}  // namespace dynascope
