// Reading whole files, and writing them so that a failure never damages an earlier copy.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace dynascope {

using Path = std::filesystem::path;

// Throws InputError if the file is missing, empty, unreadable or larger than `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes);

// At most its first `bytes`; empty if it cannot be read.
std::string read_start(const Path& path, std::size_t bytes);

// In lower case, with its dot.
std::string extension_of(const Path& path);

// Thirty-two hexadecimal digits (XXH3-128).
std::string hash_bytes(std::string_view bytes);

// A file written under a temporary name, which takes its real name on commit() and is removed otherwise.
class AtomicFile {
 public:
  // Throws ResourceError if the file cannot be created, or the disk has less room than `expected_bytes`.
  explicit AtomicFile(Path path, std::size_t expected_bytes = 0);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] const Path& temporary() const { return temporary_; }
  void commit();
  // Reports a failed write; `error` is an errno value, or 0 if none is known.
  [[noreturn]] void fail(int error) const;

 private:
  Path path_;
  Path temporary_;
};

void write_file(const Path& path, std::string_view content);
void make_folder(const Path& path);

// "a/b.stl" and "c" give "a/b-c.stl".
Path beside(const Path& path, std::string name);

}  // namespace dynascope
