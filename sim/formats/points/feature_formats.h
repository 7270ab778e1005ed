// The formats behind parse_features, and what they share.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/formats/points/feature_reader.h"

namespace dynascope {

constexpr std::size_t kMaxColumns = 1024;
constexpr std::size_t kMaxColumnValues = 1'000'000'000;
constexpr std::size_t kMaxSidecarBytes = 2'000'000'000;
constexpr std::size_t kMaxCoordinateSystemBytes = 65'536;

// Each gives every point of the file, finite or not, and leaves `input_indices` and `is_whole` to parse_features. Their
// errors leave out the file's name.
PointFile parse_point_table(std::string_view bytes, const Path& name, const PointOptions& options);
Features parse_node(std::string_view bytes, const Path& name);
Features parse_poly(std::string_view bytes, const Path& name);
Features parse_geojson(std::string_view bytes, const Path& name);
Features parse_shapefile(std::string_view bytes, const Path& name);
Features parse_ply_cloud(std::string_view bytes, const Path& name);
Features parse_pcd(std::string_view bytes, const Path& name);
PointFile parse_las(std::string_view bytes, const Path& name, const PointOptions& options);
[[noreturn]] Features refuse_laz(std::string_view bytes, const Path& name);

// Throws InputError past the limits.
void check_size(std::uint64_t points, std::size_t columns);

// A count in a line of text.
std::size_t parse_count(std::string_view word, long line, std::size_t max_count);

// 0, 1 or 2 for x, y or z in either case, and otherwise -1.
int axis_named(std::string_view name);

// The file beside `name` with this extension, in lower or upper case. Empty if there is none.
Path sidecar(const Path& name, std::string_view extension);

}  // namespace dynascope
