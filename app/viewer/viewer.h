// The light viewer: one GLFW window whose controls are all ImGui, for lectures and full screen.
#pragma once

#include <string>

#include "kernels/core/backend.h"

namespace dynascope {

// Returns when the window is closed. Throws if `source` cannot be opened.
void run_viewer(const std::string& source, Backend backend);

}  // namespace dynascope
