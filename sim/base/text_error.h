// A fault at a place in the text of a parameter.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "kernels/core/error.h"

namespace dynascope {

struct TextError : InputError {
  TextError(const std::string& key, std::string_view text, std::size_t byte, const std::string& why)
      : InputError(key + ", " + place(text.substr(0, byte)) + ": " + why), at(std::min(byte, text.size())) {}

  std::size_t at;  // in bytes

 private:
  // Columns count characters.
  static std::string place(std::string_view before) {
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto column = std::ranges::count_if(line, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
    return "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " + std::to_string(column + 1);
  }
};

}  // namespace dynascope
