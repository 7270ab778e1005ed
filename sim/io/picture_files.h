// Pictures and films on disk.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/io/files.h"

namespace dynascope {

constexpr int kSmallestPicture = 16;
constexpr int kLargestPicture = 8192;

// Eight-bit sRGB, top row first.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;
};

// Transparent parts become black or white, whichever is less like the rest. Throws InputError.
Picture parse_png(std::string_view bytes, const Path& name);
void write_png(const Path& path, const Picture& picture);

// An H.264 film at 30 frames a second, encoded by the ffmpeg program. It appears only on finish().
class VideoWriter {
 public:
  // Throws ResourceError if there is no ffmpeg.
  VideoWriter(const Path& path, int width, int height);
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
