// Numbers as bytes. The host is little-endian.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace dynascope {

static_assert(std::endian::native == std::endian::little);

// The caller has checked that `bytes` reach far enough.
template <class T>
T value_at(std::string_view bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <class T>
T byte_swapped(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

// A type of number that a file's header names.
struct Scalar {
  std::size_t bytes = 0;
  bool is_float32 = false;
  double (*decode)(const char*) = nullptr;
};

template <class T>
Scalar scalar() {
  return {sizeof(T), std::is_same_v<T, float>,
          [](const char* data) { return static_cast<double>(value_at<T>({data, sizeof(T)}, 0)); }};
}

}  // namespace dynascope
