// Writes points, segments and triangles for other programs, with their columns and coordinate system.
#pragma once

#include <string>
#include <vector>

#include "sim/base/features.h"
#include "sim/base/files.h"

namespace dynascope {

// In lower case, each with its dot.
const std::vector<std::string>& writable_extensions();

// Throws InputError unless the extension of `path` is one of those.
void check_writable(const Path& path);

// Every file that write_features may make for this name: ".node" and ".ele" each bring the other, for one.
std::vector<Path> written_files(const Path& path);

// The extension picks the format. Returns a sentence for each thing that the format could not hold.
std::vector<std::string> write_features(const Path& path, const Features& features);

}  // namespace dynascope
