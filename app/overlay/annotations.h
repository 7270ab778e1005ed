// What makes a picture readable: legends with units, the clock, the axes, the scale bar and the probes.
#pragma once

#include "render/renderer.h"

namespace dynascope {

// The rows of a picture that its legends need (see Tile::strip), on an overlay of this scale.
int legend_strip(const Frame& frame, const View& view, glm::ivec2 size, float scale);

// On the current overlay. `note` goes under the clock. Returns the size of the text in the top left corner.
glm::vec2 draw_annotations(const Renderer& renderer, const Frame& frame, const View& view,
                           std::span<const double> metrics, const std::string& note = {});

}  // namespace dynascope
