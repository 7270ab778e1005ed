// Where probes are, drawn over the picture with their names.
#pragma once

#include "render/frame.h"

namespace dynascope {

void draw_markers(const Frame& frame, const View& view, const std::vector<Probe>& probes);

}  // namespace dynascope
