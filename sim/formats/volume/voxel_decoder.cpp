// The voxels that follow a NRRD or MetaImage header.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"

namespace dynascope {
namespace {

// Gzip or zlib. It stops a byte past `wanted`.
std::string inflated(std::string_view packed, std::size_t wanted) {
  constexpr std::size_t kPiece = 1 << 24;
  constexpr int kEitherHeader = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string bytes;
  for (int status = Z_OK; status != Z_STREAM_END && bytes.size() <= wanted;) {
    const std::size_t before = bytes.size();
    bytes.resize(std::min(before + kPiece, wanted + 1));
    stream.next_out = reinterpret_cast<Bytef*>(&bytes[before]);
    stream.avail_out = static_cast<uInt>(bytes.size() - before);
    status = inflate(&stream, Z_NO_FLUSH);
    bytes.erase(bytes.size() - stream.avail_out);
    if (status != Z_OK && status != Z_STREAM_END) throw InputError("its compressed voxels are cut short or damaged");
  }
  return bytes;
}

std::string from_text(std::string_view text, StoredVolume& volume) {
  volume.type = scalar<double>();
  std::string bytes;
  for (LineReader lines(text); lines.next_line();) {
    for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
      const std::optional<double> value = parse_number(word);
      if (!value) throw InputError(fmt::format("among its voxels is {}, which is not a number", quote(word)));
      bytes += bytes_of(*value);
    }
  }
  return bytes;
}

}  // namespace

Scalar voxel_type(std::string_view name) {
  static const std::vector<std::pair<Scalar, std::vector<std::string_view>>> types = {
      {scalar<std::int8_t>(), {"int8", "met_char"}},
      {scalar<std::uint8_t>(), {"uint8", "met_uchar"}},
      {scalar<std::int16_t>(), {"int16", "met_short"}},
      {scalar<std::uint16_t>(), {"uint16", "met_ushort"}},
      {scalar<std::int32_t>(), {"int32", "met_int", "met_long"}},
      {scalar<std::uint32_t>(), {"uint32", "met_uint", "met_ulong"}},
      {scalar<std::int64_t>(), {"int64", "met_long_long"}},
      {scalar<std::uint64_t>(), {"uint64", "met_ulong_long"}},
      {scalar<float>(), {"float32", "met_float"}},
      {scalar<double>(), {"float64", "met_double"}}};
  for (const auto& [type, names] : types) {
    if (std::ranges::count(names, lower_case(name)) > 0) return type;
  }
  throw InputError(
      fmt::format("its voxel type {} is not supported. Use whole numbers of 8 to 64 bits, or floats", quote(name)));
}

void decode_voxels(StoredVolume& volume, std::string_view data, VoxelEncoding encoding, double skip,
                   bool is_big_endian) {
  using enum VoxelEncoding;
  const std::size_t count = volume.checked_count();
  std::string decoded;
  if (encoding == Text) data = decoded = from_text(data, volume);
  const std::size_t wanted = count * volume.type.bytes;
  if (!(skip >= -1 && skip <= kMaxVolumeBytes)) throw InputError(fmt::format("it cannot skip {} bytes", skip));
  if (encoding == Zlib) data = decoded = inflated(data, wanted + static_cast<std::size_t>(std::max(skip, 0.0)));
  data.remove_prefix(skip < 0 ? data.size() - std::min(wanted, data.size())
                              : std::min(static_cast<std::size_t>(skip), data.size()));
  // An editor may have ended the file with a line break.
  if (encoding == Raw && data.size() > wanted && (data.substr(wanted) == "\n" || data.substr(wanted) == "\r\n"))
    data = data.substr(0, wanted);
  if (data.size() != wanted) {
    const bool is_long = data.size() > wanted;
    throw InputError(fmt::format("{} voxels of {} bits take {} bytes, but it has {}. Its sizes or its type are wrong{}",
                                 volume.sizes(), 8 * volume.type.bytes, wanted,
                                 is_long && encoding == Zlib ? "more" : std::to_string(data.size()),
                                 is_long ? "" : ", or it is cut short"));
  }
  volume.bytes = data;
  for (std::size_t at = 0; is_big_endian && encoding != Text && at < wanted; at += volume.type.bytes)
    std::reverse(&volume.bytes[at], &volume.bytes[at] + volume.type.bytes);
}

std::string_view take_header_line(std::string_view& rest, std::size_t file_size) {
  if (file_size - rest.size() > kLongestVolumeHeader) throw InputError("its header has no end in the first megabyte");
  const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
  rest.remove_prefix(line.size());
  return trimmed(line);
}

}  // namespace dynascope
