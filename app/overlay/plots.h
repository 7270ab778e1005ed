#pragma once

#include "render/frame.h"

namespace dynascope {

// A frame's curves, and the labelled axes of those, of space-time pictures and of a parameter map. They lie in the
// domain's x-y plane, so they move with the camera.
void draw_plots(const Frame& frame, const View& view);

}  // namespace dynascope
