// Reads other programs' arrays, which have any type of number and any strides, into plain ones.
#pragma once

#include <cfloat>
#include <cstdint>

#include "kernels/core/vec.h"

namespace dynascope {

enum class NumberType : std::uint8_t { Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float32, Float64 };

struct StridedNumbers {
  static constexpr int kMaxAxes = 4;

  const char* data;
  NumberType type;
  int axes = 0;
  Index sizes[kMaxAxes] = {};  // the fastest axis first
  Index strides[kMaxAxes] = {};

  // Numbered with the fastest axis first.
  HOST_DEVICE double operator[](Index i) const {
    const char* at = data;
    for (int axis = 0; axis + 1 < axes; i /= sizes[axis++]) at += i % sizes[axis] * strides[axis];
    at += i * strides[axes - 1];
    switch (type) {
      case NumberType::Int8: return read<std::int8_t>(at);
      case NumberType::Int16: return read<std::int16_t>(at);
      case NumberType::Int32: return read<std::int32_t>(at);
      case NumberType::Int64: return read<std::int64_t>(at);
      case NumberType::UInt8: return read<std::uint8_t>(at);
      case NumberType::UInt16: return read<std::uint16_t>(at);
      case NumberType::UInt32: return read<std::uint32_t>(at);
      case NumberType::UInt64: return read<std::uint64_t>(at);
      case NumberType::Float32: return read<float>(at);
      default: return read<double>(at);
    }
  }

 private:
  template <class T>
  HOST_DEVICE static double read(const char* at) {
    return static_cast<double>(*reinterpret_cast<const T*>(at));
  }
};

struct AllowedNumbers {
  double low = -DBL_MAX;
  double high = DBL_MAX;
  double smallest = 0;  // in size, apart from 0

  [[nodiscard]] HOST_DEVICE bool has(double value) const {
    return value >= low && value <= high && (value == 0 || fabs(value) >= smallest);
  }
};

struct FirstRefused {
  Index place = INT64_MAX;
  double value = 0;

  HOST_DEVICE void merge(const FirstRefused& other) {
    if (other.place < place) *this = other;
  }
};

// Rows of two become rows of three if it `pads`.
template <class T>
struct GatherNumbers {
  using Result = FirstRefused;
  StridedNumbers numbers;
  AllowedNumbers allowed;
  bool pads;
  T* out;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const double value = numbers[i];
    if (!allowed.has(value)) return result.merge({i, value});
    const Index place = pads ? i + i / 2 : i;
    out[place] = static_cast<T>(value);
    if (pads && i % 2 == 1) out[place + 1] = 0;
  }
};

// 1 where a number is above the level or, with no level, is not 0. Elsewhere 0.
struct SelectNumbers {
  using Result = FirstRefused;
  StridedNumbers numbers;
  bool has_level;
  double level;
  float* out;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const double value = numbers[i];
    if (!AllowedNumbers{}.has(value)) result.merge({i, value});
    out[i] = (has_level ? value > level : value != 0) ? 1 : 0;
  }
};

// Where there is no mask, or it is not 0.
template <class T>
struct CopyWithin {
  const T* from;
  T* to;
  const T* mask;

  HOST_DEVICE void operator()(Int3 /*p*/, Index i) const {
    if (mask == nullptr || mask[i] != 0) to[i] = from[i];
  }
};

}  // namespace dynascope
