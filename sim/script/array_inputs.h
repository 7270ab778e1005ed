// Arrays as the files that scenes take. They stay in memory until the scene is saved, and are then ordinary files.
//
// Each throws InputError, saying what was expected.
#pragma once

#include "sim/base/array_view.h"
#include "sim/scene/input.h"

namespace dynascope {

// (n, 2) or (n, 3).
Input points_input(const ArrayView& points);
// One such for each frame.
Input frames_input(const std::vector<ArrayView>& clouds);
// (n, 3) and (m, 3).
Input mesh_input(const ArrayView& points, const ArrayView& triangles);
// With the axes z, y, x or y, x. The spacing is in metres, along x, y and z.
Input volume_input(const ArrayView& voxels, std::optional<Double3> spacing);
// (n, 3) in µm, (m, 2), (m,) in µm, and the pressures of some of the points in mmHg.
Input network_input(const ArrayView& points, const ArrayView& segments, const ArrayView& radii,
                    const std::vector<std::pair<Index, double>>& pressures);

}  // namespace dynascope
