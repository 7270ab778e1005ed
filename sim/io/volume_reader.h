// Scans: NRRD, MetaImage, TIFF stacks and VTK image files, with one number a voxel and x fastest.
#pragma once

#include <optional>
#include <vector>

#include "kernels/core/vec.h"
#include "sim/io/binary.h"
#include "sim/io/files.h"

namespace dynascope {

constexpr int kLongestVolumeSide = 4096;
constexpr Index kMostVolumeBytes = Index{1} << 31U;

struct Volume {
  Int3 cells;
  std::optional<Double3> spacing;  // in metres
  Scalar type;
  std::string bytes;

  double operator[](Index i) const { return type.decode(&bytes[i * type.bytes]); }
};

std::vector<std::string> volume_extensions();
// False for a Ready pattern, and for a folder that has no TIFF files.
bool may_be_volume(const Path& path);

// `bytes` are as read_input_file gives them, and the extension of `name` picks the format. Throws InputError.
Volume parse_volume(std::string_view bytes, const Path& name);

// The file that a NRRD or MetaImage header leaves its voxels in; empty if they follow the header.
std::string detached_file(std::string_view header, const Path& name);

// The formats. Their errors leave out the file's name. `detached` is the content of the detached file.
Volume parse_nrrd(std::string_view bytes, std::optional<std::string_view> detached);
Volume parse_metaimage(std::string_view bytes, std::optional<std::string_view> detached);
Volume parse_tiff(std::string_view bytes);
Volume parse_vti(std::string_view bytes);

// What the formats share. These throw InputError.
Int3 checked_volume_size(Double3 cells, std::size_t bytes_per_voxel);
// By a name that any of the formats has for it, in any letter case.
Scalar voxel_type(std::string_view name);
// Null for one that is not a length.
std::optional<double> metres_per(std::string_view unit);

}  // namespace dynascope
