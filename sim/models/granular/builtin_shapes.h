// The shapes of grain that need no file.
#pragma once

#include <string>

#include "kernels/granular/shape.h"

namespace dynascope::granular {

Shape builtin_shape(const std::string& name);

}  // namespace dynascope::granular
