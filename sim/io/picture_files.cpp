#include "sim/io/picture_files.h"

#include <fmt/format.h>
#include <png.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "kernels/core/error.h"

namespace dynascope {

Picture parse_png(std::string_view bytes, const Path& name) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const auto refuse = [&] {
    return InputError(
        fmt::format("{}: this is not a whole PNG file ({}). Save it again as PNG", name.string(), image.message));
  };
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) throw refuse();
  if (std::max(image.width, image.height) > kLargestPicture) {
    png_image_free(&image);
    throw InputError(fmt::format("{}: the picture is {} x {}, and the limit is {} pixels a side. Scale it down",
                                 name.string(), image.width, image.height, kLargestPicture));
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

void write_png(const Path& path, const Picture& picture) {
  AtomicFile file(path);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width;
  image.height = picture.height;
  image.format = PNG_FORMAT_RGB;
  errno = 0;
  if (png_image_write_to_file(&image, file.temporary().c_str(), 0, picture.rgb.data(), 0, nullptr) == 0)
    file.fail(errno);
  file.commit();
}

VideoWriter::VideoWriter(const Path& path, int width, int height) : file_(path) {
  // H.264 needs even sides. "file:" keeps any name from being read as an option or a protocol.
  std::vector<std::string> words = {"ffmpeg",
                                    "-loglevel",
                                    "error",
                                    "-xerror",
                                    "-y",
                                    "-f",
                                    "rawvideo",
                                    "-pix_fmt",
                                    "rgb24",
                                    "-s",
                                    fmt::format("{}x{}", width, height),
                                    "-r",
                                    "30",
                                    "-i",
                                    "pipe:0",
                                    "-vf",
                                    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
                                    "-colorspace",
                                    "bt709",
                                    "-c:v",
                                    "libx264",
                                    "-crf",
                                    "18",
                                    "-pix_fmt",
                                    "yuv420p",
                                    "-movflags",
                                    "+faststart",
                                    "-f",
                                    "mp4",
                                    "file:" + file_.temporary().string()};
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  // Unlike a pipe, a socket pair can be written to with no SIGPIPE if ffmpeg dies.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) file_.fail(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  // In a process group of its own it does not get the terminal's Ctrl-C, and can finish the film.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&process_, "ffmpeg", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  ::close(ends[0]);
  if (error != 0) {
    ::close(ends[1]);
    throw ResourceError(
        "a film needs the ffmpeg program, which could not be started. Install ffmpeg, or export frames");
  }
  input_ = ends[1];
}

VideoWriter::~VideoWriter() { close(); }

bool VideoWriter::close() {
  if (input_ < 0) return false;
  ::close(std::exchange(input_, -1));
  int status = 0;
  while (waitpid(process_, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void VideoWriter::fail() {
  close();
  std::error_code ignored;
  if (std::filesystem::space(file_.temporary(), ignored).available < 65536) file_.fail(ENOSPC);
  throw ResourceError("ffmpeg could not write the film. Its own message says why; it needs the libx264 encoder");
}

void VideoWriter::add(const Picture& picture) {
  for (std::size_t sent = 0; sent < picture.rgb.size();) {
    const ssize_t count = send(input_, &picture.rgb[sent], picture.rgb.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) fail();
    sent += std::max<ssize_t>(count, 0);
  }
}

void VideoWriter::finish() {
  if (!close()) fail();
  file_.commit();
}

}  // namespace dynascope
