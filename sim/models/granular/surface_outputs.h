// A particle system's grains, contacts and walls, as surfaces for drawing and export.
#pragma once

#include "kernels/granular/output_kernels.h"
#include "kernels/granular/particle_system.h"
#include "sim/base/outputs.h"

namespace dynascope::granular {

const std::vector<Output>& outputs();

class SurfaceOutputs {
 public:
  static constexpr double kBytesPerGrain = 120;
  static constexpr double kBytesForContacts = 450;  // of each grain
  // Beyond this there is no output of contacts, which would take nearly as much memory as the run.
  static constexpr int kMaxWithContacts = 20'000'000;

  explicit SurfaceOutputs(Executor& executor);

  // The `layer` attribute divides `count` grains into eight, in the order of their insertion.
  SurfaceView grains(const ParticleSystem& system, Index count, const int* order = nullptr);
  SurfaceView contacts(const ParticleSystem& system, double min_force);
  SurfaceView walls(const ParticleSystem& system, const float* pressures);

 private:
  Executor& executor_;
  Collector collector_;
  Collection<Double3> points_;
  Collection<Particle> particles_;
  Collection<ContactRecord> records_;
  Collection<Segment> ends_;
  Collection<Int3> triangles_;
  Collection<float> columns_;
};

}  // namespace dynascope::granular
