#pragma once

#include "app/live/pointer.h"

namespace dynascope {

// What helps to build a scene, and is left out of pictures: the outlines of zones and of the selected object, its
// handles, arrows for motions, and rings on the sites that wait for a click.
void draw_object_marks(const Pointer& pointer, const Frame& frame, const SessionStatus& status, const View& view);

}  // namespace dynascope
