#include "sim/formats/npy_file.h"

#include <fmt/format.h>

#include <regex>

#include "kernels/core/error.h"
#include "sim/base/binary.h"

namespace dynascope {
namespace {

constexpr std::string_view kNpyStart{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t kNpyTextAt = kNpyStart.size() + sizeof(std::uint16_t);

}  // namespace

std::string npy_header(std::size_t number_bytes, std::span<const Index> shape) {
  std::string text =
      fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': {}, }}", number_bytes, format_shape(shape));
  text.append(63 - (kNpyTextAt + text.size()) % 64, ' ') += '\n';
  return std::string(kNpyStart).append(bytes_of(static_cast<std::uint16_t>(text.size()))) + text;
}

ArrayView parse_npy(std::string_view bytes) {
  constexpr std::size_t kLongestText = 512;
  static const std::regex plain(
      R"(\{'descr': '[<|](\w)(\d)', 'fortran_order': (True|False), 'shape': \(((?:\d{1,12},? ?){1,4})\), \} *\n)");
  if (!bytes.starts_with(kNpyStart) || bytes.size() < kNpyTextAt)
    throw InputError("it is not an array as numpy.save writes one");
  const std::size_t length = value_at<std::uint16_t>(bytes, kNpyStart.size());
  const std::string text(bytes.substr(kNpyTextAt, std::min(length, kLongestText)));
  std::smatch parts;
  const std::optional<NumberType> type =
      std::regex_match(text, parts, plain) ? number_type(*parts[1].first, *parts[2].first - '0') : std::nullopt;
  if (!type || text.size() != length || (kNpyTextAt + length) % sizeof(double) != 0)
    throw InputError("it must have 1 to 4 axes of little-endian integers, float32 or float64");
  bytes.remove_prefix(kNpyTextAt + length);
  ArrayView array{bytes.data(), *type};  // NOLINT(bugprone-suspicious-stringview-data-usage): its size is checked below
  auto needed = static_cast<double>(number_bytes(*type));
  static const std::regex digits(R"(\d+)");
  for (std::sregex_iterator size(parts[4].first, parts[4].second, digits); size != std::sregex_iterator(); ++size) {
    if (parts[3] == "True") array.strides.push_back(static_cast<Index>(std::min(needed, 1e18)));
    needed *= static_cast<double>(array.shape.emplace_back(std::stoll(size->str())));
  }
  if (needed != static_cast<double>(bytes.size())) {
    throw InputError(
        fmt::format("it has {} bytes of numbers, and its shape {} needs {:.0f}. It may have been cut short",
                    bytes.size(), format_shape(array.shape), needed));
  }
  return array;
}

}  // namespace dynascope
