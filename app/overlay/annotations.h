// What makes a picture readable: legends with units, the clock, the axes, the scale bar and the probes.
#pragma once

#include "render/renderer.h"

namespace dynascope {

// On the current overlay. `note` goes under the clock.
void draw_annotations(const Renderer& renderer, const Frame& frame, const View& view, std::span<const double> metrics,
                      const std::string& note = {});

}  // namespace dynascope
