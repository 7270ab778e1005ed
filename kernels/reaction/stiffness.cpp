#include "kernels/reaction/stiffness.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "kernels/core/launch.h"

namespace dynascope::reaction {
namespace {

// The mask is left out: its walls only weaken a cell's links, and would read as a reaction.
Program rates_of(const System& system, Discretisation how) {
  how.mask_plane = kNoNode;
  Discretiser discretiser(system.formulas, how);
  std::vector<int> rates;
  rates.reserve(system.laws.size());
  for (const Law& law : system.laws)
    rates.push_back(law.assigns ? discretiser.graph().constant(0) : discretiser.place(law.formula));
  return {discretiser.graph(), rates};
}

std::vector<Tap> taps_to_gather(const Program& program, const Fields& fields) {
  std::vector<Tap> taps = program.taps();
  if (fields.mask() != nullptr) taps.push_back({fields.species()});
  return taps;
}

std::array<double, 4> slopes_of(Op op, const double (&x)[4], double result) {
  const auto [a, b, c, d] = x;
  const auto either = [](bool first) { return std::array{first ? 1.0 : 0.0, first ? 0.0 : 1.0, 0.0, 0.0}; };
  switch (op) {
    case Op::Copy: return {1};
    case Op::Add: return {1, 1};
    case Op::Subtract: return {1, -1};
    case Op::Multiply: return {b, a};
    case Op::Divide: return {1 / b, -result / b};
    case Op::Negate: return {-1};
    case Op::MultiplyAdd: return {b, a, 1};
    case Op::MultiplySubtract: return {b, a, -1};
    case Op::NegatedMultiplyAdd: return {-b, -a, 1};
    case Op::SumOfFour: return {1, 1, 1, 1};
    case Op::Minimum: return either(a <= b);
    case Op::Maximum: return either(a >= b);
    case Op::Absolute: return {a < 0 ? -1.0 : 1.0};
    case Op::Select: return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
    // A root is infinitely steep at zero, but no step could follow that, and it does not make one unstable.
    case Op::SquareRoot: return {0.5 / std::max(result, 1e-2)};
    case Op::Power: return {b * std::pow(b > 0 && b < 1 ? std::max(a, 1e-4) : a, b - 1), result * std::log(a)};
    case Op::Exp: return {result};
    case Op::ExpLessOne: return {result + 1};
    case Op::Log: return {1 / a};
    case Op::Sine: return {std::cos(a)};
    case Op::Cosine: return {-std::sin(a)};
    case Op::Tanh: return {1 - result * result};
    case Op::Arctan: return {1 / (1 + a * a)};
    default: return {};
  }
}

void raise(double& largest, double value) {
  if (std::isfinite(value)) largest = std::max(largest, value);
}

}  // namespace

StiffnessProbe::StiffnessProbe(const Fields& fields, const System& system, Discretisation how)
    : fields_(fields),
      program_(rates_of(system, how)),
      tries_waves_(!program_.is_star() && std::max({program_.reach().x, program_.reach().y, program_.reach().z}) <= 2),
      taps_(fields.executor(), taps_to_gather(program_, fields)),
      cells_(fields.executor()),
      gathered_(fields.executor()),
      halo_(fields.executor(), fields.grid().own(fields.executor())),
      slopes_(program_.code().size()) {
  const std::vector<Tap>& taps = program_.taps();
  for (int s = 0; s < fields.species(); ++s) {
    const auto own = std::ranges::equal_range(taps, s, {}, &Tap::plane);
    taps_of_[s] = {static_cast<int>(own.begin() - taps.begin()), static_cast<int>(own.end() - taps.begin())};
  }
  for (const Tap& tap : taps) {
    TapWaves& waves = tap_waves_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      constexpr std::array<double, 4> kCosines = {1, 0, -1, 0};
      const auto quarter = static_cast<unsigned>(tap.offset[axis]) % 4;
      waves.two_cells[axis] = kCosines[2 * quarter % 4] - 1;
      waves.four_cells[axis] = kCosines[quarter] - 1;
      waves.odd[axis] = kCosines[(quarter + 3) % 4];
    }
  }
}

std::vector<double> StiffnessProbe::gather(Bindings bindings, const std::vector<Index>& cells) {
  Executor& executor = fields_.executor();
  const Grid& grid = fields_.grid();
  const Slab& own = bindings.layers;
  std::vector<Int3> places(cells.size());
  std::ranges::transform(cells, places.begin(), [&](Index i) {
    return own.holds(cell_at(own.cells, i)) ? cell_at(own.cells, i) : own.corner();
  });
  std::vector<double> values(cells.size() * taps_.size());
  const auto with_kernel = [&](const Tap* taps, const Int3* at, double* out, const auto& launch) {
    with_precision(grid.precision, [&]<class T>(T) {
      launch(GatherTaps<T>{arguments_of<T>(program_, grid.layout, bindings), taps, static_cast<int>(taps_.size()), at,
                           out});
    });
  };
  if (!fields_.mirror().empty()) {
    for (int s = 0; s < fields_.species(); ++s) bindings.inputs[s] = &fields_.mirror()[s * grid.plane_bytes()];
    with_kernel(program_.taps().data(), places.data(), values.data(), [&](const auto& kernel) {
      for (Index i = 0; i < std::ssize(values); ++i) kernel(i);
    });
    return values;
  }
  for (int s = 0; s < fields_.species(); ++s)
    halo_.add_both_ways(fields_.plane(s), grid.value_bytes(), program_.reach()[own.axis]);
  halo_.trade();
  cells_.assign(places);
  gathered_.make_room(std::ssize(values));
  with_kernel(taps_.data(), cells_.data(), gathered_.data(),
              [&](const auto& kernel) { for_each(executor, std::ssize(values), kernel); });
  values = gathered_.to_host(std::ssize(values));
  if (own.is_whole()) return values;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!own.holds(cell_at(own.cells, cells[i]))) std::fill_n(values.data() + i * taps_.size(), taps_.size(), 0);
  }
  executor.team()->combine(values.data(), values.size() * sizeof(double));
  return values;
}

void StiffnessProbe::linearise(std::vector<double>& values) {
  for (std::size_t i = 0; i < slopes_.size(); ++i) {
    const Instruction& instruction = program_.code()[i];
    double operands[4];
    for (int k = 0; k < 4; ++k) operands[k] = values[instruction.operands[k]];
    values[instruction.result] = operate(instruction.op, operands);
    slopes_[i] = slopes_of(instruction.op, operands, values[instruction.result]);
  }
}

// One backward sweep gives the rate's slope by every tap.
void StiffnessProbe::differentiate(int species) {
  adjoints_.assign(program_.values(), 0);
  adjoints_[program_.first_output() + species] = 1;
  for (std::size_t i = slopes_.size(); i-- > 0;) {
    const Instruction& instruction = program_.code()[i];
    const double adjoint = std::exchange(adjoints_[instruction.result], 0);
    for (int k = 0; k < 4 && adjoint != 0; ++k) {
      if (slopes_[i][k] != 0) adjoints_[instruction.operands[k]] += adjoint * slopes_[i][k];
    }
  }
}

// The sum of a plane's slopes without their signs bounds its response to any wave. For wider stencils that is too high
// by up to a half, so there the waves of two and four cells are tried.
double StiffnessProbe::largest_response(int plane) const {
  const auto [first, past] = taps_of_[plane];
  const double* slopes = adjoints_.data() + program_.first_tap();
  double largest = 0;
  if (!tries_waves_) {
    for (int i = first; i < past; ++i) largest += std::abs(slopes[i]);
    return largest;
  }
  for (int wave = 0; wave < std::array{0, 3, 9, 27}[fields_.grid().layout.dimensions]; ++wave) {
    const Int3 pace = cell_at({3, 3, 3}, wave);
    std::array<double, 4> by_phase{};
    for (int i = first; i < past; ++i)
      by_phase[static_cast<unsigned>(dot(program_.taps()[i].offset, pace)) % 4] += slopes[i];
    largest = std::max(largest, std::abs(by_phase[0] - by_phase[2]) + std::abs(by_phase[1] - by_phase[3]));
  }
  return largest;
}

void StiffnessProbe::add_swing(int species, double frequency, double damping, Stiffness& stiffness) const {
  // A fractional derivative damps waves itself. With no damping at all, a short step at least makes them grow slowly.
  const double of_order = frequency * std::cos(fields_.orders()[species] * std::numbers::pi / 2);
  const double least = frequency / 100;
  if (std::max(damping, of_order) < least / 100) raise(stiffness.undamped_swing, frequency);
  const double swing = frequency * frequency / (2 * std::max({damping, of_order, least}));
  raise(stiffness.swing[species], swing);
  raise(stiffness.explicit_swing[species], swing + damping / 2);
}

// Each pair of species may swing against each other, and does so fastest on a chequerboard.
void StiffnessProbe::fit_cell(Stiffness& stiffness) {
  Matrix chequered{};
  for (int s = 0; s < fields_.species(); ++s) {
    differentiate(s);
    fit(s, stiffness);
    for (std::size_t i = 0; i < program_.taps().size(); ++i) {
      const Tap& tap = program_.taps()[i];
      const double sign = dot(tap.offset, {1, 1, 1}) % 2 == 0 ? 1 : -1;
      if (!tap.is_position()) chequered[s][tap.plane] += sign * adjoints_[program_.first_tap() + i];
    }
    for (int r = 0; r < s; ++r) {
      const double frequency_squared =
          -chequered[s][r] * chequered[r][s] - std::pow(chequered[s][s] - chequered[r][r], 2) / 4;
      if (frequency_squared > 0)
        add_swing(s, std::sqrt(frequency_squared), std::abs(chequered[s][s] + chequered[r][r]) / 2, stiffness);
    }
  }
}

// The slopes' sums against waves of different lengths tell reaction from diffusion, however the formula was written.
StiffnessProbe::Response StiffnessProbe::response(int species) const {
  Response found;
  const double* slopes = adjoints_.data() + program_.first_tap();
  for (int other = 0; other < fields_.species(); ++other)
    found.uniform[other] = std::accumulate(slopes + taps_of_[other].first, slopes + taps_of_[other].second, 0.0);
  Double3 two_cells;  // the response to a wave of that length along each axis, less the uniform one
  Double3 four_cells;
  for (int i = taps_of_[species].first; i < taps_of_[species].second; ++i) {
    two_cells = two_cells + tap_waves_[i].two_cells * slopes[i];
    four_cells = four_cells + tap_waves_[i].four_cells * slopes[i];
  }
  found.smoothing = (four_cells * 2.0 - two_cells) * 0.125;
  found.diffusion = four_cells * -0.5 - found.smoothing * 2.0;
  return found;
}

void StiffnessProbe::fit(int species, Stiffness& stiffness) const {
  const Response found = response(species);
  const PerSpecies& uniform = found.uniform;
  Double3 odd;
  for (int i = taps_of_[species].first; i < taps_of_[species].second; ++i)
    odd = odd + tap_waves_[i].odd * adjoints_[program_.first_tap() + i];
  for (int other = 0; other < fields_.species(); ++other) {
    raise(stiffness.any_wave[species][other], largest_response(other));
    raise(stiffness.uniform_wave[species][other], std::abs(uniform[other]));
  }
  raise(stiffness.growth[species], uniform[species]);
  raise(stiffness.decay[species], -uniform[species]);
  const double rounding = 1e-12 * stiffness.any_wave[species][species];
  double drift = 0;
  double drift_squared = 0;
  double spreading = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < fields_.grid().layout.dimensions; ++axis) {
    const double smoothing = found.smoothing[axis];
    const double diffusion = found.diffusion[axis];
    raise(stiffness.diffusion[species], diffusion);
    if (smoothing > rounding) raise(stiffness.smoothing[species], smoothing);
    if (diffusion < 0)
      raise(stiffness.roughening[species],
            std::min(-12 * diffusion, diffusion * diffusion / std::max(4 * smoothing, rounding)));
    if (std::abs(odd[axis]) <= rounding) continue;
    drift += std::abs(odd[axis]);
    drift_squared += odd[axis] * odd[axis];
    // A negative diffusion counts too: beside that, the scheme's own is harmless.
    spreading = std::min(spreading, std::abs(diffusion) + smoothing);
  }
  raise(stiffness.drift[species], drift);
  if (drift > 0) add_swing(species, std::sqrt(drift_squared), spreading, stiffness);
}

// A well-stirred cell.
struct StiffnessProbe::Kinetics {
  int species;
  PerSpecies state{};
  PerSpecies rates{};
  Matrix jacobian{};

  [[nodiscard]] double decay(int s) const { return std::max(-jacobian[s][s], 0.0); }

  // Takes a step that is implicit in each species' decay, and short enough that none changes much. Returns its length.
  double advance(double longest, const PerSpecies& scales) {
    double step = longest;
    for (int s = 0; s < species; ++s) {
      double coupling = 0;
      for (int other = 0; other < species; ++other)
        coupling += other == s ? 0 : std::sqrt(std::abs(jacobian[s][other] * jacobian[other][s]));
      // Kinetics often stiffen just before a species runs out, so that is approached by halves.
      const bool runs_out = rates[s] < 0 && state[s] > 1e-4 * scales[s];
      const double change = runs_out ? state[s] / 2 : 0.3 * std::abs(state[s]) + 0.02 * scales[s];
      step = std::min({step, 0.2 / coupling, change / std::max(std::abs(rates[s]) - change * decay(s), 0.0)});
    }
    for (int s = 0; s < species; ++s) state[s] += step * rates[s] / (1 + step * decay(s));
    return step;
  }
};

void StiffnessProbe::look_ahead(double duration, const PerSpecies& scales, Stiffness& stiffness) {
  constexpr int kMostSteps = 32;
  constexpr double kFarEnough = 100;
  const int dimensions = fields_.grid().layout.dimensions;
  const double roughest = 4.0 * dimensions;
  PerSpecies decay{};
  PerSpecies diffusion{};
  for (std::vector<double>& values : starts_) {
    Kinetics cell{fields_.species()};
    const auto tap_value = [&](const Tap& tap) -> double& {
      return values[program_.first_tap() + (&tap - program_.taps().data())];
    };
    for (const Tap& tap : program_.taps()) {
      if (!tap.is_position() && tap.offset == Int3{}) cell.state[tap.plane] = tap_value(tap);
    }
    double left = duration;
    for (int step = 0; step < kMostSteps && left > 0; ++step) {
      for (const Tap& tap : program_.taps()) {
        if (!tap.is_position()) tap_value(tap) = cell.state[tap.plane];
      }
      linearise(values);
      for (int s = 0; s < cell.species; ++s) {
        cell.rates[s] = values[program_.first_output() + s];
        differentiate(s);
        const Response found = response(s);
        cell.jacobian[s] = found.uniform;
        raise(decay[s], -found.uniform[s]);
        for (int axis = 0; axis < dimensions; ++axis) raise(diffusion[s], found.diffusion[axis]);
        // With the diffusion that it has met, the run would take many steps to get this far, and be reviewed on the
        // way.
        if ((duration - left) * roughest * (diffusion[s] - stiffness.diffusion[s]) > kFarEnough) left = 0;
      }
      left -= cell.advance(duration / 4, scales);
    }
  }
  for (int s = 0; s < fields_.species(); ++s) {
    stiffness.any_wave[s][s] +=
        std::max(decay[s] - stiffness.decay[s], 0.0) + roughest * std::max(diffusion[s] - stiffness.diffusion[s], 0.0);
    raise(stiffness.decay[s], decay[s]);
    raise(stiffness.diffusion[s], diffusion[s]);
  }
}

void StiffnessProbe::measure(const Clock& clock, int spread, std::vector<Index> extra, Stiffness& stiffness) {
  std::vector<Index> cells = std::move(extra);
  const std::size_t followed = cells.size() + 2;
  starts_.clear();
  const Int3 size = fields_.grid().layout.cells;
  for (int corner = 0; corner < 1 << fields_.grid().layout.dimensions; ++corner) {
    cells.push_back(
        cell_index(size, {corner % 2 * (size.x - 1), corner / 2 % 2 * (size.y - 1), corner / 4 * (size.z - 1)}));
  }
  // Multiples of the golden ratio cover the grid evenly, and each look goes on to new cells.
  const Index count = fields_.grid().count();
  for (Index i = 0; i < std::min<Index>(spread, count); ++i) {
    const std::uint64_t fraction = static_cast<std::uint64_t>(clock.step * spread + i) * 0x9E3779B97F4A7C15U;
    cells.push_back(count <= spread ? i
                                    : static_cast<Index>(static_cast<double>(fraction >> 12U) * 0x1p-52 *
                                                         static_cast<double>(count)));
  }
  const Bindings bindings = fields_.bindings(clock);
  const std::vector<double> gathered = gather(bindings, cells);
  std::vector<double> values = program_.uniforms(bindings.variables);
  values.resize(program_.values());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double* taps = gathered.data() + i * taps_.size();
    if (fields_.mask() != nullptr && taps[taps_.size() - 1] == 0) continue;
    std::copy_n(taps, program_.taps().size(), values.begin() + program_.first_tap());
    if (i < followed) starts_.push_back(values);
    linearise(values);
    fit_cell(stiffness);
  }
}

}  // namespace dynascope::reaction
