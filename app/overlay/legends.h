// Colour legends. They stand in a strip of their own below the stage, so that they cover nothing.
#pragma once

#include "app/overlay/pen.h"
#include "render/paint.h"

namespace dynascope {

// Returns how far left they reach.
float draw_legends(const Pen& pen, std::span<const Legend> legends);

}  // namespace dynascope
