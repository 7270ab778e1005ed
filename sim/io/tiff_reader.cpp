// A TIFF file's pages, as the slices of a scan.
#include <fmt/format.h>
#include <tiffio.h>

#include <memory>

#include "kernels/core/error.h"
#include "sim/io/text.h"
#include "sim/io/volume_reader.h"

namespace dynascope {
namespace {

constexpr const char* kDamaged = "it is not a TIFF file, or is cut short or damaged";

struct Source {
  std::string_view bytes;
  std::uint64_t at = 0;
  bool has_failed = false;
};

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

Tiff open(Source& source) {
  const auto read = [](thandle_t handle, void* to, tmsize_t count) -> tmsize_t {
    Source& from = *static_cast<Source*>(handle);
    if (from.at >= from.bytes.size()) return 0;
    const std::size_t copied = from.bytes.copy(static_cast<char*>(to), count, from.at);
    from.at += copied;
    return static_cast<tmsize_t>(copied);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    Source& from = *static_cast<Source*>(handle);
    return from.at = offset + (whence == SEEK_CUR ? from.at : whence == SEEK_END ? from.bytes.size() : 0);
  };
  // Failures are reported in our own words.
  const auto note = [](TIFF*, void* handle, const char*, const char*, va_list) {
    if (handle != nullptr) static_cast<Source*>(handle)->has_failed = true;
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 1 << 28);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &source);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note, nullptr);
  return {TIFFClientOpenExt(
              "scan", "rm", &source, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; }, seek,
              [](thandle_t) { return 0; },
              [](thandle_t handle) -> toff_t { return static_cast<Source*>(handle)->bytes.size(); }, nullptr, nullptr,
              options.get()),
          TIFFClose};
}

template <class T>
T tag(TIFF* tiff, std::uint32_t name) {
  T value{};
  TIFFGetFieldDefaulted(tiff, name, &value);
  return value;
}

struct Page {
  std::uint32_t width;
  std::uint32_t height;
  int bits;
  int format;

  explicit Page(TIFF* tiff)
      : width(tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
        height(tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
        bits(tag<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
        format(tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT)) {
    if (const int channels = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL); channels != 1)
      throw InputError(fmt::format("it is in colour, with {} channels. Save it as grey levels", channels));
  }
  bool operator==(const Page&) const = default;

  [[nodiscard]] Scalar type() const {
    const char* kind = format == SAMPLEFORMAT_IEEEFP ? "float" : format == SAMPLEFORMAT_INT ? "int" : "uint";
    return voxel_type(fmt::format("{}{}", format > SAMPLEFORMAT_VOID ? "complex" : kind, bits == 1 ? 8 : bits));
  }
};

// A strip is read as a tile as wide as the page.
void read_page(TIFF* tiff, const Page& page, char* to) {
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t wide = is_tiled ? tag<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : page.width;
  const std::size_t high = is_tiled ? tag<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
                                    : std::min(tag<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), page.height);
  if (wide == 0 || high == 0 || wide > kLongestVolumeSide || high > kLongestVolumeSide) throw InputError(kDamaged);
  const std::size_t size = page.type().bytes;
  const std::size_t pitch = (wide * page.bits + 7) / 8;
  std::vector<unsigned char> piece(pitch * high);
  std::uint32_t number = 0;
  for (std::size_t top = 0; top < page.height; top += high) {
    for (std::size_t left = 0; left < page.width; left += wide) {
      const std::size_t rows = std::min(high, page.height - top);
      const std::size_t columns = std::min(wide, page.width - left);
      if ((is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number++, piece.data(), std::ssize(piece)) <
          static_cast<tmsize_t>(rows * pitch))
        throw InputError(kDamaged);
      for (std::size_t y = 0; y < rows; ++y) {
        char* row = to + ((top + y) * page.width + left) * size;
        if (page.bits > 1) std::memcpy(row, &piece[y * pitch], columns * size);
        for (std::size_t x = 0; page.bits == 1 && x < columns; ++x)
          row[x] = static_cast<char>(piece[y * pitch + x / 8] >> (7 - x % 8) & 1);
      }
    }
  }
}

// Only ImageJ's note gives a size that is meant: other programs write 72 dots an inch whatever they scanned.
std::optional<Double3> spacing_of(TIFF* tiff) {
  const char* description = tag<char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  std::optional<double> unit;
  std::optional<double> depth;
  for (LineReader lines(description != nullptr ? description : ""); lines.next_line();) {
    const std::string_view line = trimmed(lines.rest_of_line());
    if (line.starts_with("unit=")) unit = metres_per(line.substr(5));
    if (line.starts_with("spacing=")) depth = parse_number(line.substr(8));
  }
  const double across = tag<float>(tiff, TIFFTAG_XRESOLUTION);
  const double down = tag<float>(tiff, TIFFTAG_YRESOLUTION);
  if (!unit || !(across > 0) || !(down > 0)) return std::nullopt;
  return Double3{1 / across, 1 / down, depth.value_or(1 / across)} * *unit;
}

}  // namespace

Volume parse_tiff(std::string_view bytes) {
  Source source{bytes};
  const Tiff tiff = open(source);
  if (!tiff) throw InputError(kDamaged);
  const Page first(tiff.get());
  Volume volume{.spacing = spacing_of(tiff.get()), .type = first.type()};
  do {
    const Page page(tiff.get());
    if (page != first) {
      throw InputError(fmt::format("page {} has {} x {} pixels of {} bits, and the first {} x {} of {}",
                                   volume.cells.z + 1, page.width, page.height, page.bits, first.width, first.height,
                                   first.bits));
    }
    volume.cells = checked_volume_size({1.0 * page.width, 1.0 * page.height, volume.cells.z + 1.0}, volume.type.bytes);
    const std::size_t before = volume.bytes.size();
    volume.bytes.resize(cell_count(volume.cells) * volume.type.bytes);
    read_page(tiff.get(), page, &volume.bytes[before]);
    source.has_failed = false;
  } while (TIFFReadDirectory(tiff.get()) != 0);
  if (source.has_failed) throw InputError(kDamaged);
  return volume;
}

}  // namespace dynascope
