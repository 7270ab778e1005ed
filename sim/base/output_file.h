// Streams text and bytes into an AtomicFile.
#pragma once

#include <fmt/format.h>

#include <fstream>
#include <string_view>

#include "sim/base/binary.h"
#include "sim/base/files.h"

namespace dynascope {

class OutputFile {
 public:
  explicit OutputFile(const Path& path) : file_(path), stream_(file_.temporary(), std::ios::binary) {}

  void write(std::string_view bytes) {
    buffer_.append(bytes);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  // A double prints as the shortest text that reads back to the same bits.
  template <class... Values>
  void print(fmt::format_string<const Values&...> format, const Values&... values) {
    fmt::vformat_to(fmt::appender(buffer_), format, fmt::make_format_args(values...));
    if (buffer_.size() >= kBufferBytes) flush();
  }

  template <class T>
  void put(const T& value) {
    write(bytes_of(value));
  }

  // Throws ResourceError if the disk does not take it.
  void flush();
  void commit();

 private:
  static constexpr std::size_t kBufferBytes = 1 << 20;

  AtomicFile file_;
  std::ofstream stream_;
  fmt::memory_buffer buffer_;
};

}  // namespace dynascope
