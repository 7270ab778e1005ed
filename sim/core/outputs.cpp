#include "sim/core/outputs.h"

#include "kernels/core/buffer.h"

namespace dynascope {
namespace {

template <class T>
std::vector<double> fetch(Executor& executor, const void* data, Index count) {
  const std::vector<T> values = downloaded(executor, static_cast<const T*>(data), count);
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<double> fetch_values(Executor& executor, const FieldView& field) {
  const Index count = cell_count(field.grid.points) * field.samples.components;
  return field.precise != nullptr ? downloaded(executor, field.precise, count)
                                  : fetch<float>(executor, field.samples.values, count);
}

Features fetch_features(Executor& executor, const Output& output, const SurfaceView& surface) {
  Features features{3, downloaded(executor, surface.points, surface.point_count),
                    downloaded(executor, surface.lines, surface.line_count)};
  features.triangles.resize(surface.triangle_count);
  executor.download(features.triangles.data(), surface.triangles, surface.triangle_count * sizeof(Int3));
  const std::array columns = {&features.point_columns, &features.segment_columns, &features.triangle_columns};
  for (std::size_t i = 0; i < output.attributes.size(); ++i) {
    const Quantity& attribute = output.attributes[i];
    if (surface.attributes[i] == nullptr) continue;
    const bool is_whole = attribute.kind == Quantity::Kind::Category;
    columns.at(static_cast<std::size_t>(attribute.on))
        ->push_back(
            {attribute.name, is_whole,
             (is_whole ? fetch<int> : fetch<float>)(executor, surface.attributes[i], surface.count(attribute.on))});
  }
  return features;
}

}  // namespace dynascope
