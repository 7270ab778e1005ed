// Oxygen against Krogh's cylinder, the balances of oxygen and drug, and what vessels and drugs do to a tumour.
#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "sim/engine/run.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/coupled_solver.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

constexpr StopCriteria kThorough{1e-6F, 300};

double sum_of(const std::vector<float>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// A vessel along z, in a cylinder that consumes at a constant rate. The tissue beyond consumes nothing, so nothing
// crosses the cylinder's surface.
struct Krogh {
  float radius;
  float spacing;
  float offset;  // of the axis from a cell's corner, in cells
  static constexpr double kOuter = 80;
  static constexpr float kUptake = 4;

  // Of a cell, by sampling.
  [[nodiscard]] float share_consuming(Float3 from_axis) const {
    constexpr int kSamples = 16;
    int inside = 0;
    for (int k = 0; k < kSamples * kSamples; ++k) {
      const auto shift = [&](int i) { return ((i + 0.5) / kSamples - 0.5) * spacing; };
      const double r = std::hypot(from_axis.x + shift(k % kSamples), from_axis.y + shift(k / kSamples));
      inside += r > radius && r < kOuter ? 1 : 0;
    }
    return static_cast<float>(inside) / (kSamples * kSamples);
  }

  [[nodiscard]] double drop_at(double r, const SoluteParameters& params) const {
    const double through_wall = kUptake * (kOuter * kOuter - radius * radius) / (2 * radius * params.permeability);
    return through_wall +
           kUptake / (4 * params.diffusivity) * (2 * kOuter * kOuter * std::log(r / radius) - r * r + radius * radius);
  }

  std::vector<Check> operator()(Executor& executor) const {
    const int half = static_cast<int>(kOuter / spacing) + 3;
    const Grid grid{{2 * half, 2 * half, 4}, spacing};
    const Float3 axis = Float3{1, 1, 0} * ((static_cast<float>(half) + offset) * spacing);
    NetworkBuilder plan;
    plan.set_boundary_pressure(plan.add_node(axis), 40);
    plan.set_boundary_pressure(plan.add_node(axis + Float3{0, 0, grid.size().z}), 20);
    plan.add_tube(0, 1, radius, 0);
    Network network(executor, plan);
    Blood(network).update({});
    Tissue tissue(executor, grid);
    std::vector<float> consuming(tissue.size());
    for (Index i = 0; i < tissue.size(); ++i)
      consuming[i] = share_consuming(grid.centre(cell_at(grid.cells, i)) - axis);
    tissue.tumour.assign(consuming);
    const OxygenParameters params{
        .carried = {.inlet = 80, .bound = 16'000}, .tumour_uptake = kUptake, .half_uptake = 0.01F};
    Chemistry chemistry(network, tissue);
    chemistry.solve_oxygen(params, kThorough);

    const double in_blood = network.tubes.to_host()[0].oxygen;
    const std::vector<float> levels = tissue.oxygen.to_host();
    double worst = 0;
    for (Index i = 0; i < tissue.size(); ++i) {
      const Float3 from_axis = grid.centre(cell_at(grid.cells, i)) - axis;
      const double r = std::hypot(from_axis.x, from_axis.y);
      if (r > radius + spacing && r < kOuter)
        worst = strict_max(worst, std::abs((in_blood - levels[i]) / drop_at(r, params.carried) - 1));
    }
    const double whole_drop = drop_at(kOuter, params.carried);
    const double consumed = kUptake * M_PI * (kOuter * kOuter - radius * radius) * grid.size().z;
    return {{"drop to the cylinder's edge", in_blood - levels[0], whole_drop, 0.02 * whole_drop},
            {"worst relative error of the drop", worst, 0, 0.02},
            {"lost by the blood over consumed", chemistry.exchange().net_wall_flux() / consumed, 1, 0.02}};
  }
};

// A bed with no other source. What the blood loses between the inlets and the outlets must be found in the tissue.
struct PerfusedBed {
  explicit PerfusedBed(Executor& executor)
      : network(executor, capillary_bed({{6, 4, 3}, {600, 400, 300}, 4, 40, 20}, 1)),
        tissue(executor, {{40, 27, 20}, 15}, {"drug"}),
        chemistry(network, tissue) {
    Blood(network).update({});
  }

  Network network;
  Tissue tissue;
  Chemistry chemistry;
};

std::vector<Check> oxygen_balance(Executor& executor) {
  PerfusedBed bed(executor);
  const OxygenParameters params{.carried = {.inlet = 80, .bound = 16'000}, .host_uptake = 12};
  bed.chemistry.solve_oxygen(params, kThorough);
  double consumed = 0;
  for (const float level : bed.tissue.oxygen.to_host())
    consumed += params.host_uptake * level / (level + params.half_uptake);
  return {{"lost by the blood over consumed", bed.chemistry.exchange().net_wall_flux() / (consumed * std::pow(15, 3)),
           1, 1e-3}};
}

// With the effort that a run makes.
std::vector<Check> drug_balance(Executor& executor) {
  constexpr double kDays = 0.01;
  PerfusedBed bed(executor);
  const OneCompartmentModel body{0, 0.1, 1};
  const std::vector<Dose> doses = {{0, 0, 2}, {0.105, 0, 3, 0.04}};
  DrugParameters params{.carried = {.drug = 0, .diffusivity = 10, .permeability = 0.3F}, .loss = 1e-4F};
  double in_blood = 0;
  double eliminated = 0;
  double delivered = 0;
  double held = 0;
  double broken_down = 0;
  for (int step = 0; step < 16; ++step) {
    const double mean = body.advance(in_blood, doses, step * kDays, (step + 1) * kDays);
    eliminated += mean * kDays * std::numbers::ln2 / body.half_life;
    params.carried.inlet = static_cast<float>(mean);
    bed.chemistry.advance_drug(params, kDays * kSecondsPerDay, {});
    delivered += bed.chemistry.exchange().net_wall_flux() * kDays * kSecondsPerDay;
    held = sum_of(bed.tissue.drugs[0].to_host()) * std::pow(15, 3);
    broken_down += held * params.loss * kDays * kSecondsPerDay;
  }
  const double rate = std::numbers::ln2 / body.half_life;
  const double expected =
      2 * std::exp(-rate * 0.16) + 3 / (0.04 * rate) * (std::exp(-rate * 0.015) - std::exp(-rate * 0.055));
  return {{"in the tissue and broken down, over lost by the blood", (held + broken_down) / delivered, 1, 1e-3},
          {"level in the blood after a bolus and an infusion", in_blood, expected, 1e-12},
          {"in the body and eliminated, over given", (in_blood + eliminated) / 5, 1, 1e-12}};
}

// With no limit from oxygen or pressure.
std::vector<Check> free_growth(Executor& executor) {
  Run run(executor, scene_with("angiogenesis", {{"model", "coupled"},
                                                {"resolution", Index{40}},
                                                {"parents", Index{0}},
                                                {"oxygen.on", false},
                                                {"growth.depth", 1e5}}));
  const double first = run.metric("tumour_volume");
  run.advance_to({.time = 8});
  const std::vector<double> shares = fetch_values(executor, run.simulation().field("tumour"));
  return {{"volume at the start", first, 4 * M_PI / 3 * 0.008, 0.01 * first},
          {"growth rate", std::log(run.metric("tumour_volume") / first) / 8, 0.3, 0.003},
          {"share of tumour at its centre", shares[cell_index({40, 40, 40}, {20, 20, 20})], 1, 0.01}};
}

std::vector<Check> outcomes(Executor& executor) {
  constexpr int kSeeds = 20;
  const auto final_volume = [&](std::uint64_t seed, const Changes& changes) {
    Scene scene = preset_with("angiogenesis/vascular-tumour", changes);
    scene.set_quality("low");
    scene.seed = seed;
    Run run(executor, scene);
    run.advance_to(scene.end);
    return run.metric("tumour_volume");
  };
  // With no sprouts, nothing is random.
  const double avascular = final_volume(1, {{"sprouting.on", false}});
  double larger = 0;
  double killed = 0;
  double starved = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const double untreated = final_volume(seed, {});
    larger += untreated > 1.2 * avascular ? 1 : 0;
    killed += untreated > 1.2 * final_volume(seed, {{"schedule", "18 d cytotoxic 5 mg/kg every 3 d 4 times"}}) ? 1 : 0;
    starved +=
        untreated > 1.2 * final_volume(seed, {{"schedule", "3 d antiangiogenic 5 mg/kg every 7 d 4 times"}}) ? 1 : 0;
  }
  return {{"seeds in which vessels make the tumour larger by 20%", larger, kSeeds, 0},
          {"in which it is that much larger than under the cytotoxic drug", killed, kSeeds, 0},
          {"and than under the anti-angiogenic one", starved, kSeeds, 0}};
}

}  // namespace

std::vector<Validation> tissue_validations() {
  return {{"krogh-thin", false, Krogh{2.5F, 16, 0.5F}},
          {"krogh-between", false, Krogh{4, 8, 0.5F}},
          {"krogh-thick", false, Krogh{12, 4, 0.2F}},
          {"oxygen-balance", false, oxygen_balance},
          {"drug-balance", false, drug_balance},
          {"free-growth", false, free_growth},
          {"outcomes", true, outcomes}};
}

}  // namespace dynascope::angiogenesis
