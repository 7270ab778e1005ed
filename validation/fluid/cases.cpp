#include "validation/fluid/cases.h"

#include <algorithm>
#include <array>

#include "sim/models/fluid/domain.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::fluid {
namespace {

// Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), tables I and II, without the points on the walls. A row is a
// position on the centre line, and the velocity there at Re 100, 400 and 1000.
using GhiaTable = std::array<std::array<double, 4>, 15>;
constexpr GhiaTable kGhiaU = {{{0.0547, -0.03717, -0.08186, -0.18109},
                               {0.0625, -0.04192, -0.09266, -0.20196},
                               {0.0703, -0.04775, -0.10338, -0.22220},
                               {0.1016, -0.06434, -0.14612, -0.29730},
                               {0.1719, -0.10150, -0.24299, -0.38289},
                               {0.2813, -0.15662, -0.32726, -0.27805},
                               {0.4531, -0.21090, -0.17119, -0.10648},
                               {0.5000, -0.20581, -0.11477, -0.06080},
                               {0.6172, -0.13641, 0.02135, 0.05702},
                               {0.7344, 0.00332, 0.16256, 0.18719},
                               {0.8516, 0.23151, 0.29093, 0.33304},
                               {0.9531, 0.68717, 0.55892, 0.46604},
                               {0.9609, 0.73722, 0.61756, 0.51117},
                               {0.9688, 0.78871, 0.68439, 0.57492},
                               {0.9766, 0.84123, 0.75837, 0.65928}}};
// The printed value at x = 0.9063 and Re 400, -0.23827, lies far off the curve through its neighbours; it is left out.
constexpr GhiaTable kGhiaV = {{{0.0625, 0.09233, 0.18360, 0.27485},
                               {0.0703, 0.10091, 0.19713, 0.29012},
                               {0.0781, 0.10890, 0.20920, 0.30353},
                               {0.0938, 0.12317, 0.22965, 0.32627},
                               {0.1563, 0.16077, 0.28124, 0.37095},
                               {0.2266, 0.17507, 0.30203, 0.33075},
                               {0.2344, 0.17527, 0.30174, 0.32235},
                               {0.5000, 0.05454, 0.05186, 0.02526},
                               {0.8047, -0.24533, -0.38598, -0.31966},
                               {0.8594, -0.22445, -0.44993, -0.42665},
                               {0.9063, -0.16914, kUndefined, -0.51550},
                               {0.9453, -0.10313, -0.22847, -0.39188},
                               {0.9531, -0.08864, -0.19254, -0.33714},
                               {0.9609, -0.07391, -0.15663, -0.27669},
                               {0.9688, -0.05906, -0.12146, -0.21388}}};

std::vector<Check> cavity(Executor& executor, int column, double reynolds) {
  Run run(executor, preset_with("fluid/cavity", {{"reynolds", reynolds}}));
  settle(run, "kinetic_energy", 5, 2e-4, run.scene().end);
  const FieldView view = run.simulation().field("velocity");
  const Int3 cells = view.grid.points;
  std::vector<Float3> velocity(cell_count(cells));
  executor.download(velocity.data(), view.samples.values, velocity.size() * sizeof(Float3));

  // `component` is 0 for u along the vertical centre line, and 1 for v along the horizontal one.
  const auto largest_error = [&](const GhiaTable& table, int component) {
    double worst = run.fault() ? kUndefined : 0;
    for (const auto& row : table) {
      const double at = row[0] * cells.x - 0.5;
      double value = 0;
      for (int corner = 0; corner < 4; ++corner) {
        Int3 p;
        p[component] = cells.x / 2 - corner % 2;
        p[1 - component] = static_cast<int>(at) + corner / 2;
        value += velocity[cell_index(cells, p)][component] * (1 - std::abs(at - p[1 - component])) / 2;
      }
      if (!std::isnan(row[column])) worst = strict_max(worst, std::abs(value - row[column]));
    }
    return worst;
  };
  return {{"largest error in u", largest_error(kGhiaU, 0), 0, 0.012},
          {"largest error in v", largest_error(kGhiaV, 1), 0, 0.025}};
}

// The mean speed in a square duct of side 1 with viscosity 1, per unit of body force.
std::vector<Check> duct(Executor& executor, const std::string& collision) {
  constexpr double kExact = 0.03514425;
  std::vector<double> speeds;
  for (const Index cells : {8, 16, 32}) {
    Run run(executor, preset_with("fluid/cavity", {{"dimensions", Index{3}},
                                                   {"resolution", cells},
                                                   {"size", Double3{0.125, 1, 1}},
                                                   {"boundary.x", "periodic"},
                                                   {"boundary.y", "wall"},
                                                   {"boundary.z", "wall"},
                                                   {"reynolds", 0.0},
                                                   {"viscosity", 1.0},
                                                   {"acceleration", 1.0},
                                                   {"speed", 0.1},
                                                   {"collision", collision}}));
    // The slowest mode decays as exp(-2 pi^2 t).
    run.advance_to({.time = 1.0});
    speeds.push_back(run.metric("mean_velocity"));
  }
  const auto order = [&](int coarse) { return std::log2((speeds[coarse] - kExact) / (speeds[coarse + 1] - kExact)); };
  return {{"mean speed at 32 cells", speeds[2], kExact, 0.005 * kExact},
          {"order from 8 to 16 cells", order(0), 2, 0.2},
          {"order from 16 to 32 cells", order(1), 2, 0.2}};
}

// A lid stirs a closed box with a sphere in it.
std::vector<Check> closed_box(Executor& executor, const std::string& storage) {
  Run run(executor, preset_with("fluid/cavity", {{"dimensions", Index{3}},
                                                 {"resolution", Index{32}},
                                                 {"reynolds", 50.0},
                                                 {"body.shape", "sphere"},
                                                 {"body.length", 0.4},
                                                 {"body.position", Double3{0.45, 0.6, 0.5}},
                                                 {"storage", storage}}));
  run.advance(3000);
  return {{"relative change in mass", run.metric("excess_mass"), 0, 1e-5}};
}

// The checks that miss, with their measured errors, rounded up. docs/fluid.md and docs/aerodynamics.md have the values.
std::vector<Check> with_known_errors(const std::string& name, std::vector<Check> checks) {
  struct Miss {
    const char* name;
    const char* check;
    double error;
  };
  constexpr std::array<Miss, 9> kMisses = {{{"cylinder-2d2-moments16", "peak drag", 0.021},
                                            {"onset-walls-moments16", "critical Rayleigh number", 82},
                                            {"onset-slip-moments16", "critical Rayleigh number", 16},
                                            {"zick-homsy-coarse-moments32", "relaxation time 1.4", 0.25},
                                            {"zick-homsy-coarse-moments16", "relaxation time 1.4", 0.25},
                                            {"turbulent-pipe", "friction", 0.002},
                                            {"propeller", "thrust", 1.5},
                                            {"ahmed-25", "quarter", 1.1},
                                            {"ahmed-35", "end", 0.55}}};
  for (Check& check : checks) {
    for (const Miss& miss : kMisses) {
      if (name == miss.name && check.name.find(miss.check) != std::string::npos) check.known_error = miss.error;
    }
  }
  return checks;
}

}  // namespace

void settle(Run& run, const std::string& metric, double interval, double change, const Moment& end) {
  double before = kUndefined;
  for (int i = 1; i <= 200 && !run.fault() && !run.reached(end); ++i) {
    run.advance_to({.time = i * interval});
    const double now = run.metric(metric);
    if (std::abs(now - std::exchange(before, now)) < change * std::abs(now)) return;
  }
}

std::vector<Validation> validations() {
  std::vector<Validation> all = {
      {"cavity-re100", false, [](Executor& executor) { return cavity(executor, 1, 100); }},
      {"cavity-re400", false, [](Executor& executor) { return cavity(executor, 2, 400); }},
      {"cavity-re1000", false, [](Executor& executor) { return cavity(executor, 3, 1000); }},
      {"duct-trt", false, [](Executor& executor) { return duct(executor, "trt"); }},
      {"duct-bgk", false, [](Executor& executor) { return duct(executor, "bgk"); }},
      {"duct-regularised", false, [](Executor& executor) { return duct(executor, "regularised"); }},
  };
  for (const std::vector<Validation>& more : {internal_flows(), turbulent_flows(), heat_transfer(), refined_cases()}) {
    for (const Validation& one : more)
      all.push_back({one.name, one.is_long,
                     [one](Executor& executor) { return with_known_errors(one.name, one.run(executor)); }});
  }
  std::vector<StorageCase> cases = published_cases();
  cases.push_back({"closed-box", StorageCase::Quick::All, closed_box});
  for (const StorageCase& one : cases) {
    for (const std::string storage : kStorageNames) {
      const std::string name = one.name + "-" + storage;
      const bool is_quick =
          one.quick == StorageCase::Quick::All || (one.quick == StorageCase::Quick::Fp32 && storage == "fp32");
      all.push_back({name, !is_quick, [one, storage, name](Executor& executor) {
                       return with_known_errors(name, one.run(executor, storage));
                     }});
    }
  }
  return all;
}

}  // namespace dynascope::fluid
