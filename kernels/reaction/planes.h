// Arrays with one number for each cell, in a precision that is chosen at run time.
#pragma once

#include <cfloat>

#include "kernels/core/buffer.h"
#include "kernels/core/state.h"
#include "kernels/reaction/grid.h"

namespace dynascope::reaction {

enum class Precision : std::uint8_t { Single, Double };

// Calls work(0.0F) or work(0.0).
template <class Work>
auto with_precision(Precision precision, const Work& work) {
  return precision == Precision::Single ? work(0.0F) : work(0.0);
}

// FP32 state holds no subnormal numbers (see subnormals.h).
template <class T>
T narrowed(double value) {
  return sizeof(T) == sizeof(float) && std::abs(value) < FLT_MIN ? T(0) : static_cast<T>(value);
}

struct Grid {
  Layout layout;
  Precision precision = Precision::Single;

  static constexpr Index kPadding = 64;

  [[nodiscard]] Index count() const { return cell_count(layout.cells); }
  // Loops may run on to here. The padding is zero in every plane.
  [[nodiscard]] Index padded_count() const { return (count() + kPadding - 1) / kPadding * kPadding; }
  // The gap keeps planes out of each other's cache sets.
  [[nodiscard]] Index stride() const { return padded_count() + (count() >= 4096 ? 3 * kPadding : 0); }
  [[nodiscard]] Index plane_bytes() const { return stride() * (precision == Precision::Single ? 4 : 8); }
};

class Planes {
 public:
  // They start at zero.
  Planes(Executor& executor, const Grid& grid, Index count = 0) : grid_(grid), bytes_(executor) { grow_to(count); }

  [[nodiscard]] Index count() const { return bytes_.size() / grid_.plane_bytes(); }
  void grow_to(Index count) { bytes_.grow_to(count * grid_.plane_bytes()); }

  void* operator[](Index plane) const { return bytes_.data() + plane * grid_.plane_bytes(); }
  template <class T>
  [[nodiscard]] T* as(Index plane = 0) const {
    return static_cast<T*>((*this)[plane]);
  }

  void list_plane(StateVisitor& visitor, const std::string& name, Index plane) const {
    with_precision(grid_.precision, [&]<class T>(T) { visitor.array(name, as<T>(plane), grid_.count()); });
  }
  // As one array, with their padding.
  void list_planes(StateVisitor& visitor, const std::string& name, Index count) const {
    with_precision(grid_.precision, [&]<class T>(T) { visitor.array(name, as<T>(), count * grid_.stride()); });
  }

 private:
  Grid grid_;
  Buffer<char> bytes_;
};

}  // namespace dynascope::reaction
