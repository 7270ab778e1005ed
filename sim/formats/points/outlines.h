// What the formats of maps share: paths of points, and attributes that belong to whole features.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/base/features.h"

namespace dynascope {

constexpr int kNoPolygon = -1;

// Joins the points from `begin` up to `end`. The ring of a polygon is closed, if the file has not closed it.
void add_path(Features& features, int begin, int end, int polygon);

// Gathers the features' attributes, to repeat them for each of their points.
class FeatureAttributes {
 public:
  // For the current feature.
  void set(const std::string& name, double value);
  // `points` is the count so far.
  void end_feature(std::size_t points) { ends_.push_back(points); }
  [[nodiscard]] std::size_t features() const { return ends_.size(); }

  // Adds the column "feature", and as many attributes as the limits allow.
  void add_columns(Features& features) const;

 private:
  struct Attribute {
    std::string name;
    std::vector<std::pair<std::size_t, double>> values;  // with their features
  };

  void fill(Column& column, std::size_t feature, double value) const;

  std::vector<std::size_t> ends_;
  std::vector<Attribute> attributes_;
  std::map<std::string, std::size_t> places_;
  bool has_more_ = false;
};

}  // namespace dynascope
