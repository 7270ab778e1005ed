// Pictures and films on disk.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/base/files.h"

namespace dynascope {

constexpr int kSmallestPicture = 16;
constexpr int kLargestPicture = 16384;
constexpr int kLargestMask = 8192;

// Eight-bit sRGB, top row first.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;
  std::vector<std::uint8_t> alpha;  // empty if it is opaque
};

// What a PNG carries besides its pixels. Any may be empty.
struct PngMetadata {
  std::string scene;
  std::string input;
  std::string object_files;
};

// Transparent parts become black or white, whichever is less like the rest. Throws InputError.
Picture parse_png(std::string_view bytes, const Path& name);
void write_png(const Path& path, const Picture& picture, const PngMetadata& metadata = {});
// All are empty for a file that is no PNG of ours. Throws InputError if they are damaged.
PngMetadata read_png_metadata(const Path& path);

// Throws InputError unless the name ends in .mp4, .webm or .gif.
void check_film_name(const Path& path);

// A film in the format that its name asks for, encoded by the ffmpeg program. It appears only on finish().
class VideoWriter {
 public:
  // Throws ResourceError if there is no ffmpeg.
  VideoWriter(const Path& path, int width, int height, int rate);
  ~VideoWriter();
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;

  void add(const Picture& picture);
  void finish();

 private:
  // Ends ffmpeg's input, and returns whether it succeeded.
  bool close();
  [[noreturn]] void fail();

  AtomicFile file_;
  int input_ = -1;
  pid_t process_ = -1;
};

}  // namespace dynascope
