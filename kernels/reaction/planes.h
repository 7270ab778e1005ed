// Arrays with one number for each cell, in a precision that is chosen at run time.
#pragma once

#include <cfloat>

#include "kernels/comm/halo.h"
#include "kernels/core/buffer.h"
#include "kernels/core/state.h"
#include "kernels/reaction/arguments.h"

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

struct FieldGrid {
  Layout layout;
  Precision precision = Precision::Single;

  static constexpr Index kPadding = 64;
  // Layers beyond its own that a process may read: those of a pass's steps, and a few more that a march loads.
  static constexpr int kHalo = 24;

  [[nodiscard]] Index count() const { return cell_count(layout.cells); }
  [[nodiscard]] Slab own(const Executor& executor) const {
    return own_slab(executor, layout.cells, layout.dimensions == 3 ? 2 : 1);
  }
  [[nodiscard]] int value_bytes() const { return precision == Precision::Single ? 4 : 8; }
  // Loops may run up to this count. The padding is zero in every plane.
  [[nodiscard]] Index padded_count() const { return (count() + kPadding - 1) / kPadding * kPadding; }
  // The gap keeps planes out of each other's cache sets.
  [[nodiscard]] Index stride() const { return padded_count() + (count() >= 4096 ? 3 * kPadding : 0); }
  [[nodiscard]] Index plane_bytes() const { return stride() * value_bytes(); }
};

class Planes {
 public:
  // They start at zero.
  Planes(Executor& executor, const FieldGrid& grid, Index count = 0)
      : executor_(&executor), grid_(grid), bytes_(executor) {
    grow_to(count);
  }

  [[nodiscard]] Index count() const { return bytes_.size() / grid_.plane_bytes(); }
  // On a distributed grid, growing discards the contents.
  void grow_to(Index count) {
    if (executor_->communicator() == nullptr || count <= this->count())
      return bytes_.grow_to(count * grid_.plane_bytes());
    std::vector<ArrayPlace> arrays(count);
    for (Index i = 0; i < count; ++i)
      arrays[i] = {static_cast<std::size_t>(i * grid_.plane_bytes()), static_cast<std::size_t>(grid_.value_bytes())};
    bytes_ =
        layered_buffer<char>(*executor_, count * grid_.plane_bytes(), grid_.own(*executor_), FieldGrid::kHalo, arrays);
  }
  // This rank's part of a plane.
  [[nodiscard]] std::span<char> own_bytes(Index plane) const {
    const Slab own = grid_.own(*executor_);
    return {as<char>(plane) + own.first_cell() * grid_.value_bytes(),
            static_cast<std::size_t>(own.count() * grid_.value_bytes())};
  }

  void* operator[](Index plane) const { return bytes_.data() + plane * grid_.plane_bytes(); }
  template <class T>
  [[nodiscard]] T* as(Index plane = 0) const {
    return static_cast<T*>((*this)[plane]);
  }

  void list_plane(StateVisitor& visitor, const std::string& name, Index plane) const {
    visitor.layers(name, grid_.precision == Precision::Single ? Element::Float32 : Element::Float64, (*this)[plane],
                   grid_.own(*executor_), grid_.value_bytes());
  }
  // As one array, with their padding.
  void list_planes(StateVisitor& visitor, const std::string& name, Index count) const {
    with_precision(grid_.precision, [&]<class T>(T) { visitor.array(name, as<T>(), count * grid_.stride()); });
  }

 private:
  Executor* executor_;
  FieldGrid grid_;
  Buffer<char> bytes_;
};

}  // namespace dynascope::reaction
