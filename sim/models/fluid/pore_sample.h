// A porous sample as cubic voxels: from a scan, or made of grains.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::fluid {

struct PoreSample {
  Int3 cells;
  double spacing;
  bool has_walls;
  bool has_size = true;    // or else lengths are in voxels, and the spacing is 1
  std::string pore_phase;  // which voxels of a scan were taken as pore
  std::vector<std::uint8_t> is_pore;
  Index pores = 0;
  std::vector<std::string> warnings;
};

// Throws InputError or TooLargeError.
PoreSample pore_sample_of(const Setup& setup);

// With its pores picked.
ScanSlice pore_slice(const Input& scan, const Settings& settings);

}  // namespace dynascope::fluid
