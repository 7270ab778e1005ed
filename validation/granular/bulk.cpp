// Beds of many grains, against correlations and experiments.
#include <fmt/format.h>

#include <numbers>

#include "sim/engine/run.h"
#include "sim/models/granular/granular.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;

Changes joined(Changes first, const Changes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Grains and walls alike.
Changes surfaces(double friction, double restitution) {
  return {{"grain.friction", friction},
          {"wall.friction", friction},
          {"grain.restitution", restitution},
          {"wall.restitution", restitution}};
}

void run_for(Run& run, double seconds) { run.advance_to({.time = run.clock().time() + seconds}); }

void pour_all(Run& run) {
  while (run.metric("inserted") < run.settings().integer("count") && run.clock().time() < 20 && !run.fault())
    run_for(run, 0.05);
}

double slope_of(const std::vector<std::pair<double, double>>& points) {
  Double3 sums;
  double products = 0;
  for (const auto& [x, y] : points) {
    sums = sums + Double3{x, y, x * x};
    products += x * y;
  }
  const auto n = static_cast<double>(points.size());
  return (n * products - sums.x * sums.y) / (n * sums.z - sums.x * sums.x);
}

// In kg/s, fitted over some time.
double discharge_over(Run& run, double seconds) {
  std::vector<std::pair<double, double>> readings;
  for (int i = 0; i <= 10; ++i) {
    if (i > 0) run_for(run, seconds / 10);
    readings.emplace_back(run.clock().time(), run.metric("discharged"));
  }
  return slope_of(readings);
}

// The floor of a tube sinks away from its load as the grains settle, so the walls' friction takes the rest (Janssen).
std::vector<Check> silo(Executor& executor) {
  std::vector<Check> checks;
  std::vector<double> on_floor;
  for (const Index count : {300, 600}) {
    Run run(executor, scene_with("granular", joined(surfaces(0.5, 0.3), {{"container", "cylinder"},
                                                                         {"width", 0.05},
                                                                         {"height", 0.7},
                                                                         {"grain.diameter", 0.01},
                                                                         {"count", count},
                                                                         {"grain.young", 2e6},
                                                                         {"wall.rolling", 0.2},
                                                                         {"grain.rolling", 0.05}})));
    pour_all(run);
    run_for(run, 1.2);
    const double weight = 9.81 * run.metric("mass");
    checks.push_back({fmt::format("{} grains, wall forces over weight", count),
                      -(run.metric("wall_force_z") + run.metric("floor_force_z")) / weight, 1, 0.005});
    on_floor.push_back(-run.metric("floor_force_z"));
  }
  // A liquid would give 2.
  checks.push_back({"load on the floor, for twice the height", on_floor[1] / on_floor[0], 1, 0.25});
  return checks;
}

std::vector<Check> beverloo(Executor& executor) {
  constexpr double kDiameter = 0.005;
  std::vector<std::pair<double, double>> rates;
  double lost = 0;
  for (const double across : {8, 11, 15, 20}) {
    const double width = (2.5 * across + 5) * kDiameter;
    Run run(executor,
            scene_with("granular",
                       joined(surfaces(0.3, 0.5), {{"container", "hopper"},
                                                   {"wall_angle", 90.0},
                                                   {"width", width},
                                                   {"height", 2.6 * width},
                                                   {"outlet", across * kDiameter},
                                                   {"grain.diameter", kDiameter},
                                                   {"grain.young", 2e7},
                                                   {"gate.delay", 0.5},
                                                   {"count", static_cast<Index>(1.1 * std::pow(width / kDiameter, 3))},
                                                   {"feed", "once"}})));
    run_for(run, 0.8);
    rates.emplace_back(std::log(across - 1.5), std::log(discharge_over(run, 1.0)));
    lost += run.metric("lost");
  }
  return {{"exponent, for outlets of 8 to 20 grains", slope_of(rates), 2.5, 0.15}, {"lost", lost, 0, 0}};
}

// Another code's simulation (Anand and others, 2008), set up as in Lethe's example.
std::vector<Check> anand(Executor& executor) {
  Run run(executor,
          scene_with("granular", {{"container", "slot"},       {"wall_angle", 90.0},        {"periodic", "y"},
                                  {"width", 0.12544},          {"depth", 0.0056},           {"height", 0.2},
                                  {"outlet", 0.025088},        {"count", Index{6790}},      {"feed", "once"},
                                  {"grain.diameter", 0.00224}, {"grain.spread", 1.0},       {"grain.young", 1e6},
                                  {"wall.young", 1e6},         {"grain.restitution", 0.94}, {"wall.restitution", 0.9},
                                  {"grain.friction", 0.2},     {"wall.friction", 0.2},      {"grain.rolling", 0.09},
                                  {"wall.rolling", 0.09},      {"gate.delay", 1.0}}));
  run_for(run, 1.25);
  return {{"discharge rate (g/s)", 1000 * discharge_over(run, 0.5), 82.1, 0.15 * 82.1},
          {"lost", run.metric("lost"), 0, 0}};
}

// An experiment (Alizadeh and others, 2013), set up as in Lethe's example. The profile is taken square to the free
// surface, through the axis.
std::vector<Check> drum(Executor& executor) {
  const std::vector<std::pair<double, double>> measured = {
      {-0.0282, 0.2789},  {-0.0303, 0.3480},  {-0.0326, 0.3166},  {-0.0350, 0.3311},  {-0.0372, 0.2967},
      {-0.0390, 0.2234},  {-0.0413, 0.2545},  {-0.0435, 0.2089},  {-0.0450, 0.1952},  {-0.0480, 0.1431},
      {-0.0495, 0.1547},  {-0.0517, 0.1232},  {-0.0539, 0.0909},  {-0.0557, 0.0412},  {-0.0587, 0.0135},
      {-0.0601, -0.0139}, {-0.0622, -0.0159}, {-0.0651, -0.0395}, {-0.0671, -0.0549}, {-0.0695, -0.0710},
      {-0.0710, -0.0826}, {-0.0741, -0.0917}, {-0.0755, -0.0967}, {-0.0775, -0.1050}, {-0.0797, -0.1083},
      {-0.0819, -0.1182}, {-0.0843, -0.1199}, {-0.0857, -0.1302}, {-0.0888, -0.1220}, {-0.0908, -0.1282},
      {-0.0954, -0.1311}, {-0.0986, -0.1356}, {-0.1012, -0.1360}, {-0.1040, -0.1368}, {-0.1068, -0.1373},
      {-0.1130, -0.1414}};
  Run run(executor, scene_with("granular", {{"container", "drum"},
                                            {"width", 0.24},
                                            {"depth", 0.36},
                                            {"count", Index{226'080}},
                                            {"feed", "once"},
                                            {"rpm", 11.6},
                                            {"grain.diameter", 0.003},
                                            {"grain.spread", 1.0},
                                            {"grain.young", 1e8},
                                            {"wall.young", 1e8},
                                            {"grain.poisson", 0.24},
                                            {"wall.poisson", 0.24},
                                            {"grain.restitution", 0.97},
                                            {"wall.restitution", 0.85},
                                            {"grain.friction", 0.3},
                                            {"wall.friction", 0.35}}));
  // The bed surges for a while after its first avalanche, so the mean is taken late and long.
  run_for(run, 3);
  std::vector<Statistics> speeds(measured.size());
  for (int sample = 0; sample < 60; ++sample) {
    run_for(run, 0.05);
    const double angle = run.metric("repose_angle") * pi / 180;
    const Features grains = run.simulation().features("grains");
    const auto column = [&](const char* name) {
      return std::ranges::find(grains.point_columns, name, &Column::name)->values.data();
    };
    const auto [along_x, along_z] = std::pair(column("velocity_x"), column("velocity_z"));
    // Turning about +y lifts the side at -x.
    const Double3 downhill{std::cos(angle), 0, -std::sin(angle)};
    const Double3 normal{std::sin(angle), 0, std::cos(angle)};
    for (std::size_t i = 0; i < grains.points.size(); ++i) {
      for (std::size_t k = 0; k < measured.size() && std::abs(dot(grains.points[i], downhill)) < 0.006; ++k) {
        if (std::abs(dot(grains.points[i], normal) - measured[k].first) < 0.002)
          speeds[k].merge({dot({along_x[i], 0, along_z[i]}, downhill), 0, 1});
      }
    }
  }
  double squares = 0;
  for (std::size_t k = 0; k < measured.size(); ++k) squares += std::pow(speeds[k].mean() - measured[k].second, 2);
  return {{"root mean square gap in speed (m/s)", std::sqrt(squares / static_cast<double>(measured.size())), 0, 0.05},
          {"lost", run.metric("lost"), 0, 0}};
}

// An experiment with plastic dice (Baker and Kudrolli, 2010). They settled in a fluid, which a drag stands
// for here, and were then shaken. The fraction is of the jar up to the bed's height, with the gaps at its wall.
std::vector<Check> dice(Executor& executor, const std::string& shape, double loose, double dense) {
  constexpr double kWidth = 0.3;
  constexpr double kDensity = 1160;
  Run run(executor, scene_with("granular", joined(surfaces(0.375, 0.5), {{"container", "cylinder"},
                                                                         {"width", kWidth},
                                                                         {"height", 3.0},
                                                                         {"grain.shape", shape},
                                                                         {"grain.diameter", 0.02},
                                                                         {"grain.spread", 1.0},
                                                                         {"grain.density", kDensity},
                                                                         {"grain.young", 5e6},
                                                                         {"count", Index{1600}},
                                                                         {"feed", "once"},
                                                                         {"shake.frequency", 50.0},
                                                                         {"drag", 5.0}})));
  const auto fraction = [&] {
    const double mass = run.metric("mass");
    const double height = 2 * run.metric("potential_energy") / (9.81 * mass);
    return mass / kDensity / (pi / 4 * kWidth * kWidth * height);
  };
  do {
    run_for(run, 0.25);
  } while (run.metric("kinetic_energy") > 1e-5 && run.clock().time() < 15 && !run.fault());
  const Check settled{"loose", fraction(), loose, 0.03};
  run.edit("drag", 0.0);
  run.edit("shake.amplitude", Double3{0, 0, 0.0007});
  run_for(run, 8);
  run.edit("shake.amplitude", Double3{});
  run_for(run, 0.3);
  return {settled, {"shaken", fraction(), dense, 0.03}};
}

}  // namespace

std::vector<Validation> bulk_validations() {
  std::vector<Validation> all = {
      {"silo", false, silo}, {"beverloo", true, beverloo}, {"anand", true, anand}, {"drum", true, drum}};
  const auto add_dice = [&](const std::string& shape, double loose, double dense) {
    all.push_back({"dice-" + shape, true, [=](Executor& executor) { return dice(executor, shape, loose, dense); }});
  };
  add_dice("tetrahedron", 0.51, 0.64);
  add_dice("cube", 0.54, 0.67);
  add_dice("octahedron", 0.52, 0.64);
  add_dice("dodecahedron", 0.51, 0.63);
  add_dice("icosahedron", 0.50, 0.59);
  return all;
}

}  // namespace dynascope::granular
