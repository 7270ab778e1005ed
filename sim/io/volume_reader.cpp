#include "sim/io/volume_reader.h"

#include <fmt/format.h>

#include <map>

#include "kernels/core/error.h"
#include "sim/io/frame_archive.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

bool is_tiff(const Path& name) { return extension_of(name) == ".tif" || extension_of(name) == ".tiff"; }

Volume stacked(const std::vector<ArchivedFile>& slices) {
  Volume stack;
  for (const ArchivedFile& file : slices) {
    if (!is_tiff(file.name)) throw InputError("a scan's folder must hold TIFF slices, not " + quote(file.name));
    Volume slice = parse_volume(file.bytes, file.name);
    if (stack.bytes.empty()) {
      stack = std::move(slice);
      continue;
    }
    if (slice.cells.x != stack.cells.x || slice.cells.y != stack.cells.y || slice.type.decode != stack.type.decode) {
      throw InputError(fmt::format("{} has {} x {} pixels of {} bits, and the slices before it {} x {} of {}",
                                   quote(file.name), slice.cells.x, slice.cells.y, 8 * slice.type.bytes, stack.cells.x,
                                   stack.cells.y, 8 * stack.type.bytes));
    }
    stack.cells = checked_volume_size((stack.cells + Int3{0, 0, slice.cells.z}).as<double>(), stack.type.bytes);
    stack.bytes += slice.bytes;
  }
  return stack;
}

Volume parse(std::string_view bytes, const Path& name) {
  const std::string extension = extension_of(name);
  const bool has_header = extension == ".nrrd" || extension == ".nhdr" || extension == ".mhd" || extension == ".mha";
  std::optional<std::string_view> detached;
  if (holds_frames(bytes)) {
    const std::vector<ArchivedFile> files = unpack_frames(bytes, name);
    if (!has_header) return stacked(files);
    bytes = files.front().bytes;
    detached = files.back().bytes;
  }
  if (is_tiff(name)) return parse_tiff(bytes);
  if (!has_header) return parse_vti(bytes);
  return (extension[1] == 'n' ? parse_nrrd : parse_metaimage)(bytes, detached);
}

}  // namespace

std::vector<std::string> volume_extensions() {
  return {".nrrd", ".nhdr", ".mhd", ".mha", ".tif", ".tiff", ".vti", kFramesExtension};
}

bool may_be_volume(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_directory(path, error)) {
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (is_tiff(entry->path())) return true;
    }
    return false;
  }
  if (extension_of(path) != ".vti") return extension_of(path) != kFramesExtension;
  const std::string head = lower_case(as_utf8(read_start(path, 4096)));
  return head.find("<imagedata") != std::string::npos && head.find("<rd") == std::string::npos;
}

Volume parse_volume(std::string_view bytes, const Path& name) {
  try {
    Volume volume = parse(bytes, name);
    for (int axis = 0; volume.spacing && axis < 3; ++axis) {
      double& step = (*volume.spacing)[axis];
      step = std::abs(step);
      if (volume.cells[axis] == 1 && axis > 0) step = volume.spacing->x;
      if (!(step >= 1e-12 && step <= 1e6)) throw InputError(fmt::format("its spacing of {} m cannot be right", step));
    }
    return volume;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(name.string() + ": it is damaged, or too large for this machine's memory");
  }
}

Int3 checked_volume_size(Double3 cells, std::size_t bytes_per_voxel) {
  const std::string size = fmt::format("its size of {} x {} x {} voxels", cells.x, cells.y, cells.z);
  for (int axis = 0; axis < 3; ++axis) {
    if (!(cells[axis] >= 1) || cells[axis] != std::floor(cells[axis])) throw InputError(size + " cannot be right");
    if (cells[axis] > kLongestVolumeSide)
      throw InputError(fmt::format("{} is past the limit of {} a side", size, kLongestVolumeSide));
  }
  if (cells.x * cells.y * cells.z * static_cast<double>(bytes_per_voxel) > kMostVolumeBytes)
    throw InputError(fmt::format("{} is past the limit of {}", size, format_bytes(kMostVolumeBytes)));
  return cells.as<int>();
}

Scalar voxel_type(std::string_view name) {
  static const std::vector<std::pair<Scalar, std::vector<std::string_view>>> types = {
      {scalar<std::int8_t>(), {"int8", "int8_t", "signed char", "char", "met_char"}},
      {scalar<std::uint8_t>(), {"uint8", "uint8_t", "unsigned char", "uchar", "met_uchar"}},
      {scalar<std::int16_t>(),
       {"int16", "int16_t", "short", "short int", "signed short", "signed short int", "met_short"}},
      {scalar<std::uint16_t>(), {"uint16", "uint16_t", "ushort", "unsigned short", "unsigned short int", "met_ushort"}},
      {scalar<std::int32_t>(), {"int32", "int32_t", "int", "signed int", "met_int", "met_long"}},
      {scalar<std::uint32_t>(), {"uint32", "uint32_t", "uint", "unsigned int", "met_uint", "met_ulong"}},
      {scalar<std::int64_t>(), {"int64", "int64_t", "longlong", "long long", "long long int", "met_long_long"}},
      {scalar<std::uint64_t>(), {"uint64", "uint64_t", "ulonglong", "unsigned long long", "met_ulong_long"}},
      {scalar<float>(), {"float", "float32", "met_float"}},
      {scalar<double>(), {"double", "float64", "met_double"}}};
  for (const auto& [type, names] : types) {
    if (std::ranges::count(names, lower_case(name)) > 0) return type;
  }
  throw InputError(
      fmt::format("its voxel type {} is not supported. Use whole numbers of 8 to 64 bits, or floats", quote(name)));
}

std::optional<double> metres_per(std::string_view unit) {
  static const std::map<std::string, double> units = {
      {"m", 1},     {"meter", 1},         {"metre", 1},         {"cm", 1e-2},         {"mm", 1e-3},
      {"um", 1e-6}, {"µm", 1e-6},         {"μm", 1e-6},         {"\\u00b5m", 1e-6},   {"micron", 1e-6},
      {"nm", 1e-9}, {"millimeter", 1e-3}, {"millimetre", 1e-3}, {"micrometer", 1e-6}, {"micrometre", 1e-6}};
  std::string name = lower_case(plain_text(unit));
  if (name.size() > 3 && name.ends_with('s')) name.pop_back();
  const auto found = units.find(name);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace dynascope
