// NRRD, read by Teem. Raw, gzip and text voxels take the decoder that MetaImage has, since Teem's own accept data that
// are longer than the header says, and wrap numbers that their type cannot hold.
#include <fmt/format.h>
#include <teem/nrrd.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <memory>
#include <mutex>
#include <span>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"

namespace dynascope {
namespace {

struct Parts {
  std::string fields;
  std::string data_file;
  std::string_view data;
};

// Teem is given neither the name of the data file, which it would open, nor free text, which overruns its buffers.
Parts split(std::string_view bytes) {
  constexpr std::size_t kLongestField = 500;
  if (!bytes.starts_with("NRRD")) throw InputError("it does not begin with NRRD");
  Parts parts{.data = bytes};
  while (!parts.data.empty()) {
    const std::string_view line = take_header_line(parts.data, bytes.size());
    if (line.empty()) break;
    const std::size_t colon = std::min(line.find(':'), line.size());
    if (line.starts_with('#') || line.find(":=") < line.find(": ")) continue;
    const int field = airEnumVal(nrrdField, std::string(line.substr(0, colon)).c_str());
    if (field == nrrdField_data_file) {
      parts.data_file = trimmed(line.substr(std::min(colon + 1, line.size())));
    } else if (field != nrrdField_content) {
      if (line.size() > kLongestField) throw InputError(fmt::format("its field {} is too long", quote(line)));
      parts.fields.append(line).push_back('\n');
    }
  }
  // Teem would begin a new field there.
  std::ranges::replace(parts.fields, '\r', ' ');
  return parts;
}

// Teem keeps its errors in a global, and reads numbers in the thread's locale.
class TeemLock {
 public:
  TeemLock() = default;
  ~TeemLock() { freelocale(uselocale(previous_)); }
  TeemLock(const TeemLock&) = delete;
  TeemLock& operator=(const TeemLock&) = delete;

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  locale_t previous_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

// Teem gives a line for each function that failed, with the cause last.
std::string take_error() {
  const std::unique_ptr<char, decltype(&airFree)> text(biffGetDone(NRRD), airFree);
  std::string cause;
  for (LineReader lines(text.get()); lines.next_line();) {
    lines.word();
    lines.word();
    const std::string_view line = lines.rest_of_line();
    if (line.starts_with("trouble") && line.find('|') == std::string_view::npos) continue;
    cause += (cause.empty() ? "" : ": ") + plain_text(line);
  }
  return cause;
}

Scalar type_of(int type) {
  switch (type) {
    case nrrdTypeChar: return scalar<std::int8_t>();
    case nrrdTypeUChar: return scalar<std::uint8_t>();
    case nrrdTypeShort: return scalar<std::int16_t>();
    case nrrdTypeUShort: return scalar<std::uint16_t>();
    case nrrdTypeInt: return scalar<std::int32_t>();
    case nrrdTypeUInt: return scalar<std::uint32_t>();
    case nrrdTypeLLong: return scalar<std::int64_t>();
    case nrrdTypeULLong: return scalar<std::uint64_t>();
    case nrrdTypeFloat: return scalar<float>();
    case nrrdTypeDouble: return scalar<double>();
    default: throw InputError("its voxel type 'block' is not a number");
  }
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

// A patient's or a scanner's space is in millimetres, as DICOM and ITK have it.
bool is_anatomical(int space) { return space >= nrrdSpaceRightAnteriorSuperior && space <= nrrdSpaceScannerXYZTime; }

StoredAxis axis_of(const Nrrd& nrrd, const NrrdAxisInfo& info, bool has_directions) {
  using enum StoredAxis::Kind;
  const auto size = static_cast<double>(info.size);
  if (info.kind == nrrdKindTime) return {size, Frame};
  if (info.kind != nrrdKindUnknown && nrrdKindIsDomain(info.kind) == 0) return {size, Channel};
  StoredAxis axis{size, Space, {std::isfinite(info.spacing) ? info.spacing : 0, text_or_empty(info.units)}};
  if (has_directions) {
    if (!std::isfinite(info.spaceDirection[0])) return {size, Channel};
    // It is measured in the unit of the coordinate that it runs along most.
    int max_count = 0;
    for (int k = 0; k < std::min(static_cast<int>(nrrd.spaceDim), 3); ++k) {
      axis.direction[k] = info.spaceDirection[k];
      if (std::abs(axis.direction[k]) > std::abs(axis.direction[max_count])) max_count = k;
    }
    if (length(axis.direction) == 0 && nrrd.spaceDim > 3) return {size, Frame};
    axis.step = {length(axis.direction), text_or_empty(nrrd.spaceUnits[max_count])};
  }
  if (axis.step.unit.empty()) axis.step.unit = text_or_empty(nrrd.spaceUnits[0]);
  if (axis.step.unit.empty() && is_anatomical(nrrd.space)) axis.step.unit = "mm";
  return axis;
}

// Hex or bzip2.
std::string decoded_by_teem(Nrrd& nrrd, NrrdIoState& io, std::string_view data, const StoredVolume& volume) {
  const std::size_t count = volume.checked_count();
  std::string bytes;
  const auto holds = [&](std::size_t values) {
    // The stream only reads it.
    const std::unique_ptr<FILE, decltype(&airFclose)> file(fmemopen(const_cast<char*>(data.data()), data.size(), "rb"),
                                                           airFclose);
    if (!file) return false;
    bytes.assign(values * volume.type.bytes, '\0');
    if (io.encoding->read(file.get(), bytes.data(), values, &nrrd, &io) == 0) return true;
    take_error();
    return false;
  };
  if (holds(count + 1) || !holds(count)) {
    throw InputError(
        fmt::format("its data are not {} voxels of {} bits. Its sizes or its type are wrong, or it is cut short",
                    volume.sizes(), 8 * volume.type.bytes));
  }
  return bytes;
}

}  // namespace

std::string nrrd_data_file(std::string_view bytes) { return split(bytes).data_file; }

StoredVolume parse_nrrd(std::string_view bytes, std::optional<std::string_view> detached) {
  const Parts parts = split(bytes);
  const TeemLock lock;
  const std::unique_ptr<Nrrd, decltype(&nrrdNuke)> nrrd(nrrdNew(), nrrdNuke);
  const std::unique_ptr<NrrdIoState, decltype(&nrrdIoStateNix)> io(nrrdIoStateNew(), nrrdIoStateNix);
  io->skipData = 1;
  if (nrrdStringRead(nrrd.get(), parts.fields.c_str(), io.get()) != 0)
    throw InputError("its header is not valid NRRD: " + take_error());

  StoredVolume volume{type_of(nrrd->type)};
  const std::span axes(nrrd->axis, nrrd->dim);
  const bool has_directions = nrrd->spaceDim > 0 && std::ranges::any_of(axes, [](const NrrdAxisInfo& axis) {
                                return std::isfinite(axis.spaceDirection[0]);
                              });
  for (const NrrdAxisInfo& axis : axes) volume.axes.push_back(axis_of(*nrrd, axis, has_directions));

  std::string_view data = detached.value_or(parts.data);
  for (unsigned line = 0; line < io->lineSkip && !data.empty(); ++line)
    data.remove_prefix(std::min(data.find('\n'), data.size() - 1) + 1);
  const bool is_big_endian = io->endian == airEndianBig;
  if (io->encoding == nrrdEncodingHex || io->encoding == nrrdEncodingBzip2) {
    decode_voxels(volume, decoded_by_teem(*nrrd, *io, data, volume), VoxelEncoding::Raw, 0, is_big_endian);
    return volume;
  }
  if (io->encoding != nrrdEncodingRaw && io->encoding != nrrdEncodingGzip && io->encoding != nrrdEncodingAscii)
    throw InputError(fmt::format("its encoding {} is not supported. Use raw or gzip", quote(io->encoding->name)));
  const VoxelEncoding encoding = io->encoding == nrrdEncodingGzip    ? VoxelEncoding::Zlib
                                 : io->encoding == nrrdEncodingAscii ? VoxelEncoding::Text
                                                                     : VoxelEncoding::Raw;
  decode_voxels(volume, data, encoding, static_cast<double>(io->byteSkip), is_big_endian);
  return volume;
}

}  // namespace dynascope
