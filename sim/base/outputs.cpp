#include "sim/base/outputs.h"

#include <algorithm>
#include <bit>

namespace dynascope {
namespace {

template <class T>
std::vector<double> fetch(Executor& executor, const void* data, Index count) {
  const std::vector<T> values = downloaded(executor, static_cast<const T*>(data), count);
  return {values.begin(), values.end()};
}

void add_channels(const std::vector<double>& colours, std::vector<Column>& columns) {
  for (const auto& [name, shift] : {std::pair("red", 16U), {"green", 8U}, {"blue", 0U}}) {
    for (double& value : columns.emplace_back(Column{name, true, colours}).values)
      value = static_cast<unsigned>(value) >> shift & 255U;
  }
}

}  // namespace

std::vector<double> fetch_values(Executor& executor, const FieldView& field) {
  const Index count = cell_count(field.grid.points) * field.samples.components;
  return field.precise != nullptr ? downloaded(executor, field.precise, count)
                                  : fetch<float>(executor, field.samples.values, count);
}

std::vector<const void*> columns_of(const float* first, int columns, Index length) {
  std::vector<const void*> all(columns);
  for (int k = 0; k < columns; ++k) all[k] = first + k * length;
  return all;
}

const Output& output_named(const std::vector<Output>& outputs, const std::string& name) {
  return *std::ranges::find(outputs, name, [](const Output& each) { return each.quantity.name; });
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
    std::vector<Column>& own = *columns.at(static_cast<std::size_t>(attribute.on));
    std::vector<double> values =
        (is_whole ? fetch<int> : fetch<float>)(executor, surface.attributes[i], surface.count(attribute.on));
    if (attribute.kind == Quantity::Kind::Colour) {
      add_channels(values, own);
    } else {
      own.push_back({attribute.name, is_whole, std::move(values)});
    }
  }
  return features;
}

SurfaceView UploadedFeatures::show(const Features& features) {
  std::vector<float> values;
  std::vector<std::size_t> starts;
  for (const std::vector<Column>* columns : {&features.point_columns, &features.segment_columns}) {
    for (const Column& column : *columns) {
      starts.push_back(values.size());
      for (const double value : column.values)
        values.push_back(column.is_whole ? std::bit_cast<float>(static_cast<int>(value)) : static_cast<float>(value));
    }
  }
  points_.assign(features.points);
  lines_.assign(features.segments);
  values_.assign(values);
  SurfaceView view{std::ssize(features.points), std::ssize(features.segments), 0, points_.data(), lines_.data()};
  for (const std::size_t start : starts) view.attributes.push_back(values_.data() + start);
  return view;
}

}  // namespace dynascope
