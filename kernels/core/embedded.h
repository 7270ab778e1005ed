// Files compiled into the program (see cmake/Embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace dynascope {

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

// Empty if there is no such file.
inline std::string_view find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.content;
  }
  return {};
}

}  // namespace dynascope
