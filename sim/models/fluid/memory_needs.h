// The memory that a flow needs, with room for drawing and export.
#pragma once

#include "sim/models/fluid/arrangement.h"

namespace dynascope::fluid {

// Only with its objects is the shape of a fitted domain known, and its blocks. Throws TooLargeError if they do not fit.
Arrangement arranged_to_fit(Executor& executor, const Setup& setup);

}  // namespace dynascope::fluid
