#include "sim/formats/points/outlines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace dynascope {
namespace {

// A small file can ask for any number of points times attributes.
constexpr std::size_t kMaxAttributes = 256;
constexpr std::size_t kMaxAttributeValues = 50'000'000;

}  // namespace

void add_path(Features& features, int begin, int end, int polygon) {
  for (int i = begin + 1; i < end; ++i) features.segments.push_back({i - 1, i});
  if (polygon != kNoPolygon && end - begin > 1 && features.points[begin] != features.points[end - 1]) {
    features.segments.push_back({end - 1, begin});
  }
  features.polygons.resize(features.segments.size(), polygon);
}

void FeatureAttributes::set(const std::string& name, double value) {
  auto place = places_.find(name);
  if (place == places_.end()) {
    has_more_ = attributes_.size() == kMaxAttributes;
    if (has_more_) return;
    place = places_.emplace(name, attributes_.size()).first;
    attributes_.push_back({name});
  }
  auto& values = attributes_[place->second].values;
  if (values.empty() || values.back().first != features()) values.emplace_back(features(), value);
}

void FeatureAttributes::fill(Column& column, std::size_t feature, double value) const {
  std::fill(column.values.data() + (feature == 0 ? 0 : ends_[feature - 1]), column.values.data() + ends_[feature],
            value);
}

void FeatureAttributes::add_columns(Features& features) const {
  const std::size_t points = features.points.size();
  const auto add_column = [&](const std::string& name) -> Column& {
    return features.point_columns.emplace_back(Column{.name = name, .values = std::vector<double>(points, NAN)});
  };
  Column& numbers = add_column("feature");
  for (std::size_t feature = 0; feature < ends_.size(); ++feature) fill(numbers, feature, static_cast<double>(feature));

  const std::size_t kept = std::min(attributes_.size(), kMaxAttributeValues / std::max<std::size_t>(points, 1));
  for (std::size_t i = 0; i < kept; ++i) {
    Column& column = add_column(attributes_[i].name);
    for (const auto& [feature, value] : attributes_[i].values) fill(column, feature, value);
  }
  if (has_more_ || kept < attributes_.size()) {
    features.warnings.push_back(
        fmt::format("Only the first {} numeric attributes were kept: the limits are {} of them, and {} values.", kept,
                    kMaxAttributes, kMaxAttributeValues));
  }
}

}  // namespace dynascope
