// Scans: NRRD, MetaImage, TIFF stacks and VTK image files, brought to one number a voxel with x fastest.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "kernels/core/vec.h"
#include "sim/base/binary.h"
#include "sim/base/files.h"

namespace dynascope {

// The distance between voxels along one axis.
struct VoxelStep {
  double size = 0;   // 0 if the file gives none
  std::string unit;  // the file's, or its format's by convention; empty if there is neither
};

struct Volume {
  Int3 cells;
  std::array<VoxelStep, 3> steps;
  bool is_sheared = false;
  Scalar type;
  std::string bytes;

  double operator[](Index i) const { return type.decode(&bytes[i * type.bytes]); }
  // The first voxel after `i` that differs from it, or their count.
  [[nodiscard]] Index past_run(Index i) const {
    const auto* first = &bytes[0];
    const auto* end = first + cell_count(cells) * type.bytes;
    return (std::mismatch(first + (i + 1) * type.bytes, end, first + i * type.bytes).first - first) /
           static_cast<Index>(type.bytes);
  }
  // In metres; null if the file does not fix it. Throws InputError for an unknown unit.
  [[nodiscard]] std::optional<Double3> spacing() const;
};

struct VolumeOptions {
  // From 1. At 0, a scan that has several is refused.
  int channel = 0;
  int frame = 0;
  // Whether axes are swapped and flipped to point as the file says.
  bool follows_directions = true;
};

std::vector<std::string> volume_extensions();
// False for a Ready pattern, and for a folder that has no TIFF files.
bool may_be_volume(const Path& path);

// `bytes` are as read_input_file gives them, and the extension of `name` picks the format. Throws InputError.
Volume parse_volume(std::string_view bytes, const Path& name, const VolumeOptions& options = {});

// The file that a NRRD or MetaImage header leaves its voxels in; empty if they follow the header.
std::string detached_file(std::string_view header, const Path& name);

}  // namespace dynascope
