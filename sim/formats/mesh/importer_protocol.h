// How the program talks to dynascope-import.
//
// That takes an extension as its argument, and the file's bytes as its input. It writes an ImportHeader, the vertices,
// the triangles, and an ImportGroup and a name for each group. If it refuses the file, it writes only the reason.
#pragma once

#include <cstdint>

namespace dynascope {

constexpr int kImportRefused = 2;  // its exit status
constexpr int kImportSeconds = 300;
constexpr std::uint64_t kImportGibibytes = 16;

struct ImportHeader {
  double metres;  // 0 if the file has no unit
  std::uint64_t vertices;
  std::uint64_t triangles;
  std::uint64_t groups;
};

struct ImportGroup {
  std::uint64_t first_triangle;
  std::uint64_t name_bytes;
};

}  // namespace dynascope
