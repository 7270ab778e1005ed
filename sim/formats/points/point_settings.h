// The parameters that say how to read a file of points, for the simulations that take one.
#pragma once

#include "sim/base/settings.h"
#include "sim/formats/points/coordinate_units.h"

namespace dynascope {

void add_point_file_parameters(Schema& schema, const Condition& is_read);

std::vector<std::string> point_file_keys();
// The values of those that read a file as the first release did.
Changes first_point_file_reading();
// By a text as `columns` takes it.
void name_columns(PointOptions& options, const std::string& text);
PointOptions point_options(const Settings& settings);

// Throws InputError, which leaves out the file's name.
CoordinateScale coordinate_scale(const PointFile& file, const Settings& settings);

// The ASPRS codes that a choice of `class` stands for, and the choices that find points among these codes.
std::vector<int> codes_of_class(const std::string& choice);
std::vector<std::string> class_choices(const std::set<int>& codes);

// What was left out of a file, as sentences.
std::vector<std::string> omission_warnings(Index skipped_rows, Index flagged_points);

}  // namespace dynascope
