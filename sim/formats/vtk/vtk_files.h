// Writes outputs as VTK's XML files.
#pragma once

#include <string>
#include <vector>

#include "kernels/core/state.h"
#include "sim/base/array.h"
#include "sim/base/features.h"
#include "sim/base/files.h"
#include "sim/base/outputs.h"

namespace dynascope {

struct VtkMetadata {
  double time;
  std::string time_unit;
  std::string length_unit;
};

// Given `row_interval`, the y axis is time.
void write_vti(const Path& path, const VtkMetadata& stamp, const GridShape& grid, const std::vector<NamedArray>& fields,
               double row_interval = 0);
// The same for some of a grid's layers, and the file that joins such pieces. A piece's last layer is the next one's
// first.
void write_vti_piece(const Path& path, const VtkMetadata& stamp, const GridShape& grid, const Slab& piece,
                     const std::vector<NamedArray>& fields);
void write_pvti(const Path& path, const VtkMetadata& stamp, const GridShape& grid,
                const std::vector<NamedArray>& fields, const std::vector<std::pair<Slab, std::string>>& pieces);
// Joins the files of each block into one multi-block set.
void write_vtm(const Path& path, const std::vector<std::vector<std::string>>& blocks);
// `arrays` are the balls, the segments, and then the nodes' attributes.
void write_network_vtp(const Path& path, const VtkMetadata& stamp, Double3 origin,
                       const std::vector<NamedArray>& arrays);
void write_mesh_vtp(const Path& path, const VtkMetadata& stamp, const Mesh& mesh);
// The segments are the first cells, and the triangles follow.
void write_features_vtp(const Path& path, const VtkMetadata& stamp, const Features& features);

}  // namespace dynascope
