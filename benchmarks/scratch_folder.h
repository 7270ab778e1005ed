// A temporary folder for a benchmark's files, for as long as it lives.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include "sim/base/files.h"

namespace dynascope {

struct ScratchFolder {
  ScratchFolder() { make_folder(path); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] double bytes() const {
    double sum = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path))
      sum += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
    return sum;
  }

  Path path = std::filesystem::temp_directory_path() / fmt::format("dynascope-bench-{}", getpid());
};

}  // namespace dynascope
