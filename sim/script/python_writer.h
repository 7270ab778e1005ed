// A scene as a Python script.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope {

// It repeats the run up to `step`, or at step 0 up to the scene's end. Only what differs from the scene's preset is
// listed. Throws InputError if the scene needs a file that is on no disk.
std::string format_python(const Scene& scene, Index step);

}  // namespace dynascope
