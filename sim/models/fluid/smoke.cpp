#include "sim/models/fluid/smoke.h"

namespace dynascope::fluid {
namespace {

// A tracer lives about as long as the usual wind takes to cross the domain twice.
int tracers_per_nozzle(Int3 cells) {
  return static_cast<int>(2 * std::max({cells.x, cells.y, cells.z}) / (kDefaultLatticeSpeed * Smoke::kTick));
}

}  // namespace

Smoke::Smoke(Lattice& lattice, const Settings& settings)
    : lattice_(lattice),
      nozzles_(settings.integer("smoke.nozzles")),
      per_nozzle_(tracers_per_nozzle(lattice.cells())),
      tracers_(lattice.executor(), std::vector<Tracer>(Index{nozzles_} * per_nozzle_, {{}, {}, -1})),
      collector_(lattice.executor()),
      live_(lattice.executor()),
      points_(lattice.executor()),
      columns_(lattice.executor()) {}

double Smoke::bytes_needed(const Settings& settings, Int3 cells) {
  constexpr double kPerTracer = 2 * sizeof(Tracer) + sizeof(Index) + sizeof(Double3) + 2 * sizeof(float);
  return kPerTracer * settings.integer("smoke.nozzles") * tracers_per_nozzle(cells);
}

void Smoke::tick(Index step, const Settings& settings) {
  if (nozzles_ == 0) return;
  lattice_.share_halo();
  Rake rake{{}, {}, nozzles_, per_nozzle_};
  for (int axis = 0; axis < lattice_.grid().dimensions; ++axis) {
    rake.centre[axis] = static_cast<float>(settings.vector("smoke.centre")[axis] * lattice_.cells()[axis] - 0.5);
    rake.size[axis] = static_cast<float>(settings.vector("smoke.size")[axis] * lattice_.cells()[axis]);
  }
  for_each(lattice_.executor(), tracers_.size(),
           MoveTracers{lattice_.reader(), rake, kTick, static_cast<int>(step / kTick % per_nozzle_), tracers_.data(),
                       lattice_.own()});
  if (lattice_.own().is_whole()) return;
  std::vector<Tracer> all = tracers_.to_host();
  lattice_.executor().communicator()->combine(all.data(), tracers_.bytes());
  tracers_.assign(all);
}

SurfaceView Smoke::surface(const Scales& scales) {
  collector_.collect(tracers_.size(), ListSmoke{tracers_.data()}, live_);
  const Index count = live_.count;
  for_each(lattice_.executor(), count,
           WriteSmoke{live_.data(), count, scales.domain.origin, scales.domain.spacing,
                      static_cast<float>(scales.unit_speed()), static_cast<float>(scales.time_step * kTick),
                      points_.resize(count), columns_.resize(2 * count)});
  return {.point_count = count, .points = points_.data(), .attributes = columns_of(columns_.data(), 2, count)};
}

}  // namespace dynascope::fluid
