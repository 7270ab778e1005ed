// Known answers at order 1: wave speeds, Turing's instability, conservation, and orders of convergence.
#include "validation/reaction/cases.h"

#include <fmt/format.h>

#include <numbers>

#include "sim/models/reaction/reaction.h"
#include "validation/validation.h"

namespace dynascope::reaction {
namespace {

using std::numbers::pi;

std::vector<Check> fisher_waves(Executor& executor) {
  const Changes line = {{"dimensions", Index{1}},
                        {"boundary", "no-flux"},
                        {"scheme", "rk4"},
                        {"size", Double3{300, 1, 1}},
                        {"resolution", Index{1500}}};
  // Behind the front u is 1, so its integral moves with the front.
  const auto speed = [](Run& run, double from, double to) {
    run.advance_to({.time = from});
    const double start = run.metric("u_mean");
    const double started = run.clock().time();
    run.advance_to({.time = to});
    return 300 * (run.metric("u_mean") - start) / (run.clock().time() - started);
  };
  // Ablowitz and Zeppetella (1979).
  const std::string exact = "(1 + exp((x - 60 - 5/sqrt(6)*t)/sqrt(6)))^-2";
  Run wave(executor, exact_scene(fmt::format("du/dt = lap(u) + u*(1 - u); u(0) = {0}; exact(u) = {0}", exact), line));
  const double exact_speed = speed(wave, 0, 10);
  // From a step, the front lags 2t by 3/2 ln t + 3 sqrt(pi / t) (Bramson, 1983; Ebert and van Saarloos, 2000). The grid
  // adds h^2 / 12 = 0.0033 to its speed.
  const auto place = [](double t) { return 2 * t - 1.5 * std::log(t) - 3 * std::sqrt(pi / t); };
  Run step(executor, exact_scene("du/dt = lap(u) + u*(1 - u); u(0) = x < 10", line));
  return {{"speed of the exact wave", exact_speed, 5 / std::sqrt(6), 0.004},
          {"largest error of the exact wave", wave.metric("max_error"), 0, 0.005},
          {"speed from a step, t = 80 to 120", speed(step, 80, 120), (place(120) - place(80)) / 40, 0.005}};
}

struct TuringModel {
  const char* name;
  const char* equations;  // with U and V for the steady state
  double threshold;
  double wavenumber;
};

// Of a small disturbance that starts as noise: the rate at which each cosine grows, once transients have died.
std::vector<double> growth_rates(Executor& executor, const TuringModel& model, double diffusion, double length) {
  constexpr Index kCells = 512;
  Run run(executor,
          exact_scene(fmt::format("{}; Dv = {}; u(0) = U + 1e-7*(noise() - 0.5); v(0) = V", model.equations, diffusion),
                      {{"dimensions", Index{1}},
                       {"boundary", "no-flux"},
                       {"size", Double3{length, 1, 1}},
                       {"resolution", kCells}}));
  const auto amplitudes = [&](double time) {
    run.advance_to({.time = time});
    const std::vector<double> u = fetch_values(executor, run.simulation().field("u"));
    std::vector<double> sizes(kCells / 8);
    for (std::size_t mode = 1; mode < sizes.size(); ++mode) {
      for (int i = 0; i < kCells; ++i)
        sizes[mode] += (u[i] - u[0]) * std::cos(pi * static_cast<double>(mode) * (i + 0.5) / kCells);
    }
    return sizes;
  };
  const std::vector<double> before = amplitudes(4);
  const double started = run.clock().time();
  std::vector<double> rates = amplitudes(8);
  rates[0] = -1;
  for (std::size_t mode = 1; mode < rates.size(); ++mode)
    rates[mode] = std::log(std::abs(rates[mode] / before[mode])) / (run.clock().time() - started);
  return rates;
}

// The growth rate's peak, between the modes, is found a little below and above the threshold.
std::vector<Check> turing_onset(Executor& executor, const TuringModel& model) {
  constexpr int kMiddleMode = 24;
  // The peak is not on a mode, and is sought over a third of the wavenumber either way.
  const double length = (kMiddleMode + 0.3) * pi / model.wavenumber;
  std::array<double, 2> diffusions = {0.98 * model.threshold, 1.03 * model.threshold};
  std::array<double, 2> peaks{};
  std::array<double, 2> wavenumbers{};
  for (int i = 0; i < 2; ++i) {
    const std::vector<double> rates = growth_rates(executor, model, diffusions[i], length);
    const auto top = std::max_element(rates.begin() + kMiddleMode - 8, rates.begin() + kMiddleMode + 8);
    const double shift = (top[1] - top[-1]) / (2 * (2 * top[0] - top[1] - top[-1]));
    peaks[i] = top[0] + shift * (top[1] - top[-1]) / 4;
    wavenumbers[i] = (static_cast<double>(top - rates.begin()) + shift) * pi / length;
  }
  const double onset = peaks[0] / (peaks[0] - peaks[1]);
  const double wavelength = 2 * pi / model.wavenumber;
  return {{"threshold of Dv", std::lerp(diffusions[0], diffusions[1], onset), model.threshold, 0.002 * model.threshold},
          {"wavelength at onset", 2 * pi / std::lerp(wavenumbers[0], wavenumbers[1], onset), wavelength,
           0.005 * wavelength}};
}

std::vector<Check> orders_in_time(Executor& executor) {
  // The grid's own decay rate for this wave is in the source, so only the time scheme errs.
  const std::string equations =
      R"(w = (1 + sin(3*t))*cos(pi*x); du/dt = lap(u) - u^2 + w^2 + 3*cos(3*t)*cos(pi*x) + (2 - 2*cos(pi*h))/h^2*w
u(0) = w; exact(u) = w)";
  std::vector<Check> checks;
  for (const auto& [scheme, order] : {std::pair("euler", 1.0), std::pair("rk4", 4.0), std::pair("implicit", 1.0)}) {
    const auto error = [&, scheme = scheme](Index steps) {
      return error_after(executor,
                         exact_scene(equations, {{"dimensions", Index{1}},
                                                 {"size", Double3{1, 1, 1}},
                                                 {"resolution", Index{6}},
                                                 {"boundary", "no-flux"},
                                                 {"scheme", scheme},
                                                 {"time_step", 1.0 / static_cast<double>(steps)}}),
                         steps);
    };
    checks.push_back({scheme, std::log2(error(400) / error(800)), order, 0.05});
  }
  return checks;
}

std::vector<Check> orders_in_space(Executor& executor) {
  struct Case {
    const char* name;
    Index dimensions;
    const char* rate;
    const char* solution;
    Changes changes;
  };
  const char* cosines = "exp(-3*pi^2*t)*cos(pi*x)*cos(pi*y)*cos(pi*z)";
  const char* sines = "2 + exp(-2*pi^2*t)*sin(pi*x)*sin(pi*y)";
  const char* travelling = "exp(-8*pi^2*t)*sin(2*pi*(x - 3*t))*cos(2*pi*(y + t))";
  const std::vector<Case> cases = {
      {"periodic, with gradients", 2, "lap(u) - 3*dx(u) + dy(u)", travelling, {}},
      {"no flux, 3D", 3, "lap(u)", cosines, {{"boundary", "no-flux"}}},
      {"isotropic stencil, 3D", 3, "lap(u)", cosines, {{"boundary", "no-flux"}, {"stencil", "isotropic"}}},
      {"fixed faces", 2, "lap(u)", sines, {{"boundary", "fixed"}, {"boundary_value", 2.0}}},
      {"fixed nodes", 2, "lap(u)", sines, {{"boundary", "fixed"}, {"boundary_value", 2.0}, {"points", "nodes"}}},
      {"a fixed and a no-flux face",
       1,
       "lap(u)",
       "1 + exp(-9/4*pi^2*t)*sin(3*pi*x/2)",
       {{"u.x_low", "fixed"}, {"u.x_low_value", 1.0}}},
      {"bi-Laplacian", 2, "-bilap(u)/100", "exp(-pi^4*t/4)*cos(2*pi*x)*cos(pi*y)", {{"boundary", "no-flux"}}},
      {"isotropic bi-Laplacian",
       2,
       "-bilap(u)/100",
       "exp(-pi^4*t/4)*cos(2*pi*x)*cos(pi*y)",
       {{"boundary", "no-flux"}, {"stencil", "isotropic"}}},
      {"variable diffusion",
       1,
       "div_grad(2 + cos(2*pi*x), u) + 4*pi^2*exp(-8*pi^2*t)*sin(4*pi*x)",
       "exp(-8*pi^2*t)*sin(2*pi*x)",
       {}}};
  std::vector<Check> checks;
  for (const Case& one : cases) {
    const auto error = [&](Index cells) {
      Changes changes = one.changes;
      changes.insert(changes.end(), {{"dimensions", one.dimensions},
                                     {"size", Double3{1, 1, 1}},
                                     {"resolution", cells},
                                     {"scheme", "rk4"},
                                     {"time_step", 2.5e-6}});
      if (one.dimensions == 3) changes.back().second = 5e-5;
      return error_after(
          executor,
          exact_scene(fmt::format("du/dt = {0}; u(0) = {1}; exact(u) = {1}", one.rate, one.solution), changes),
          one.dimensions == 3 ? 100 : 2000);
    };
    checks.push_back({one.name, std::log2(error(16) / error(32)), 2, 0.1});
  }
  return checks;
}

// Its amount is conserved, and its free energy falls, by any scheme.
std::vector<Check> cahn_hilliard(Executor& executor) {
  constexpr int kCells = 48;
  std::vector<Check> checks;
  for (const char* scheme : {"euler", "implicit"}) {
    Run run(executor, preset_with("reaction/cahn-hilliard", {{"resolution", Index{kCells}},
                                                             {"size", Double3{kCells, kCells, kCells}},
                                                             {"precision", "fp64"},
                                                             {"boundary", "no-flux"},
                                                             {"mean", 0.2},
                                                             {"scheme", scheme}}));
    const auto free_energy = [&] {
      const std::vector<double> c = fetch_values(executor, run.simulation().field("c"));
      double sum = 0;
      for (int i = 0; i < kCells * kCells; ++i) {
        const double along_x = i % kCells > 0 ? c[i] - c[i - 1] : 0;
        const double along_y = i >= kCells ? c[i] - c[i - kCells] : 0;
        sum += std::pow(c[i] * c[i] - 1, 2) / 4 + (along_x * along_x + along_y * along_y) / 2;
      }
      return sum;
    };
    const double mean = run.metric("c_mean");
    double rises = 0;
    for (double before = free_energy(); run.clock().time() < 200 && !run.fault();) {
      run.advance_to({.time = run.clock().time() + 5});
      rises += free_energy() <= before ? 0 : 1;
      before = free_energy();
    }
    checks.insert(checks.end(), {{fmt::format("{}: mean", scheme), run.metric("c_mean"), mean, 1e-12},
                                 {fmt::format("{}: rises of the free energy", scheme), rises, 0, 0},
                                 {fmt::format("{}: the richer phase", scheme), run.metric("c_max"), 1, 0.08}});
  }
  return checks;
}

}  // namespace

Scene exact_scene(const std::string& equations, Changes changes) {
  changes.insert(changes.begin(), {{"equations", equations}, {"precision", "fp64"}});
  return scene_with("reaction", changes);
}

double error_after(Executor& executor, const Scene& scene, Index steps) {
  Run run(executor, scene);
  run.advance(steps);
  return run.check_health() ? run.metric("max_error") : kUndefined;
}

std::vector<Validation> validations() {
  // The thresholds and wavenumbers are those of linear stability theory.
  static constexpr TuringModel kBrusselator{
      "brusselator", "du/dt = lap(u) + 2 - 4*u + u^2*v; dv/dt = Dv*lap(v) + 3*u - u^2*v; U = 2; V = 1.5", 7.464102,
      0.855600};
  static constexpr TuringModel kSchnakenberg{
      "schnakenberg", "du/dt = lap(u) + 0.01 - u + u^2*v; dv/dt = Dv*lap(v) + 2 - u^2*v; U = 2.01; V = 2/U^2",
      23.953074, 0.640852};
  std::vector<Validation> all = {{"fisher", false, fisher_waves},
                                 {"order-in-time", false, orders_in_time},
                                 {"order-in-space", false, orders_in_space},
                                 {"cahn-hilliard", false, cahn_hilliard}};
  for (const TuringModel& model : {kBrusselator, kSchnakenberg}) {
    all.push_back({fmt::format("turing-{}", model.name), false,
                   [model](Executor& executor) { return turing_onset(executor, model); }});
  }
  for (Validation& validation : fractional_validations()) all.push_back(std::move(validation));
  return all;
}

}  // namespace dynascope::reaction
