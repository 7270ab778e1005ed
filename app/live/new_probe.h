// Probes that suit what is on screen.
#pragma once

#include "render/frame.h"

namespace dynascope {

// With a name of its own, on the first output in the picture that it can measure. Throws InputError if there are too
// many, or the simulation has none of that type.
Probe new_probe(const Frame& frame, const View& view, const std::string& type);
// A point probe where the reading has a field, unless it has a grain or a vessel. Empty if it has neither.
std::optional<Probe> new_probe(const Frame& frame, const View& view, const PickResult& reading);

}  // namespace dynascope
