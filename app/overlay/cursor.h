#pragma once

#include "app/live/pointer.h"

namespace dynascope {

// What goes with the pointer: a reading, the brush's outline or, on a parameter map, the values that a click would
// take.
void draw_cursor(const Pointer& pointer, const Frame& frame, const View& view);

}  // namespace dynascope
