#include "sim/models/fluid/inlet_turbulence.h"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "kernels/core/error.h"

namespace dynascope::fluid {

double eddy_size_of(const Settings& settings, const Domain& domain, const Body* wall) {
  if (const double given = settings.number("eddy_size"); given > 0) return given;
  return wall != nullptr ? std::max(wall->thickness(), wall->length() / 8) : domain.size().y / 8;
}

bool has_inlet_turbulence(const Settings& settings, const Domain& domain) {
  return settings.number("inlet_turbulence") > 0 && domain.grid.faces.low.x == Boundary::Inlet;
}

InletTurbulence::InletTurbulence(Executor& executor, const Settings& settings, const Arrangement& arrangement,
                                 std::uint64_t seed)
    : waves_(executor) {
  using std::numbers::pi;
  constexpr int kWaves = 48;
  const Domain& domain = arrangement.domain;
  if (!has_inlet_turbulence(settings, domain)) return;
  int level = 0;
  for (const BlockPlan& block : arrangement.blocks) level = block.box.corner.x == 0 ? block.level : level;
  const double size = eddy_size_of(settings, domain, arrangement.at_start().main_wall()) / domain.spacing;
  const double cell = std::ldexp(1, domain.levels - 1 - level);
  const double lowest = 0.5 / size;
  const double highest = std::min(16 / size, Gusts::kMaxWaveNumber / cell);
  if (highest < 2 / size) {
    throw InputError(fmt::format(
        "eddy_size is {:.3g} m, and the cells at the inlet need {:.3g} m or more. Raise it, or the resolution",
        size * domain.spacing, 2 * cell / Gusts::kMaxWaveNumber * domain.spacing));
  }
  period_ = 2000 * size;
  // The library's distributions differ between its versions, but this generator's numbers do not.
  std::mt19937_64 generator(seed);
  const auto uniform = [&] { return std::ldexp(static_cast<double>(generator() >> 11U), -53); };
  const auto direction = [&] {
    const double z = domain.is_2d() ? 0 : 2 * uniform() - 1;
    const double angle = 2 * pi * uniform();
    return Double3{std::cos(angle), std::sin(angle), 0} * std::sqrt(1 - z * z) + Double3{0, 0, z};
  };
  std::vector<Gusts::Wave> waves;
  double variance = 0;
  for (int i = 0; i < kWaves; ++i) {
    const double number = lowest * std::pow(highest / lowest, (i + 0.5) / kWaves);
    Double3 vector = direction() * number;
    vector.x = std::round(vector.x * period_ / (2 * pi)) * 2 * pi / period_;
    // Across the wave, so that the field has no divergence. Its energy follows von Karman's spectrum.
    const Double3 across = cross(vector, domain.is_2d() ? Double3{0, 0, 1} : direction());
    const double x = number * size / 0.747;
    const double energy = std::pow(x, 5) / std::pow(1 + x * x, 17.0 / 6);
    waves.push_back({vector.as<float>(), (across * (std::sqrt(energy) / length(across))).as<float>(),
                     static_cast<float>(2 * pi * uniform())});
    variance += energy / 2 / domain.grid.dimensions;
  }
  for (Gusts::Wave& wave : waves)
    wave.amplitude = wave.amplitude * static_cast<float>(settings.number("inlet_turbulence") / std::sqrt(variance));
  waves_.assign(waves);
}

}  // namespace dynascope::fluid
