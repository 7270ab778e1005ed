#include "sim/formats/points/feature_formats.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {

void check_size(std::uint64_t points, std::size_t columns) {
  if (points > kMaxFilePoints) {
    throw InputError(
        fmt::format("it has {} points, over the limit of {}. Thin it, or cut it into tiles", points, kMaxFilePoints));
  }
  if (columns > kMaxColumns) {
    throw InputError(fmt::format("it has more than the limit of {} columns. Save it with fewer", kMaxColumns));
  }
  if (points * columns > kMaxColumnValues) {
    throw InputError(fmt::format("its {} points and {} columns are over the limit of {} values. Save it with fewer",
                                 points, columns, kMaxColumnValues));
  }
}

std::size_t parse_count(std::string_view word, long line, std::size_t max_count) {
  const double count = mesh_number(word, line);
  if (count != std::floor(count) || count < 0 || count > static_cast<double>(max_count)) {
    throw InputError(
        fmt::format("line {}: {} is not a whole number from 0 to the limit of {}", line, quote(word), max_count));
  }
  return static_cast<std::size_t>(count);
}

int axis_named(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower == "x" || lower == "y" || lower == "z" ? lower[0] - 'x' : -1;
}

Path sidecar(const Path& name, std::string_view extension) {
  std::string upper(extension);
  for (char& c : upper) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  for (const Path& path : {Path(name).replace_extension(extension), Path(name).replace_extension(upper)}) {
    std::error_code error;
    if (std::filesystem::file_size(path, error) > 0 && !error) return path;
  }
  return {};
}

}  // namespace dynascope
