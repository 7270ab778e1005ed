#include "sim/base/array_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/core/launch.h"

namespace dynascope {
namespace {

// An array where an executor's kernels can read it.
class ReachableArray {
 public:
  ReachableArray(Executor& executor, const ArrayView& array, const std::string& name)
      : numbers_{static_cast<const char*>(array.data), array.type}, copy_(executor) {
    if (array.device.backend == Backend::Cuda && array.device != executor.device()) {
      throw InputError(fmt::format("{} is on GPU {}, and the work is done on {}. Move it there, or to the host", name,
                                   array.device.index,
                                   executor.on_gpu() ? fmt::format("GPU {}", executor.device().index) : "the CPU"));
    }
    join_axes(array, name);
    if (array.device == executor.device() || array.size() == 0) return;
    Index first = 0;
    auto past = static_cast<Index>(number_bytes(array.type));
    for (int axis = 0; axis < numbers_.axes; ++axis)
      (numbers_.strides[axis] < 0 ? first : past) += (numbers_.sizes[axis] - 1) * numbers_.strides[axis];
    copy_.assign({numbers_.data + first, numbers_.data + past});
    numbers_.data = copy_.data() - first;
  }

  [[nodiscard]] const StridedNumbers& numbers() const { return numbers_; }

 private:
  // Axes that lie in order become one, which saves a division for each number.
  void join_axes(const ArrayView& array, const std::string& name) {
    auto& [data, type, axes, sizes, strides] = numbers_;
    auto in_order = static_cast<Index>(number_bytes(type));
    for (std::size_t axis = array.shape.size(); axis-- > 0; in_order *= array.shape[axis]) {
      const Index stride = array.strides.empty() ? in_order : array.strides[axis];
      if (array.shape[axis] == 1) continue;
      if (axes > 0 && stride == strides[axes - 1] * sizes[axes - 1]) {
        sizes[axes - 1] *= array.shape[axis];
        continue;
      }
      if (axes == StridedNumbers::kMaxAxes) throw InputError(fmt::format("{} has more than {} axes", name, axes));
      sizes[axes] = array.shape[axis];
      strides[axes++] = stride;
    }
    if (axes == 0) sizes[axes++] = 1;
  }

  StridedNumbers numbers_;
  Buffer<char> copy_;
};

void refuse_first(FirstRefused found, const ArrayView& array, const std::string& name, const AllowedNumbers& allowed) {
  if (found.place == FirstRefused{}.place) return;
  std::vector<Index> place(array.shape.size());
  for (std::size_t axis = place.size(); axis-- > 0; found.place /= array.shape[axis])
    place[axis] = found.place % array.shape[axis];
  std::string expected = "a finite number";
  if (allowed.low == allowed.high) {
    expected = fmt::format("{}", allowed.low);
  } else if (std::isfinite(found.value)) {
    expected = found.value < allowed.low || found.value > allowed.high
                   ? fmt::format("a number from {:.10g} to {:.10g}", allowed.low, allowed.high)
                   : fmt::format("0, or a size of at least {:g},", allowed.smallest);
  }
  throw InputError(fmt::format("{}[{}] is {}, where {} is expected", name, fmt::join(place, ", "),
                               std::isnan(found.value) ? "NaN" : fmt::format("{}", found.value), expected));
}

void check_rows(const ArrayView& array, const std::string& name, const std::vector<Index>& widths) {
  if (array.shape.size() == 2 && std::ranges::count(widths, array.shape[1]) > 0) return;
  throw InputError(fmt::format("{} has the shape {}, where (n, {}) is expected", name, format_shape(array.shape),
                               fmt::join(widths, ") or (n, ")));
}

}  // namespace

Index ArrayView::size() const { return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies()); }

std::size_t number_bytes(NumberType type) {
  return type == NumberType::Float32   ? 4
         : type == NumberType::Float64 ? 8
                                       : std::size_t{1} << static_cast<unsigned>(type) % 4;
}

std::optional<NumberType> number_type(char kind, std::size_t bytes) {
  if (!std::has_single_bit(bytes) || bytes > 8) return std::nullopt;
  if (kind == 'f' && bytes >= 4) return bytes == 4 ? NumberType::Float32 : NumberType::Float64;
  if (kind != 'i' && kind != 'u' && kind != 'b') return std::nullopt;
  return static_cast<NumberType>((kind == 'i' ? 0 : 4) + std::countr_zero(bytes));
}

std::string format_shape(std::span<const Index> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

template <class T>
Buffer<T> gathered(Executor& executor, const ArrayView& array, const std::string& name, AllowedNumbers allowed,
                   bool pads) {
  allowed.low = std::max<double>(allowed.low, std::numeric_limits<T>::lowest());
  allowed.high = std::min<double>(allowed.high, std::numeric_limits<T>::max());
  const ReachableArray reachable(executor, array, name);
  Buffer<T> values(executor, pads ? array.size() / 2 * 3 : array.size());
  refuse_first(reduce(executor, array.size(), GatherNumbers<T>{reachable.numbers(), allowed, pads, values.data()}),
               array, name, allowed);
  return values;
}

template Buffer<float> gathered(Executor&, const ArrayView&, const std::string&, AllowedNumbers, bool);
template Buffer<double> gathered(Executor&, const ArrayView&, const std::string&, AllowedNumbers, bool);

Buffer<float> selected(Executor& executor, const ArrayView& array, const std::string& name,
                       std::optional<double> level) {
  const ReachableArray reachable(executor, array, name);
  Buffer<float> values(executor, array.size());
  const SelectNumbers select{reachable.numbers(), level.has_value(), level.value_or(0), values.data()};
  refuse_first(reduce(executor, array.size(), select), array, name, {});
  return values;
}

Buffer<double> gathered_points(Executor& executor, const ArrayView& points, const std::string& name,
                               const std::vector<Index>& widths, AllowedNumbers allowed) {
  constexpr Index kMaxPoints = 100'000'000;
  check_rows(points, name, widths);
  if (points.shape[0] < 1 || points.shape[0] > kMaxPoints)
    throw InputError(fmt::format("{} has {} rows, where 1 to {} are expected", name, points.shape[0], kMaxPoints));
  return gathered<double>(executor, points, name, allowed, points.shape[1] == 2);
}

Buffer<int> gathered_indices(Executor& executor, const ArrayView& indices, const std::string& name, Index width,
                             Index points) {
  check_rows(indices, name, {width});
  if (indices.type >= NumberType::Float32 && indices.size() > 0)
    throw InputError(name + " holds floating-point numbers, where integers are expected: the rows of its points");
  return gathered<int>(executor, indices, name, {0, static_cast<double>(points - 1)});
}

}  // namespace dynascope
