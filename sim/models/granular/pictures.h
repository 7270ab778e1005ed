// A bed's grains, contacts and walls, as surfaces for drawing and export.
#pragma once

#include "kernels/granular/bed.h"
#include "kernels/granular/report_kernels.h"
#include "sim/base/outputs.h"

namespace dynascope::granular {

const std::vector<Output>& outputs();

class Pictures {
 public:
  static constexpr double kBytesPerGrain = 120;
  static constexpr double kBytesForContacts = 450;  // of each grain
  // Beyond this there is no output of contacts, which would take nearly as much memory as the run.
  static constexpr int kMaxWithContacts = 20'000'000;

  explicit Pictures(Executor& executor);

  // Eight layers share `count` grains, in the order in which they came.
  SurfaceView grains(const Bed& bed, Index count);
  SurfaceView contacts(const Bed& bed, double min_force);
  SurfaceView walls(const Bed& bed, const float* pressures);

 private:
  Executor& executor_;
  Collector collector_;
  Collection<Double3> points_;
  Collection<Particle> particles_;
  Collection<Link> links_;
  Collection<Segment> ends_;
  Collection<Int3> triangles_;
  Collection<float> columns_;
};

}  // namespace dynascope::granular
