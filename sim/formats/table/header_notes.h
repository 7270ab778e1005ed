// What a format has no place for, kept in the comments at the top of a file, as in: # coordinate_system "EPSG:32617"
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

// Whole lines, each beginning with `comment`.
std::string coordinate_system_notes(std::string_view comment, std::string_view coordinate_system);
std::string column_notes(std::string_view comment, const std::vector<std::string>& names);

std::string noted_coordinate_system(std::string_view file);
std::vector<std::string> noted_columns(std::string_view file);

}  // namespace dynascope
