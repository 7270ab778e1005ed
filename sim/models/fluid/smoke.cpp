#include "sim/models/fluid/smoke.h"

namespace dynascope::fluid {
namespace {

// A tracer lives about as long as the usual wind takes to cross the domain twice.
int tracers_per_nozzle(const Domain& domain) {
  const Double3 size = domain.shown().size();
  return static_cast<int>(2 * std::round(std::max({size.x, size.y, size.z}) / domain.spacing) /
                          (kDefaultLatticeSpeed * Smoke::kTick));
}

}  // namespace

Smoke::Smoke(RefinedLattice& lattice, const Domain& domain, const Settings& settings)
    : lattice_(lattice),
      domain_(domain),
      nozzles_(settings.integer("smoke.nozzles")),
      per_nozzle_(tracers_per_nozzle(domain)),
      tracers_(lattice.executor(), std::vector<Tracer>(Index{nozzles_} * per_nozzle_, {{}, {}, -1})),
      moved_(lattice.executor(), tracers_.size()),
      collector_(lattice.executor()),
      live_(lattice.executor()),
      points_(lattice.executor()),
      columns_(lattice.executor()) {}

double Smoke::bytes_needed(const Settings& settings, const Domain& domain) {
  constexpr double kPerTracer = 3 * sizeof(Tracer) + sizeof(Index) + sizeof(Double3) + 2 * sizeof(float);
  return kPerTracer * settings.integer("smoke.nozzles") * tracers_per_nozzle(domain);
}

void Smoke::tick(Index step, const Settings& settings) {
  if (nozzles_ == 0) return;
  Rake rake{{}, {}, nozzles_, per_nozzle_};
  const Box shown = domain_.shown();
  for (int axis = 0; axis < domain_.grid.dimensions; ++axis) {
    const double first = std::round((shown.low - domain_.origin)[axis] / domain_.spacing);
    const double cells = std::round(shown.size()[axis] / domain_.spacing);
    rake.centre[axis] = static_cast<float>(first + settings.vector("smoke.centre")[axis] * cells - 0.5);
    rake.size[axis] = static_cast<float>(settings.vector("smoke.size")[axis] * cells);
  }
  // Each rank leaves the others' tracers at zero.
  const bool is_split = !lattice_.root().own().is_whole();
  if (is_split) moved_.fill_bytes(0);
  for (RefinedLattice::Block& block : lattice_.blocks()) {
    block.lattice.share_halo();
    for_each(
        lattice_.executor(), tracers_.size(),
        MoveTracers{domain_.grid, block.region, block.lattice.reader(), rake, kTick,
                    static_cast<int>(step / kTick % per_nozzle_), tracers_.data(), moved_.data(), block.lattice.own()});
  }
  std::swap(tracers_, moved_);
  if (!is_split) return;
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
