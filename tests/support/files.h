// Folders, real data and other programs, for tests.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "sim/base/files.h"

namespace dynascope {

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  // Writes a file, and returns its path.
  [[nodiscard]] std::string with(const std::string& name, std::string_view content) const;

 private:
  Path path_;
};

// Empty if there is no such file.
std::string contents(const Path& path);

Path build_folder();
Path source_folder();
// Real input files that are not part of the project: $DYNASCOPE_TEST_DATA, or ../shared/data. It may not exist.
Path data_folder();

// The message of the InputError that `work` throws; empty if it throws none.
std::string refusal(const std::function<void()>& work);

// A tetrahedron of volume 1.5, as an OBJ file.
constexpr const char* kTetrahedron =
    "v 0.5 0.25 0.125\nv 2.5 0.25 0.125\nv 0.5 3.25 0.125\nv 0.5 0.25 1.625\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

struct Outcome {
  int status;  // the exit status, or the negated signal
  std::string out;
  std::string err;
};

class Process {
 public:
  explicit Process(std::vector<std::string> words);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  Outcome wait();

 private:
  TemporaryFolder logs_;
  pid_t id_ = -1;
};

// The words that start the built program with these arguments.
std::vector<std::string> program(std::vector<std::string> arguments);
Outcome run_program(std::vector<std::string> arguments);
bool has_program(const std::string& name);

// "CODEC,WIDTH,HEIGHT,RATE,FRAMES" and a newline, from ffprobe.
std::string probe_film(const std::string& path);

// Polls for up to a minute.
bool eventually(const std::function<bool()>& holds);

inline std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

}  // namespace dynascope
