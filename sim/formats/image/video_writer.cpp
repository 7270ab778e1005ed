#include "sim/formats/image/picture_files.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "kernels/core/error.h"

namespace dynascope {

namespace {

std::vector<std::string> encoder_words(const std::string& extension) {
  // A palette for each frame needs no second pass, and so no room for the whole film.
  if (extension == ".gif")
    return {"-vf", "split[a][b];[a]palettegen=stats_mode=single:reserve_transparent=0[p];[b][p]paletteuse=new=1", "-f",
            "gif"};
  // These need even sides.
  std::vector<std::string> words = {"-vf",         "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
                                    "-colorspace", "bt709",
                                    "-pix_fmt",    "yuv420p"};
  const std::vector<std::string> h264 = {"-c:v", "libx264", "-crf", "18", "-movflags", "+faststart", "-f", "mp4"};
  const std::vector<std::string> vp9 = {"-c:v",    "libvpx-vp9", "-crf",      "24", "-b:v", "0",
                                        "-row-mt", "1",          "-cpu-used", "4",  "-f",   "webm"};
  std::ranges::copy(extension == ".webm" ? vp9 : h264, std::back_inserter(words));
  return words;
}

}  // namespace

void check_film_name(const Path& path) {
  if (const std::string extension = extension_of(path);
      extension != ".mp4" && extension != ".webm" && extension != ".gif")
    throw InputError(path.string() + ": a film's name must end in .mp4, .webm or .gif");
}

VideoWriter::VideoWriter(const Path& path, int width, int height, int rate) : file_(path) {
  if (extension_of(path) == ".gif" && rate > 50)
    throw InputError("a GIF shows at most 50 frames a second. Lower film.rate");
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
                                    std::to_string(rate),
                                    "-i",
                                    "pipe:0"};
  std::ranges::copy(encoder_words(extension_of(path)), std::back_inserter(words));
  // "file:" keeps any name from being read as an option or a protocol.
  words.push_back("file:" + file_.temporary().string());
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
  throw ResourceError("ffmpeg could not write the film. Its own message says why; MP4 needs libx264, and WebM libvpx");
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
