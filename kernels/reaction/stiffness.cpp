#include "kernels/reaction/stiffness.h"

#include <algorithm>
#include <numbers>

#include "kernels/core/launch.h"

namespace dynascope::reaction {
namespace {

constexpr double kNegligibleDamping = 1e-4;

// The mask is left out: its walls only weaken a cell's links, and would read as a reaction.
Program rates_of(const System& system, Discretisation discretisation) {
  discretisation.mask_plane = kNoNode;
  discretisation.region_values.clear();
  Discretiser discretiser(system.formulas, discretisation);
  std::vector<int> rates;
  rates.reserve(system.equations.size());
  for (const Equation& equation : system.equations)
    rates.push_back(equation.assigns ? discretiser.graph().constant(0) : discretiser.discretise(equation.formula));
  return {discretiser.graph(), rates};
}

std::vector<Tap> taps_to_gather(const Program& program, const Fields& fields) {
  std::vector<Tap> taps = program.taps();
  if (fields.mask() != nullptr) taps.push_back({fields.species()});
  return taps;
}

void raise(double& largest, double value) {
  if (std::isfinite(value)) largest = std::max(largest, value);
}

void raise(double& largest, const Batch& values, double sign = 1) {
  double found = largest;
  for (const double value : values) raise(found, sign * value);
  largest = found;
}

// Well-stirred cells.
struct Kinetics {
  int species;
  std::array<Batch, kMaxSpecies> state{};
  std::array<std::array<Batch, kMaxSpecies>, kMaxSpecies> jacobian{};

  [[nodiscard]] double decay(int s, int cell) const { return max(-jacobian[s][s][cell], 0.0); }

  // Takes steps that are implicit in each species' decay, and short enough that none changes much. Returns their
  // lengths.
  Batch advance(const Linearisation& rates, double longest, const PerSpecies& scales) {
    Batch step;
    step.fill(longest);
    for (int s = 0; s < species; ++s) {
      Batch coupling{};
      for (int other = 0; other < species; ++other) {
        if (other == s) continue;
        coupling = make_batch(
            [&](int c) { return coupling[c] + std::sqrt(std::abs(jacobian[s][other][c] * jacobian[other][s][c])); });
      }
      step = make_batch([&](int c) {
        const double rate = rates.rate(s)[c];
        // Kinetics often stiffen just before a species runs out, so that is approached by halves.
        const bool runs_out = (rate < 0) & (state[s][c] > 1e-4 * scales[s]);
        const double change = runs_out ? state[s][c] / 2 : 0.3 * std::abs(state[s][c]) + 0.02 * scales[s];
        return min(min(step[c], 0.2 / coupling[c]), change / max(std::abs(rate) - change * decay(s, c), 0.0));
      });
    }
    for (int s = 0; s < species; ++s)
      state[s] =
          make_batch([&](int c) { return state[s][c] + step[c] * rates.rate(s)[c] / (1 + step[c] * decay(s, c)); });
    return step;
  }
};

}  // namespace

StiffnessProbe::StiffnessProbe(const Fields& fields, const System& system, Discretisation discretisation)
    : fields_(fields),
      region_values_(discretisation.region_values),
      program_(rates_of(system, std::move(discretisation))),
      rates_(program_, fields.grid().layout.dimensions),
      taps_(fields.executor(), taps_to_gather(program_, fields)),
      cells_(fields.executor()),
      gathered_(fields.executor()),
      halo_(fields.executor(), fields.grid().own(fields.executor())) {}

std::vector<double> StiffnessProbe::gather(const Bindings& bindings, const std::vector<Index>& cells) {
  std::vector<double> values = fields_.sampled_taps(program_, cells);
  if (!values.empty() || taps_.size() == 0) return values;
  Executor& executor = fields_.executor();
  const FieldGrid& grid = fields_.grid();
  const Slab& own = bindings.layers;
  std::vector<Int3> places(cells.size());
  std::ranges::transform(cells, places.begin(), [&](Index i) {
    return own.holds(cell_at(own.cells, i)) ? cell_at(own.cells, i) : own.corner();
  });
  for (int s = 0; s < fields_.species(); ++s)
    halo_.add_both_ways(fields_.plane(s), grid.value_bytes(), program_.reach()[own.axis]);
  halo_.exchange();
  cells_.assign(places);
  const Index count = std::ssize(cells) * taps_.size();
  gathered_.reserve_uninitialised(count);
  with_precision(grid.precision, [&]<class T>(T) {
    for_each(executor, count,
             GatherTaps<T>{arguments_of<T>(program_, grid.layout, bindings), taps_.data(),
                           static_cast<int>(taps_.size()), cells_.data(), gathered_.data()});
  });
  values = gathered_.to_host(count);
  if (own.is_whole()) return values;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!own.holds(cell_at(own.cells, cells[i]))) std::fill_n(values.data() + i * taps_.size(), taps_.size(), 0);
  }
  executor.communicator()->combine(values.data(), values.size() * sizeof(double));
  return values;
}

// The last cell is repeated to fill the batch.
void StiffnessProbe::load(std::span<const std::size_t> samples) {
  for (std::size_t c = 0; c < kBatchSize; ++c) {
    const double* taps = sampled_.data() + samples[std::min(c, samples.size() - 1)] * taps_.size();
    for (std::size_t i = 0; i < program_.taps().size(); ++i) rates_.tap(i)[c] = taps[i];
  }
}

bool StiffnessProbe::add_oscillation(int species, double frequency, double damping, Stiffness& stiffness) const {
  // A fractional derivative damps waves itself. With no damping at all, a short step at least makes them grow slowly.
  const double of_order = frequency * std::cos(fields_.orders()[species] * std::numbers::pi / 2);
  const double least = frequency / 100;
  const double oscillation = frequency * frequency / (2 * std::max({damping, of_order, least}));
  raise(stiffness.oscillation[species], oscillation);
  raise(stiffness.explicit_oscillation[species], oscillation + damping / 2);
  return std::max(damping, of_order) < kNegligibleDamping * frequency;
}

// Each pair of species may oscillate against each other, fastest in the checkerboard mode.
void StiffnessProbe::fit_cells(int distinct, Stiffness& stiffness) {
  rates_.evaluate();
  std::array<std::array<Batch, kMaxSpecies>, kMaxSpecies> checkerboard;
  for (int s = 0; s < fields_.species(); ++s) {
    const Linearisation::Response& response = rates_.respond(s);
    const Linearisation::Waves& waves = rates_.waves();
    fit(s, response, waves, stiffness);
    for (const double sign : {1, -1}) raise(max_rates_[s], rates_.rate(s), sign);
    std::copy_n(waves.checkerboard.begin(), fields_.species(), checkerboard[s].begin());
    for (int r = 0; r < s; ++r) {
      int undamped = 0;
      for (int c = 0; c < distinct; ++c) {
        const double own = checkerboard[s][s][c];
        const double others = checkerboard[r][r][c];
        const double frequency_squared = -checkerboard[s][r][c] * checkerboard[r][s][c] - std::pow(own - others, 2) / 4;
        const double frequency = std::sqrt(std::max(frequency_squared, 0.0));
        if (!(frequency > 0) || !add_oscillation(s, frequency, std::abs(own + others) / 2, stiffness)) continue;
        // Growth and decay that cancel in only a few cells are transient.
        if (++undamped == kBatchSize || std::abs(own) < kNegligibleDamping * frequency)
          raise(stiffness.undamped_frequency, frequency);
      }
    }
  }
}

void StiffnessProbe::fit(int species, const Linearisation::Response& response, const Linearisation::Waves& waves,
                         Stiffness& stiffness) const {
  for (int other = 0; other < fields_.species(); ++other) {
    raise(stiffness.any_wave[species][other], waves.largest[other]);
    for (const double sign : {1, -1}) raise(stiffness.uniform_wave[species][other], response.uniform[other], sign);
  }
  raise(stiffness.growth[species], response.uniform[species]);
  raise(stiffness.decay[species], response.uniform[species], -1);
  const double rounding = 1e-12 * stiffness.any_wave[species][species];
  for (int c = 0; c < kBatchSize; ++c) {
    double drift = 0;
    double drift_squared = 0;
    double spreading = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < fields_.grid().layout.dimensions; ++axis) {
      const double hyperdiffusion = response.hyperdiffusion[axis][c];
      const double diffusion = response.diffusion[axis][c];
      const double along = waves.drift[axis][c];
      raise(stiffness.diffusion[species], diffusion);
      if (hyperdiffusion > rounding) raise(stiffness.hyperdiffusion[species], hyperdiffusion);
      if (diffusion < 0)
        raise(stiffness.antidiffusion_growth[species],
              std::min(-12 * diffusion, diffusion * diffusion / std::max(4 * hyperdiffusion, rounding)));
      if (std::abs(along) <= rounding) continue;
      drift += std::abs(along);
      drift_squared += along * along;
      // A negative diffusion counts too: beside that, the scheme's own is harmless.
      spreading = std::min(spreading, std::abs(diffusion) + hyperdiffusion);
    }
    raise(stiffness.drift[species], drift);
    if (drift > 0 && add_oscillation(species, std::sqrt(drift_squared), spreading, stiffness))
      raise(stiffness.undamped_frequency, std::sqrt(drift_squared));
  }
}

void StiffnessProbe::follow(double duration, const PerSpecies& scales, const Stiffness& known,
                            LookAheadMaxima& maxima) {
  constexpr int kMaxSteps = 32;
  constexpr double kFarEnough = 100;
  const int dimensions = fields_.grid().layout.dimensions;
  const std::vector<Tap>& taps = program_.taps();
  Kinetics cells{fields_.species()};
  for (std::size_t i = 0; i < taps.size(); ++i) {
    if (!taps[i].is_position() && taps[i].offset == Int3{}) cells.state[taps[i].plane] = rates_.tap(i);
  }
  std::array<Batch, kMaxSpecies> decay{};
  std::array<Batch, kMaxSpecies> diffusion{};
  Batch left;
  left.fill(duration);
  for (int step = 0; step < kMaxSteps && std::ranges::any_of(left, [](double time) { return time > 0; }); ++step) {
    for (std::size_t i = 0; i < taps.size(); ++i) {
      if (!taps[i].is_position()) rates_.tap(i) = cells.state[taps[i].plane];
    }
    rates_.evaluate();
    const auto raise_where_left = [left](Batch& largest, const Batch& values, double sign) {
      largest = make_batch([&](int c) {
        return (left[c] > 0) & std::isfinite(values[c]) ? max(largest[c], sign * values[c]) : largest[c];
      });
    };
    for (int s = 0; s < cells.species; ++s) {
      const Linearisation::Response& found = rates_.respond(s);
      std::copy_n(found.uniform.begin(), cells.species, cells.jacobian[s].begin());
      raise_where_left(decay[s], found.uniform[s], -1);
      for (int axis = 0; axis < dimensions; ++axis) raise_where_left(diffusion[s], found.diffusion[axis], 1);
      // With the diffusion that it has met, the run would take many steps to get this far, and be checked on the way.
      left = make_batch([&](int c) {
        return (duration - left[c]) * 4 * dimensions * (diffusion[s][c] - known.diffusion[s]) > kFarEnough ? 0
                                                                                                           : left[c];
      });
    }
    const Batch taken = cells.advance(rates_, duration / 4, scales);
    left = make_batch([&](int c) { return left[c] > 0 ? left[c] - taken[c] : 0; });
  }
  for (int s = 0; s < cells.species; ++s) {
    raise(maxima.decay[s], decay[s]);
    raise(maxima.diffusion[s], diffusion[s]);
  }
}

void StiffnessProbe::look_ahead(double duration, const PerSpecies& scales, Stiffness& stiffness) {
  LookAheadMaxima maxima;
  for (const std::vector<double>& uniforms : uniforms_) {
    rates_.set_uniforms(uniforms);
    for (std::size_t first = 0; first < followed_.size(); first += kBatchSize) {
      load(std::span(followed_).subspan(first));
      follow(duration, scales, stiffness, maxima);
    }
  }
  const double roughest = 4.0 * fields_.grid().layout.dimensions;
  for (int s = 0; s < fields_.species(); ++s) {
    stiffness.any_wave[s][s] += std::max(maxima.decay[s] - stiffness.decay[s], 0.0) +
                                roughest * std::max(maxima.diffusion[s] - stiffness.diffusion[s], 0.0);
    raise(stiffness.decay[s], maxima.decay[s]);
    raise(stiffness.diffusion[s], maxima.diffusion[s]);
  }
}

void StiffnessProbe::measure(const Clock& clock, int samples, std::vector<Index> extra, Stiffness& stiffness) {
  std::vector<Index> cells = std::move(extra);
  const std::size_t followed = cells.size() + 2;
  const Layout& layout = fields_.grid().layout;
  for (int i = 0; i < sample_count(layout, samples); ++i) cells.push_back(sampled_cell(layout, clock.step, samples, i));
  const Bindings bindings = fields_.bindings(clock);
  sampled_ = gather(bindings, cells);
  std::vector<std::size_t> inside;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (fields_.mask() == nullptr || sampled_[(i + 1) * taps_.size() - 1] != 0) inside.push_back(i);
  }
  followed_.assign(inside.begin(), std::ranges::lower_bound(inside, followed));
  max_rates_ = {};
  uniforms_.assign(1, program_.uniforms(bindings.variables));
  for (auto value = region_values_.begin(); value != region_values_.end();) {
    Variables variables = bindings.variables;
    for (const int label = value->label; value != region_values_.end() && value->label == label; ++value)
      variables[value->variable] = variables[value->replacement];
    uniforms_.push_back(program_.uniforms(variables));
  }
  for (const std::vector<double>& uniforms : uniforms_) {
    rates_.set_uniforms(uniforms);
    for (std::size_t first = 0; first < inside.size(); first += kBatchSize) {
      load(std::span(inside).subspan(first));
      fit_cells(static_cast<int>(std::min<std::size_t>(inside.size() - first, kBatchSize)), stiffness);
    }
  }
}

}  // namespace dynascope::reaction
