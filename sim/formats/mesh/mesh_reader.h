// Reads meshes. A damaged file is refused, never read in part.
#pragma once

#include <string_view>

#include "sim/base/files.h"
#include "sim/formats/mesh/grouped_mesh.h"

namespace dynascope {

// All of a file's parts as one mesh, in the file's own unit (see assembly.h). It is welded, with at least one triangle
// and finite vertices. Throws InputError.
Mesh parse_mesh(std::string_view bytes, const Path& name);

// The formats. Their errors leave out the file's name.
GroupedMesh parse_grouped_stl(std::string_view bytes);
GroupedMesh parse_grouped_obj(std::string_view bytes);
inline Mesh parse_stl(std::string_view bytes) { return parse_grouped_stl(bytes).mesh; }
inline Mesh parse_obj(std::string_view bytes) { return parse_grouped_obj(bytes).mesh; }
Mesh parse_ply(std::string_view bytes);
Mesh parse_off(std::string_view bytes);
Mesh parse_aerofoil(std::string_view bytes);
// glTF, 3MF, STEP and legacy VTK, through the program dynascope-import.
GroupedMesh import_mesh(std::string_view bytes, const std::string& extension);

void check_finite(const Mesh& mesh);
void check_triangle_count(std::size_t count);

// A coordinate on a line of text.
double mesh_number(std::string_view word, long line);

}  // namespace dynascope
