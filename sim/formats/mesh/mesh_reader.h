// Reads STL, OBJ and PLY meshes. A damaged file is refused, never read in part.
#pragma once

#include <string_view>

#include "sim/base/files.h"
#include "sim/base/mesh.h"

namespace dynascope {

constexpr long kMaxMeshElements = 50'000'000;
constexpr long kMaxPolygonCorners = 4096;

// The extension of `name` picks the format. Returns a welded mesh with at least one triangle and finite vertices,
// or throws InputError.
Mesh parse_mesh(std::string_view bytes, const Path& name);

// The formats. Their errors leave out the file's name.
Mesh parse_stl(std::string_view bytes);
Mesh parse_obj(std::string_view bytes);
Mesh parse_ply(std::string_view bytes);

void check_finite(const Mesh& mesh);

// A coordinate on a line of text.
double mesh_number(std::string_view word, long line);

}  // namespace dynascope
