// A domain cut out by a mesh or a picture, which is centred in it and made as large as fits.
#pragma once

#include "sim/models/reaction/domain.h"

namespace dynascope::reaction {

// 1 for each cell that is kept, and 0 for the rest. In fewer than three dimensions a mesh is cut through its middle; in
// three, a picture is extruded along z. Throws InputError if nothing is kept.
std::vector<double> read_mask(const Input& input, const Domain& domain, bool keeps_inside);

}  // namespace dynascope::reaction
