#include "sim/formats/volume/volume_reader.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/frame_archive.h"
#include "sim/formats/volume/volume_formats.h"

namespace dynascope {
namespace {

bool is_tiff(const Path& name) { return extension_of(name) == ".tif" || extension_of(name) == ".tiff"; }

bool is_nrrd(const Path& name) { return extension_of(name) == ".nrrd" || extension_of(name) == ".nhdr"; }
bool is_metaimage(const Path& name) { return extension_of(name) == ".mhd" || extension_of(name) == ".mha"; }

std::string data_file(std::string_view header, const Path& name) {
  if (!is_nrrd(name) && !is_metaimage(name)) return "";
  std::string file = is_nrrd(name) ? nrrd_data_file(header) : metaimage_data_file(header);
  const std::string lower = lower_case(file);
  if (lower == "list" || lower.starts_with("list ") || lower.starts_with("skiplist") ||
      file.find('%') != std::string::npos)
    throw InputError("its voxels are spread over several files, which is not supported. Save them as one");
  return file;
}

Volume stacked(const std::vector<ArchivedFile>& slices, const VolumeOptions& options) {
  Volume stack;
  for (const ArchivedFile& file : slices) {
    if (!is_tiff(file.name)) throw InputError("a scan's folder must hold TIFF slices, not " + quote(file.name));
    Volume slice = parse_volume(file.bytes, file.name, options);
    if (stack.bytes.empty()) {
      stack = std::move(slice);
      continue;
    }
    if (slice.cells.x != stack.cells.x || slice.cells.y != stack.cells.y || slice.type.decode != stack.type.decode) {
      throw InputError(fmt::format("{} has {} x {} pixels of {} bits, and the slices before it {} x {} of {}",
                                   quote(file.name), slice.cells.x, slice.cells.y, 8 * slice.type.bytes, stack.cells.x,
                                   stack.cells.y, 8 * stack.type.bytes));
    }
    stack.cells.z += slice.cells.z;
    const Double3 size = stack.cells.as<double>();
    const std::size_t before = stack.bytes.size();
    stack.bytes.resize(StoredVolume{stack.type, {{size.x}, {size.y}, {size.z}}}.checked_count() * stack.type.bytes);
    slice.bytes.copy(&stack.bytes[before], slice.bytes.size());
  }
  return stack;
}

Volume parse(std::string_view bytes, const Path& name, const VolumeOptions& options) {
  std::optional<std::string_view> detached;
  if (holds_frames(bytes)) {
    const std::vector<ArchivedFile> files = unpack_frames(bytes, name);
    if (!is_nrrd(name) && !is_metaimage(name)) return stacked(files, options);
    bytes = files.front().bytes;
    detached = files.back().bytes;
  }
  if (const std::string file = data_file(bytes, name); !detached && !file.empty())
    throw InputError(fmt::format("its voxels are in {}, which is missing", quote(file)));
  if (is_nrrd(name)) return arranged(parse_nrrd(bytes, detached), options);
  if (is_metaimage(name)) return arranged(parse_metaimage(bytes, detached), options);
  return arranged(is_tiff(name) ? parse_tiff(bytes) : parse_vti(bytes), options);
}

// Null if the step gives no size.
std::optional<double> in_metres(const VoxelStep& step) {
  // A bare number this small is in metres. A larger one could as well be in millimetres, micrometres or voxels.
  constexpr double kLargestBareStep = 1e-4;
  if (!(step.size > 0) || counts_pixels(step.unit)) return std::nullopt;
  if (step.unit.empty() && step.size >= kLargestBareStep) return std::nullopt;
  const std::optional<double> unit = step.unit.empty() ? 1 : unit_ratio(step.unit, "m");
  if (!unit) throw InputError(fmt::format("its unit {} is not a known length", quote(plain_text(step.unit))));
  const double metres = step.size * *unit;
  if (!(metres >= 1e-12 && metres <= 1e6)) throw InputError(fmt::format("its spacing of {} m cannot be right", metres));
  return metres;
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

std::optional<Double3> Volume::spacing() const {
  Double3 metres;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> step = axis > 0 && cells[axis] == 1 ? metres.x : in_metres(steps[axis]);
    if (!step) return std::nullopt;
    metres[axis] = *step;
  }
  return metres;
}

Volume parse_volume(std::string_view bytes, const Path& name, const VolumeOptions& options) {
  try {
    return parse(bytes, name, options);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(name.string() + ": it is damaged, or too large for this machine's memory");
  }
}

std::string detached_file(std::string_view header, const Path& name) {
  try {
    return data_file(header, name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
}

}  // namespace dynascope
