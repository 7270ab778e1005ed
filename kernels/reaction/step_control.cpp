#include "kernels/reaction/step_control.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace dynascope::reaction {
namespace {

// Each divides the next, and 8 is a whole number of passes.
constexpr std::array<Index, 4> kIntervals = {1, 8, 40, 200};
constexpr double kSafety = 0.8;
constexpr double kRungeKuttaLimit = 2.785;
constexpr double kShortest = 1e-200;
constexpr double kLongest = 1e30;

// Of a matrix with no negative entry: the 64th root of the norm of its 64th power.
double spectral_radius(Matrix matrix, int size) {
  double logarithm = 0;
  for (int power = 1; power <= 64; power *= 2) {
    double norm = 0;
    for (int row = 0; row < size; ++row)
      norm = std::max(norm, std::accumulate(matrix[row].begin(), matrix[row].begin() + size, 0.0));
    if (norm == 0 || !std::isfinite(norm)) return norm;
    logarithm += std::log(norm) / power;
    Matrix square{};
    for (int i = 0; i < size * size * size; ++i) {
      const int row = i / size / size;
      const int column = i / size % size;
      square[row][column] += matrix[row][i % size] / norm * (matrix[i % size][column] / norm);
    }
    matrix = square;
  }
  return std::exp(logarithm);
}

// The longest step at which no eigenvalue of (factor / bound) * rates passes 1.
double longest_step(const Matrix& rates, const std::vector<double>& orders, const PerSpecies& bounds) {
  const int size = static_cast<int>(orders.size());
  const auto radius = [&](double step) {
    Matrix scaled = rates;
    for (int row = 0; row < size; ++row) {
      for (double& rate : scaled[row]) rate *= l1_factor(orders[row], step) / bounds[row];
    }
    return spectral_radius(scaled, size);
  };
  if (std::ranges::count(orders, orders[0]) == size)
    return std::clamp(std::pow(radius(1), -1 / orders[0]), kShortest, kLongest);
  double low = kShortest;
  double high = kLongest;
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (radius(middle) <= 1 ? low : high) = middle;
  }
  return low;
}

Matrix diagonal(const PerSpecies& entries) {
  Matrix matrix{};
  for (int i = 0; i < kMostSpecies; ++i) matrix[i][i] = entries[i];
  return matrix;
}

// Rounded down to two digits, as they would be typed.
double round_step(double step) {
  const double exponent = std::floor(std::log10(step)) - 1;
  const double scale = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::floor(step * scale + 1e-6) / scale : std::floor(step / scale + 1e-6) * scale;
}

}  // namespace

StepControl::Steps StepControl::steps() const {
  const std::vector<double>& orders = fields_.orders();
  const Layout& layout = fields_.grid().layout;
  const Stiffness& s = stiffness_;
  const auto within = [&](const Matrix& rates, double bound) {
    PerSpecies bounds;
    bounds.fill(bound);
    return longest_step(rates, orders, bounds);
  };
  PerSpecies limits{};
  Matrix any = s.any_wave;
  Matrix reactions = s.uniform_wave;
  PerSpecies solve_cost{};
  PerSpecies slowest_decay{};
  for (int i = 0; i < fields_.species(); ++i) {
    limits[i] = wishes_.scheme == Scheme::RungeKutta ? kRungeKuttaLimit : l1_stability_limit(orders[i]);
    if (wishes_.scheme == Scheme::Implicit) {
      // What is left to the explicit part.
      if (orders[i] < 1) reactions[i][i] = s.growth[i];
      any[i][i] = std::max(reactions[i][i], orders[i] < 1 ? 0 : s.decay[i]) + s.roughening[i];
      const auto response = [&](double wave) { return wave * (s.diffusion[i] + wave * s.smoothing[i]); };
      const double longest_wave =
          std::pow(std::numbers::pi / std::max({layout.cells.x, layout.cells.y, layout.cells.z}), 2);
      // The solve stays affordable, and the slowest decay is followed closely.
      solve_cost[i] = response(4.0 * layout.dimensions) / (orders[i] < 1 ? 1e6 : 1e4);
      slowest_decay[i] = 25 * (response(longest_wave) + (orders[i] < 1 ? s.decay[i] : 0));
    }
    reactions[i][i] += s.roughening[i] + s.drift[i];
  }
  double stable = longest_step(any, orders, limits);
  if (wishes_.scheme != Scheme::RungeKutta) {
    stable = std::min(stable, within(diagonal(wishes_.scheme == Scheme::Euler ? s.explicit_swing : s.swing), 1));
  }
  // At a small order, following a decay would take steps without end. There the error falls with their number instead.
  const double fine_enough = std::ranges::min(orders) < 1 ? wishes_.longest * wishes_.accuracy / 250 : 0;
  const double chosen =
      std::min({kSafety * stable, within(reactions, wishes_.accuracy), within(diagonal(solve_cost), 1),
                std::max(within(diagonal(slowest_decay), wishes_.accuracy), fine_enough),
                wishes_.is_forced ? wishes_.longest * wishes_.accuracy / 25 : kLongest});
  return {stable, std::min(round_step(chosen), wishes_.longest)};
}

const std::vector<Extremes<double>>& StepControl::extremes(const Clock& clock) {
  if (std::exchange(extremes_step_, clock.step) == clock.step) return extremes_;
  extremes_.clear();
  for (int i = 0; i < fields_.species(); ++i) extremes_.push_back(fields_.extremes(fields_.plane(i)));
  return extremes_;
}

bool StepControl::has_blown_up() const {
  return std::ranges::any_of(extremes_, [](const auto& found) { return found.first_unsound != kNowhere; });
}

std::optional<BlowUp> StepControl::blow_up(const Clock& clock) {
  const auto first = std::ranges::min_element(extremes(clock), {}, &Extremes<double>::first_unsound);
  if (first->first_unsound == kNowhere) return std::nullopt;
  return BlowUp{static_cast<int>(first - extremes_.begin()),
                cell_at(fields_.grid().layout.cells, first->first_unsound)};
}

double StepControl::measure(StiffnessProbe& probe, const Clock& clock, int samples) {
  std::vector<Index> cells;
  PerSpecies scales{};
  for (int s = 0; s < fields_.species(); ++s) {
    const Extremes<double>& found = extremes(clock)[s];
    if (found.at_low == kNowhere) continue;
    cells.insert(cells.end(), {found.at_low, found.at_high});
    scales[s] = std::max(-found.low, found.high);
  }
  const double peak = std::ranges::max(scales);
  std::ranges::replace(scales, 0.0, peak > 0 ? peak : 1.0);
  probe.measure(clock, samples, cells, stiffness_);
  if (first_step_ == 0) first_step_ = steps().chosen;
  probe.look_ahead(l1_factor(std::ranges::min(fields_.orders()), kIntervals.back() * steps().chosen), scales,
                   stiffness_);
  return peak;
}

void StepControl::begin(StiffnessProbe& probe, const StepWishes& wishes, Clock& clock) {
  wishes_ = wishes;
  stiffness_ = {};
  first_step_ = 0;
  strokes_fade_at_ = 0;
  // Formulas may use the step.
  if (clock.time_step == 0 || wishes.given > 0) clock.set_time_step(wishes.given > 0 ? wishes.given : wishes.longest);
  peak_ = measure(probe, clock, 1024);
  const Steps found = steps();
  stable_step_ = found.stable;
  safe_step_ = chosen_step_ = found.chosen;
  interval_ = 1;
  if (wishes.given == 0) clock.set_time_step(chosen_step_);
}

void StepControl::review(StiffnessProbe& probe, Clock& clock) {
  if (blow_up(clock)) return;
  const Stiffness before = stiffness_;
  if (strokes_fade_at_ > 0 && clock.step >= strokes_fade_at_) {
    stiffness_ = before_strokes_;
    strokes_fade_at_ = 0;
  }
  const double peak = measure(probe, clock, kReviewSpread);
  const Steps found = steps();
  bool is_calm = peak <= 1.5 * peak_ && found.chosen >= 0.8 * chosen_step_;
  for (int i = 0; i < fields_.species(); ++i)
    is_calm = is_calm && stiffness_.diffusion[i] <= 1.25 * before.diffusion[i];
  peak_ = peak;
  chosen_step_ = found.chosen;
  if (wishes_.given == 0) clock.set_time_step(chosen_step_);
  const bool is_reckless = clock.time_step > 1.25 * found.stable;
  if (is_calm && !is_reckless && interval_ > kIntervals[1]) {
    stable_step_ = found.stable;
    safe_step_ = found.chosen;
  }
  const auto longer = std::ranges::upper_bound(kIntervals, interval_);
  if (!is_calm || is_reckless) {
    interval_ = is_calm ? kIntervals[1] : 1;
  } else if (longer != kIntervals.end() && clock.step % *longer == 0) {
    interval_ = *longer;
  }
}

void StepControl::review_stroke(StiffnessProbe& probe, Clock& clock) {
  constexpr Index kFadingSteps = 1000;
  if (std::exchange(strokes_fade_at_, clock.step + kFadingSteps) == 0) before_strokes_ = stiffness_;
  extremes_step_ = -1;
  review(probe, clock);
  interval_ = 1;
}

void StepControl::list_state(StateVisitor& visitor) {
  for (const auto& [name, stiffness] :
       {std::pair("stiffness", &stiffness_), std::pair("stiffness_before_strokes", &before_strokes_)}) {
    auto flat = std::bit_cast<std::array<double, sizeof(Stiffness) / sizeof(double)>>(*stiffness);
    visitor.host_array(name, flat.data(), std::ssize(flat));
    *stiffness = std::bit_cast<Stiffness>(flat);
  }
  visitor.value("strokes_fade_at", strokes_fade_at_);
  visitor.value("review_interval", interval_);
  visitor.value("peak", peak_);
  visitor.value("chosen_step", chosen_step_);
  visitor.value("stable_step", stable_step_);
  visitor.value("safe_step", safe_step_);
  if (visitor.overwrites()) extremes_step_ = -1;
}

}  // namespace dynascope::reaction
