// Geometry and labelling as plain functions of arrays, with the results that scipy.spatial and scipy.ndimage name.
//
// Results lie where the input lies, whichever back end has done the work. Each throws InputError, saying what it
// expected.
#pragma once

#include <functional>
#include <map>

#include "sim/base/array.h"
#include "sim/base/array_view.h"

namespace dynascope {

struct FunctionResult {
  std::map<std::string, Array> arrays;
  std::map<std::string, double> numbers;
};

class ArrayFunctions {
 public:
  // Takes "auto", "cuda" or "cpu". `pause` is called between rounds of work, and may throw.
  ArrayFunctions(const std::string& backend, const ArrayView& input, std::function<void()> pause = {});

  // Of (n, 2) points, and (m, 2) segments that must be edges: "simplices", and "points" if segments cross.
  FunctionResult delaunay(const ArrayView& points, const std::optional<ArrayView>& segments);
  // Of (m, 3) triangles: "neighbors", with the one opposite each corner or -1.
  FunctionResult neighbours(const ArrayView& triangles);
  // Of (n, 2) points: "vertices", "ridge_points", and "ridge_vertices" with -1 for infinity.
  FunctionResult voronoi(const ArrayView& points);
  // Of (n, 2) or (n, 3) points: "simplices", "vertices", "equations", "volume" and "area".
  FunctionResult convex_hull(const ArrayView& points);
  // Of 1 to 3 axes: "labels" and "count". Features are the cells above the threshold or, with none, those that are not
  // 0.
  FunctionResult label(const ArrayView& values, std::optional<double> threshold, bool joins_diagonals);

 private:
  Array result(const void* values, Element element, std::vector<Index> shape);

  Executor executor_;
  std::shared_ptr<ArrayPool> pool_;
  std::function<void()> pause_;
};

}  // namespace dynascope
