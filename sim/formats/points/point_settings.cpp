#include "sim/formats/points/point_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/table/axis_names.h"

namespace dynascope {
namespace {

constexpr std::string_view kNumeric = "numeric";

std::vector<std::string> columns_named(std::string_view text) { return listed_columns(text == kNumeric ? "" : text); }

std::vector<double> no_data_values(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == '\n'; }, ' ');
  std::vector<double> values;
  LineReader words(text);
  words.next_line();
  for (std::string_view word = words.word(); !word.empty(); word = words.word()) {
    const std::optional<double> value = parse_number(word);
    if (!value) throw InputError(fmt::format("no_data has {}, which is not a number", quote(word)));
    values.push_back(*value);
  }
  return values;
}

const std::map<std::string, std::vector<int>>& named_classes() {
  static const std::map<std::string, std::vector<int>> all = {
      {"ground", {2}}, {"vegetation", {3, 4, 5}}, {"building", {6}}, {"water", {9}}};
  return all;
}

}  // namespace

// clang-format off
void add_point_file_parameters(Schema& schema, const Condition& is_read) {
  using namespace std::string_literals;
  using enum Applies;
  using enum Scale;
  Parameter columns{"columns", "Columns", ""s, 0, 0, "", OnRestart, Linear,
    "Names a table's columns from the left, in place of any header: 'id,y,x,z', 'lon,lat,z (ft)' or 'PNEZD'. With "
    "'numeric', a table that names no x and y has them in its first numeric columns."};
  columns.is_text = true;
  columns.check = [](const std::string& text) { columns_named(text); };
  Parameter no_data{"no_data", "No-data heights", fmt::to_string(fmt::join(PointOptions().no_data, " ")), 0, 0, "", OnRestart, Linear,
    "In a table, LAS file or map, a point with one of these heights has none, and is skipped."};
  no_data.is_text = true;
  no_data.check = [](const std::string& text) { no_data_values(text); };
  schema.add_group("File", {
    columns,
    {"input.unit", "Unit of x and y", "auto"s, 0, 0, "", OnRestart, Linear,
     "Auto takes the header's or the coordinate system's. Plain converts nothing, whatever those say.",
     {"auto", "plain", "degree", "km", "m", "cm", "mm", "um", "ft", "us-ft", "in"}},
    {"input.height_unit", "Unit of z", "auto"s, 0, 0, "", OnRestart, Linear,
     "Auto takes the file's; or else that of x and y, or metres beside degrees. None leaves the heights out.",
     {"auto", "none", "km", "m", "cm", "mm", "um", "ft", "us-ft", "in"}},
    no_data,
    {"input.keep_flagged", "Keep withheld and noise", false, 0, 0, "", OnRestart, Linear,
     "The points that a LAS file marks as withheld, or puts in class 7 or 18."},
    {"input.decimal_comma", "Commas are decimal", false, 0, 0, "", OnRestart, Linear,
     "For a table whose numbers all look like 1,234, which could be a thousand and more."},
  }, {is_read});
}
// clang-format on

std::vector<std::string> point_file_keys() {
  return {"columns", "input.unit", "input.height_unit", "no_data", "input.keep_flagged", "input.decimal_comma"};
}

Changes first_point_file_reading() {
  using namespace std::string_literals;
  return {{"columns", "numeric"s}, {"input.unit", "plain"s},     {"input.height_unit", "auto"s},
          {"no_data", ""s},        {"input.keep_flagged", true}, {"input.decimal_comma", true}};
}

void name_columns(PointOptions& options, const std::string& text) {
  options.columns = columns_named(text);
  options.takes_first_numbers = text == kNumeric;
}

PointOptions point_options(const Settings& settings) {
  PointOptions options{.no_data = no_data_values(settings.word("no_data")),
                       .has_decimal_commas = settings.flag("input.decimal_comma"),
                       .keeps_heights = settings.word("input.height_unit") != "none",
                       .keeps_withheld = settings.flag("input.keep_flagged"),
                       .keeps_noise = settings.flag("input.keep_flagged")};
  name_columns(options, settings.word("columns"));
  return options;
}

CoordinateScale coordinate_scale(const PointFile& file, const Settings& settings) {
  if (settings.word("input.unit") == "plain") return {};
  const auto given = [&](const char* key) { return settings.word(key) == "auto" ? "" : settings.word(key); };
  return coordinate_scale(file, given("input.unit"), given("input.height_unit"));
}

std::vector<int> codes_of_class(const std::string& choice) {
  return named_classes().contains(choice) ? named_classes().at(choice) : std::vector{std::stoi(choice)};
}

std::vector<std::string> class_choices(const std::set<int>& codes) {
  std::vector<std::string> choices = {"all"};
  for (const auto& [name, own] : named_classes()) {
    if (std::ranges::any_of(own, [&](int code) { return codes.contains(code); })) choices.push_back(name);
  }
  for (const int code : codes) choices.push_back(std::to_string(code));
  return choices;
}

std::vector<std::string> omission_warnings(Index skipped_rows, Index flagged_points) {
  std::vector<std::string> found;
  if (skipped_rows > 0)
    found.push_back(fmt::format(
        "Rows skipped for a missing or NaN coordinate: {}. A height in no_data counts as missing.", skipped_rows));
  if (flagged_points > 0)
    found.push_back(fmt::format("Points left out as withheld or noise: {}. See input.keep_flagged.", flagged_points));
  return found;
}

}  // namespace dynascope
