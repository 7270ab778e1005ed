// The surfaces that a view's isosurface layers show, as meshes.
#pragma once

#include "sim/engine/run.h"

namespace dynascope {

// With the layer's level and caps, and its colour's field on the points. Normals point to the lower values.
Features isosurface_of(Run& run, const Layer& layer);

// The first visible one goes to `path`, and each other beside it as STEM-LAYER. Throws InputError if the format is not
// known, or there is none.
std::vector<Path> isosurface_files(const std::vector<Layer>& layers, const Path& path);

// Returns a sentence for each thing that was left out.
std::vector<std::string> export_isosurfaces(Run& run, const std::vector<Layer>& layers, const Path& path);

}  // namespace dynascope
