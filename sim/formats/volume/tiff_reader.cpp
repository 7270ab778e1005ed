// A TIFF file's pages, as the slices of a scan.
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <map>
#include <memory>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"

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

std::string_view description_of(TIFF* tiff) {
  const char* text = tag<char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

// The lines of "key=value" that ImageJ puts in the first page's description.
class ImageJNote {
 public:
  explicit ImageJNote(std::string_view description) {
    for (LineReader lines(description); lines.next_line();) {
      const std::string_view line = lines.rest_of_line();
      if (const std::size_t mark = line.find('='); mark != std::string_view::npos)
        values_.emplace(line.substr(0, mark), line.substr(mark + 1));
    }
  }

  [[nodiscard]] std::string text(const std::string& key, const std::string& otherwise = "") const {
    return values_.contains(key) ? values_.at(key) : otherwise;
  }
  // ImageJ leaves out a count or a spacing of 1.
  [[nodiscard]] double number(const std::string& key) const {
    const std::optional<double> value = parse_number(text(key, "1"));
    if (!value)
      throw InputError(fmt::format("its ImageJ note has {} = {}, which is not a number", key, quote(text(key))));
    return *value;
  }

 private:
  std::map<std::string, std::string> values_;
};

// Its pages may be in any order, which only the XML gives.
void refuse_ome_hyperstack(std::string_view description) {
  for (const std::string_view key : {" SizeC=\"", " SizeT=\""}) {
    const std::size_t at = description.find(key);
    if (at == std::string_view::npos || description.substr(at + key.size()).starts_with("1\"")) continue;
    throw InputError(
        "it is an OME-TIFF of several channels or frames. Save it as a TIFF from ImageJ, and set channel or frame");
  }
}

// Across, down, channels, slices and frames. Only ImageJ's note gives a size that is meant: other programs write 72
// dots an inch whatever they scanned.
std::vector<StoredAxis> axes_of(TIFF* tiff, const Page& page, const ImageJNote& note) {
  using enum StoredAxis::Kind;
  // ImageJ keeps such a resolution from a picture that it opens, and then has no spacing for the slices.
  const bool is_for_print = note.text("unit") == "inch" && note.text("spacing").empty();
  const std::string unit = is_for_print ? "" : note.text("unit");
  const auto step = [&](double size, const std::string& own_unit) {
    return !unit.empty() && std::isfinite(size) ? VoxelStep{size, own_unit} : VoxelStep{};
  };
  // For each value of the tag Orientation: the directions along a row, and down the page.
  constexpr std::array<std::array<Double3, 2>, 8> kOrientations = {{{{{1, 0, 0}, {0, 1, 0}}},
                                                                    {{{-1, 0, 0}, {0, 1, 0}}},
                                                                    {{{-1, 0, 0}, {0, -1, 0}}},
                                                                    {{{1, 0, 0}, {0, -1, 0}}},
                                                                    {{{0, 1, 0}, {1, 0, 0}}},
                                                                    {{{0, 1, 0}, {-1, 0, 0}}},
                                                                    {{{0, -1, 0}, {-1, 0, 0}}},
                                                                    {{{0, -1, 0}, {1, 0, 0}}}}};
  const auto [across, down] = kOrientations[std::clamp<int>(tag<std::uint16_t>(tiff, TIFFTAG_ORIENTATION), 1, 8) - 1];
  return {{1.0 * page.width, Space, step(1.0 / tag<float>(tiff, TIFFTAG_XRESOLUTION), unit), across},
          {1.0 * page.height, Space, step(1.0 / tag<float>(tiff, TIFFTAG_YRESOLUTION), note.text("yunit", unit)), down},
          {note.number("channels"), Channel},
          {1, Space, step(std::abs(note.number("spacing")), note.text("zunit", unit)), {0, 0, 1}},
          {note.number("frames"), Frame}};
}

// Where the pixels of a stack with one directory begin. ImageJ writes large stacks so, page after page.
std::size_t start_of_bare_pages(TIFF* tiff, const Page& page) {
  const bool is_plain =
      tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(tiff) == 0 && page.bits >= 8;
  return is_plain ? TIFFGetStrileOffset(tiff, 0) : std::string_view::npos;
}

}  // namespace

StoredVolume parse_tiff(std::string_view bytes) {
  Source source{bytes};
  const Tiff tiff = open(source);
  if (!tiff) throw InputError(kDamaged);
  refuse_ome_hyperstack(description_of(tiff.get()));
  const ImageJNote note(description_of(tiff.get()));
  const Page first(tiff.get());
  const std::size_t start = start_of_bare_pages(tiff.get(), first);
  const bool is_big_endian = TIFFIsBigEndian(tiff.get()) != 0;
  StoredVolume volume{first.type(), axes_of(tiff.get(), first, note)};
  const double pages_in_slice = volume.axes[2].size * volume.axes[4].size;
  // Returns the bytes that they take.
  const auto count_slices = [&](double pages) {
    volume.axes[3].size = std::ceil(pages / pages_in_slice);
    return volume.checked_count() * volume.type.bytes;
  };

  double pages = 0;
  do {
    if (pages > 0 && (tag<std::uint32_t>(tiff.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) continue;
    const Page page(tiff.get());
    if (page != first) {
      throw InputError(fmt::format("page {} has {} x {} pixels of {} bits, and the first {} x {} of {}", pages + 1,
                                   page.width, page.height, page.bits, first.width, first.height, first.bits));
    }
    count_slices(++pages);
    const std::size_t before = volume.bytes.size();
    volume.bytes.resize(before + std::size_t{page.width} * page.height * volume.type.bytes);
    read_page(tiff.get(), page, &volume.bytes[before]);
    source.has_failed = false;
  } while (TIFFReadDirectory(tiff.get()) != 0);
  if (source.has_failed) throw InputError(kDamaged);

  const double images = note.text("images").empty() ? pages : note.number("images");
  if (pages == 1 && images > 1 && start < bytes.size()) {
    decode_voxels(volume, bytes.substr(start, count_slices(images)), VoxelEncoding::Raw, 0, is_big_endian);
    pages = images;
  }
  if (pages != images || pages != volume.axes[3].size * pages_in_slice) {
    throw InputError(fmt::format(
        "its {} pages do not fit its ImageJ note of {} images in {} channels and {} frames. It is cut short or damaged",
        pages, images, volume.axes[2].size, volume.axes[4].size));
  }
  return volume;
}

}  // namespace dynascope
