// Where Dynascope's own programs are, also for a process that has only loaded its library.
#pragma once

#include "sim/base/files.h"

namespace dynascope {

// Beside the file that holds this code or, where that is an installed library, in ../bin.
Path own_program(const std::string& name);

}  // namespace dynascope
