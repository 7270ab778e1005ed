// The clouds of an input, in the network's coordinates.
#pragma once

#include "kernels/neural_gas/output_kernels.h"
#include "sim/engine/simulation.h"
#include "sim/formats/points/coordinate_units.h"

namespace dynascope::neural_gas {

struct Scan {
  struct Frame {
    std::vector<Point> points;
    std::vector<Double3> outliers;
    bool has_colours = false;
    bool has_normals = false;
  };

  Scan(const Input& input, const Settings& settings, std::uint64_t seed);

  std::vector<Frame> frames;
  WorldTransform to_world;
  CoordinateScale scale;  // the first frame's, which serves all
  Box bounds;             // in the file's coordinates times that, without the outliers
  int dimensions = 2;
  bool loses_detail = false;  // floats cannot resolve most of its points
  std::string coordinate_system;
  std::vector<std::string> warnings;
};

// It stops counting at `enough`.
int count_distinct(const std::vector<Point>& points, int enough);

}  // namespace dynascope::neural_gas
