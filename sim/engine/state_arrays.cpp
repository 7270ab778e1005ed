#include "sim/engine/state_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/base/text.h"
#include "sim/formats/npy_file.h"

namespace dynascope {
namespace {

void check_lies_in_plane(Executor& executor, ArrayView vectors, const std::string& name) {
  const auto size = static_cast<Index>(number_bytes(vectors.type));
  if (vectors.strides.empty()) {
    vectors.strides = vectors.shape;
    std::exclusive_scan(vectors.shape.rbegin(), vectors.shape.rend(), vectors.strides.rbegin(), size,
                        std::multiplies());
  }
  vectors.data = static_cast<const char*>(vectors.data) + 2 * vectors.strides.back();
  vectors.shape.pop_back();
  vectors.strides.pop_back();
  std::ignore = gathered<float>(executor, vectors, name + "[..., 2]", {0, 0});
}

}  // namespace

Writable find_writable(const Simulation& simulation, const std::string& name) {
  std::vector<std::string> names;
  for (const Writable& each : simulation.writable()) {
    if (each.name == name) return each;
    names.push_back(each.name);
  }
  throw InputError(fmt::format("{} is not an array of this run's state. {}", quote(name),
                               names.empty() ? "It has none that can be written" : suggest(name, names)));
}

StateArray::StateArray(Executor& executor, Writable wanted, const ArrayView& given)
    : executor_(executor), wanted_(std::move(wanted)), singles_(executor), doubles_(executor) {
  if (wanted_.refusal != nullptr)
    throw InputError(fmt::format("{} cannot be written, since {}", wanted_.name, wanted_.refusal));
  std::vector<Index> shape = given.shape;
  while (shape.size() > wanted_.shape.size() && shape[0] == 1) shape.erase(shape.begin());
  const bool pads = wanted_.is_in_plane && !shape.empty() && shape.back() == 2;
  if (pads) shape.back() = 3;
  if (shape != wanted_.shape) {
    throw InputError(fmt::format("{} has the shape {}, where {} is expected: {}", wanted_.name,
                                 format_shape(given.shape), format_shape(wanted_.shape), wanted_.axes));
  }
  if (wanted_.is_in_plane && !pads) check_lies_in_plane(executor, given, wanted_.name);
  const AllowedNumbers allowed{wanted_.low, wanted_.high};
  if (wanted_.element == Element::Float32) {
    singles_ = gathered<float>(executor, given, wanted_.name, allowed, pads);
  } else {
    doubles_ = gathered<double>(executor, given, wanted_.name, allowed, pads);
  }
}

const void* StateArray::values() const {
  return wanted_.element == Element::Float32 ? static_cast<const void*>(singles_.data()) : doubles_.data();
}

Input StateArray::as_file() const {
  std::string bytes = npy_header(element_bytes(wanted_.element), wanted_.shape);
  const std::size_t start = bytes.size();
  bytes.resize(start + singles_.bytes() + doubles_.bytes());
  executor_.download(&bytes[start], values(), bytes.size() - start);
  return input_in_memory(wanted_.name + ".npy", std::move(bytes));
}

}  // namespace dynascope
