#include <fmt/format.h>
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "kernels/core/error.h"
#include "sim/formats/image/picture_files.h"

namespace dynascope {
namespace {

using namespace std::string_view_literals;

// An iTXt chunk's keyword, and the empty fields that follow it.
constexpr std::string_view kSceneHeading = "Dynascope scene\0\0\0\0\0"sv;
// Optional, private, and safe for an editor to copy.
constexpr std::string_view kInputChunk = "dyIn";
constexpr std::string_view kObjectsChunk = "dyOb";
constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
constexpr std::uint32_t kMaxEnclosedBytes = 100'000'000;

const png_byte* as_bytes(std::string_view text) { return reinterpret_cast<const png_byte*>(text.data()); }

// libpng jumps back here on failure, so nothing in this function may need destroying.
bool encode(std::FILE* file, const Picture& picture, std::string_view scene_chunk, const PngMetadata& metadata,
            png_byte* row) {
  const auto stay_quiet = [](png_struct* /*png*/, const char* /*message*/) {};
  png_struct* png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_struct* own, const char* /*message*/) { png_longjmp(own, 1); },
      stay_quiet);
  png_info* info = png_create_info_struct(png);
  if (info == nullptr || setjmp(png_jmpbuf(png)) != 0) {
    png_destroy_write_struct(&png, &info);
    return false;
  }
  png_init_io(png, file);
  // Several times faster than the defaults, for files about a tenth larger.
  png_set_compression_level(png, 3);
  png_set_filter(png, 0, PNG_FILTER_UP);
  png_set_IHDR(png, info, picture.width, picture.height, 8,
               picture.alpha.empty() ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
  png_write_info(png, info);
  if (!scene_chunk.empty()) png_write_chunk(png, as_bytes("iTXt"), as_bytes(scene_chunk), scene_chunk.size());
  for (const auto& [chunk, bytes] : {std::pair<std::string_view, std::string_view>(kInputChunk, metadata.input),
                                     {kObjectsChunk, metadata.object_files}}) {
    if (!bytes.empty()) png_write_chunk(png, as_bytes(chunk), as_bytes(bytes), bytes.size());
  }
  for (std::size_t first = 0; 3 * first < picture.rgb.size(); first += picture.width) {
    for (std::size_t x = 0; !picture.alpha.empty() && x < static_cast<std::size_t>(picture.width); ++x)
      *std::copy_n(&picture.rgb[3 * (first + x)], 3, row + 4 * x) = picture.alpha[first + x];
    png_write_row(png, picture.alpha.empty() ? &picture.rgb[3 * first] : row);
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return true;
}

}  // namespace

Picture parse_png(std::string_view bytes, const Path& name) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const auto refuse = [&] {
    return InputError(
        fmt::format("{}: this is not a whole PNG file ({}). Save it again as PNG", name.string(), image.message));
  };
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) throw refuse();
  if (std::max(image.width, image.height) > kLargestMask) {
    png_image_free(&image);
    throw InputError(fmt::format("{}: the picture is {} x {}, and the limit is {} pixels a side. Scale it down",
                                 name.string(), image.width, image.height, kLargestMask));
  }
  image.format = PNG_FORMAT_RGBA;
  std::vector<std::uint8_t> rgba(std::size_t{4} * image.width * image.height);
  if (png_image_finish_read(&image, nullptr, rgba.data(), 0, nullptr) == 0) throw refuse();
  double lightness = 0;
  for (std::size_t i = 0; i < rgba.size(); i += 4)
    lightness += (rgba[i] + rgba[i + 1] + rgba[i + 2] - 3 * 127.5) * rgba[i + 3];
  const int ground = lightness > 0 ? 0 : 255;
  Picture picture{static_cast<int>(image.width), static_cast<int>(image.height)};
  picture.rgb.reserve(rgba.size() / 4 * 3);
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    for (std::size_t k = 0; k < 3; ++k)
      picture.rgb.push_back((rgba[i + k] * rgba[i + 3] + ground * (255 - rgba[i + 3])) / 255);
  }
  return picture;
}

void write_png(const Path& path, const Picture& picture, const PngMetadata& metadata) {
  AtomicFile file(path);
  const std::string scene_chunk = metadata.scene.empty() ? "" : std::string(kSceneHeading) + metadata.scene;
  std::vector<png_byte> row(std::size_t{4} * picture.width);
  errno = 0;
  std::FILE* stream = std::fopen(file.temporary().c_str(), "wbe");
  if (stream == nullptr) file.fail(errno);
  const bool is_encoded = encode(stream, picture, scene_chunk, metadata, row.data());
  if (std::fclose(stream) != 0 || !is_encoded) file.fail(errno);
  file.commit();
}

PngMetadata read_png_metadata(const Path& path) {
  PngMetadata found;
  if (read_start(path, kSignature.size()) != kSignature) return found;
  std::ifstream file(path, std::ios::binary);
  file.seekg(kSignature.size());
  // A chunk is its length, its type, its data, and a checksum of the last two.
  for (std::string start(8, '\0'); file.read(start.data(), 8);) {
    const std::uint32_t length = png_get_uint_32(as_bytes(start));
    const std::string type = start.substr(4);
    if ((type != "iTXt" && type != kInputChunk && type != kObjectsChunk) || length > kMaxEnclosedBytes) {
      file.seekg(std::streamoff{length} + 4, std::ios::cur);
      continue;
    }
    std::string data(length + 4, '\0');
    file.read(data.data(), std::ssize(data));
    if (type == "iTXt" && !data.starts_with(kSceneHeading)) continue;
    if (!file || crc32(crc32(0, as_bytes(type), 4), as_bytes(data), length) != png_get_uint_32(as_bytes(data) + length))
      throw InputError(path.string() + ": the scene in this picture is truncated or damaged. Use another copy");
    data.resize(length);
    if (type == "iTXt") {
      found.scene = data.substr(kSceneHeading.size());
    } else {
      (type == kInputChunk ? found.input : found.object_files) = std::move(data);
    }
  }
  return found;
}

}  // namespace dynascope
