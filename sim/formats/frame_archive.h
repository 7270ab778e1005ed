// Several files as one string of bytes, so that they are hashed, stored and embedded like any other input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/files.h"

namespace dynascope {

// Of an archive that is kept as a file.
constexpr const char* kFramesExtension = ".frames";

struct ArchivedFile {
  std::string name;
  std::string_view bytes;
};

std::string pack_frames(const std::vector<ArchivedFile>& files);
bool holds_frames(std::string_view bytes);
// Throws InputError if the archive is damaged.
std::vector<ArchivedFile> unpack_frames(std::string_view bytes, const Path& name);

// As read_file. Of a folder, it packs the files of its commonest format of points or slices, with "2" before "10".
// A scan's header is packed with the file that holds its voxels.
std::string read_input_file(const Path& path, std::size_t max_bytes);

}  // namespace dynascope
