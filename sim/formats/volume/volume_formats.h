// The formats behind parse_volume, and what they share. Their errors leave out the file's name.
#pragma once

#include <cstdint>

#include "sim/formats/volume/volume_reader.h"

namespace dynascope {

constexpr int kLongestVolumeSide = 4096;
constexpr Index kMaxVolumeBytes = Index{1} << 31U;
constexpr std::size_t kLongestVolumeHeader = 1 << 20;

struct StoredAxis {
  enum class Kind : std::uint8_t { Space, Channel, Frame };

  double size = 1;
  Kind kind = Kind::Space;
  VoxelStep step;     // a negative size runs backwards
  Double3 direction;  // of any length; zero if the file gives none
};

// An array as its file lays it out.
struct StoredVolume {
  Scalar type;
  std::vector<StoredAxis> axes;  // the fastest first
  std::string bytes;

  // Of its values. Throws InputError if the axes are not a scan's, or are past the limits.
  [[nodiscard]] std::size_t checked_count() const;
  // As "3 x 2 x 4".
  [[nodiscard]] std::string sizes() const;
};

// Takes one channel and frame, and turns the axes to x, y and z.
Volume arranged(StoredVolume stored, const VolumeOptions& options);

// `detached` is the content of the detached file.
StoredVolume parse_nrrd(std::string_view bytes, std::optional<std::string_view> detached);
StoredVolume parse_metaimage(std::string_view bytes, std::optional<std::string_view> detached);
StoredVolume parse_tiff(std::string_view bytes);
StoredVolume parse_vti(std::string_view bytes);

// As their headers name it; empty if the voxels follow the header.
std::string nrrd_data_file(std::string_view bytes);
std::string metaimage_data_file(std::string_view bytes);

// By a name that any of the formats has for it, in any letter case.
Scalar voxel_type(std::string_view name);

enum class VoxelEncoding : std::uint8_t { Raw, Zlib, Text };

// Fills `volume.bytes`, if `data` hold exactly its voxels after `skip` bytes. At -1 the voxels end where the data do.
void decode_voxels(StoredVolume& volume, std::string_view data, VoxelEncoding encoding, double skip,
                   bool is_big_endian);

// Takes the next line, trimmed, off what is left of a file. Throws InputError past the longest header.
std::string_view take_header_line(std::string_view& rest, std::size_t file_size);

}  // namespace dynascope
