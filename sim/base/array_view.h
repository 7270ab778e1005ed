// A user's array, which is only looked at: of any type of number, with any strides, on the host or the GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/buffer.h"
#include "kernels/core/gather.h"

namespace dynascope {

struct ArrayView {
  const void* data;
  NumberType type;
  std::vector<Index> shape;
  std::vector<Index> strides;  // in bytes; none if the numbers lie in order, with the last axis fastest
  Device device;

  [[nodiscard]] Index size() const;
};

std::size_t number_bytes(NumberType type);
// By NumPy's letter for its kind: b, i, u or f.
std::optional<NumberType> number_type(char kind, std::size_t bytes);

// As Python prints it.
std::string format_shape(std::span<const Index> shape);

// These copy an array into the executor's memory, with the last axis fastest. They throw InputError, with `name` in it,
// for a number that is not allowed, and for an array on a GPU that the executor does not use.

// With `pads`, rows of two get a third number, 0.
template <class T>
Buffer<T> gathered(Executor& executor, const ArrayView& array, const std::string& name, AllowedNumbers allowed = {},
                   bool pads = false);
// See SelectNumbers.
Buffer<float> selected(Executor& executor, const ArrayView& array, const std::string& name,
                       std::optional<double> level);

// Of shape (n, 2) or (n, 3), as `widths` allows. They get three coordinates each.
Buffer<double> gathered_points(Executor& executor, const ArrayView& points, const std::string& name,
                               const std::vector<Index>& widths, AllowedNumbers allowed = {});
// Of shape (n, width): whole numbers, each that of one of so many points.
Buffer<int> gathered_indices(Executor& executor, const ArrayView& indices, const std::string& name, Index width,
                             Index points);

}  // namespace dynascope
