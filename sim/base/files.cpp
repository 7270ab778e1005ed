#include "sim/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "kernels/core/error.h"
#include "sim/base/parallel.h"
#include "sim/base/text.h"

namespace dynascope {

namespace fs = std::filesystem;

std::string read_file(const Path& path, std::size_t max_bytes) {
  const auto refuse = [&](const std::string& why) { return InputError(fmt::format("{}: {}", path.string(), why)); };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw refuse("no such file. Check the name and the folder");
  if (error) throw refuse(error.message());
  if (!fs::is_regular_file(status))
    throw refuse(fs::is_directory(status) ? "this is a folder, not a file" : "not a file");
  const std::size_t size = fs::file_size(path, error);
  if (size == 0) throw refuse("the file is empty");
  if (size > max_bytes) {
    throw refuse(fmt::format("the file has {}, over the limit of {}", format_bytes(static_cast<double>(size)),
                             format_bytes(static_cast<double>(max_bytes))));
  }
  std::string bytes;
  reserve_in_parallel(bytes, size);
  bytes.resize(size);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw refuse("cannot read it: " + std::generic_category().message(errno));
  }
  return bytes;
}

std::string read_start(const Path& path, std::size_t bytes) {
  std::error_code error;
  const std::size_t size = fs::file_size(path, error);
  std::string start(error ? 0 : std::min(size, bytes), '\0');
  if (!start.empty()) std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

std::string hash_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

AtomicFile::AtomicFile(Path path, std::size_t expected_bytes) : path_(std::move(path)) {
  std::error_code error;
  if (fs::is_symlink(path_, error) && fs::exists(path_, error)) path_ = fs::canonical(path_);
  // A rename would replace a folder, device or pipe instead of writing to it.
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) {
    throw ResourceError(fmt::format("cannot write {}: it is not a regular file. Choose another name", path_.string()));
  }
  // The extension stays last, because some writers choose their format by it.
  temporary_ = path_.parent_path() / fmt::format(".partial-{}-{}", getpid(), path_.filename().string());
  const int file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail(errno);
  close(file);
  if (const fs::space_info space = fs::space(temporary_, error); !error && space.available < expected_bytes) {
    fs::remove(temporary_, error);
    fail(ENOSPC);
  }
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  const int file = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) fail(errno);
  const int error = fdatasync(file) == 0 ? 0 : errno;
  close(file);
  if (error != 0) fail(error);
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail(errno);
}

void AtomicFile::fail(int error) const {
  const bool full = error == ENOSPC || error == EDQUOT;
  std::string why = error == 0 ? "the write failed" : std::generic_category().message(error);
  if (full) why = "the disk is full";
  throw ResourceError(fmt::format("cannot write {}: {}. {}", path_.string(), why,
                                  full ? "Free some space, or choose another folder" : "Choose another folder"));
}

void write_file(const Path& path, std::string_view content) {
  AtomicFile file(path);
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream.write(content.data(), static_cast<std::streamsize>(content.size()));
  stream.close();
  if (!stream) file.fail(errno);
  file.commit();
}

void make_folder(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    throw ResourceError(fmt::format("cannot create the folder {}: {}. Choose another", path.string(), error.message()));
  }
}

Path beside(const Path& path, std::string name) {
  std::ranges::replace(name, '/', '_');
  return path.parent_path() / fmt::format("{}-{}{}", path.stem().string(), name, path.extension().string());
}

}  // namespace dynascope
