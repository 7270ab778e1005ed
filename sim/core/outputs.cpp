#include "sim/core/outputs.h"

namespace dynascope {
namespace {

template <class T>
std::vector<double> fetch(Executor& executor, const T* data, Index count) {
  std::vector<T> values(count);
  executor.download(values.data(), data, values.size() * sizeof(T));
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<double> fetch_values(Executor& executor, const FieldView& field) {
  const Index count = cell_count(field.grid.points) * field.samples.components;
  return field.precise != nullptr ? fetch(executor, field.precise, count)
                                  : fetch(executor, field.samples.values, count);
}

}  // namespace dynascope
