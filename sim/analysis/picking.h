// What is at a place: the fields' values, and the nearest grain, vessel, point, line or triangle.
#pragma once

#include "kernels/analysis/scalars.h"
#include "sim/engine/run.h"

namespace dynascope {

struct Item {
  Index index;
  double gap;  // from the place asked for
  Double3 place;
  std::vector<double> values;  // in the order of Output::attributes; kUndefined where one does not apply
};

// Of a network or a surface. A line or a triangle has the values of its corner that is nearest.
std::optional<Item> nearest_item(Run& run, const Output& output, Quantity::On part, Double3 place);
// The point with this value of the attribute "id".
std::optional<Item> numbered_item(Run& run, const Output& output, int number);

// Whether a place lies within a field's cells, along those axes that it has.
bool covers(const GridShape& grid, Double3 place);

struct PickResult {
  Double3 place;
  std::vector<Derived> rows;  // for display
  std::string field;          // the first that has a value here
  std::string item_source;    // the output that an item was found in
  std::optional<int> item_number;
};

// Of what the visible layers show. Items count if they are within `reach`.
PickResult read_at(Run& run, const std::vector<Layer>& layers, Double3 place, double reach);

}  // namespace dynascope
