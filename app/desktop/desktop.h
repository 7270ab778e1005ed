// The desktop app.
#pragma once

#include <memory>
#include <string>

#include "kernels/core/backend.h"

class QApplication;

namespace dynascope {

// With the app's look, OpenGL format and locale. Throws ResourceError if there is no display.
std::unique_ptr<QApplication> make_application();

// An empty `source` opens the first scene. Throws if `source` cannot be opened.
int run_desktop(const std::string& source, Backend backend);

}  // namespace dynascope
