// Blood flow against closed forms, Pries's table, and the balances at every node.
#include <fmt/format.h>

#include <array>

#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/rheology.h"
#include "sim/engine/run.h"
#include "sim/formats/table/columns.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

// The viscosities are in FP32, and the table has five or six digits.
constexpr double kClose = 3e-5;
constexpr double kDrop = 30;  // mmHg
constexpr std::array kDiameters = {5.0F, 10.0F, 20.0F, 50.0F, 100.0F};
constexpr std::array kViscosities045 = {12.6200, 5.8724, 3.2311, 2.2816, 2.5315};
constexpr std::array kViscosities030 = {8.9567, 3.6550, 2.2221, 1.7089, 1.8349};

Check close(const std::string& name, double value, double reference) {
  return {name, value, reference, kClose * std::abs(reference)};
}

std::vector<Check> pries(Executor& /*executor*/) {
  std::vector<Check> checks;
  for (std::size_t i = 0; i < kDiameters.size(); ++i) {
    for (const auto& [haematocrit, table] : {std::pair(0.45F, kViscosities045), std::pair(0.3F, kViscosities030)}) {
      checks.push_back({fmt::format("{} µm, haematocrit {}", kDiameters.at(i), haematocrit),
                        relative_viscosity(kDiameters.at(i), haematocrit), table.at(i), 1e-4});
    }
  }
  return checks;
}

// Vessels with diameters from the table, so that the closed forms need nothing of the solver. Blood enters at node 0
// and leaves at node 1.
struct Circuit {
  struct Part {
    int from;
    int to;
    int size;  // in kDiameters
    float length;
  };

  Circuit(Executor& executor, const std::vector<Part>& parts) {
    NetworkBuilder plan;
    for (const Part& part : parts) {
      while (std::ssize(plan.nodes) <= std::max(part.from, part.to))
        plan.add_node({static_cast<float>(plan.nodes.size()), 0, 0});
      const float radius = kDiameters.at(part.size) / 2;
      plan.add_tube(part.from, part.to, radius, 0).length = part.length;
      r.push_back(8 * 1.2e-3 / 133.322 * kViscosities045.at(part.size) * part.length / (M_PI * std::pow(radius, 4)));
    }
    plan.set_boundary_pressure(0, 20 + kDrop);
    plan.set_boundary_pressure(1, 20);
    Network network(executor, plan);
    Blood(network).update({.separates = false});
    nodes = network.nodes.to_host();
    tubes = network.tubes.to_host();
  }

  std::vector<double> r;  // resistances
  std::vector<Node> nodes;
  std::vector<Tube> tubes;
};

std::vector<Check> series(Executor& executor) {
  const Circuit c(executor, {{0, 2, 2, 400}, {3, 2, 1, 250}, {3, 1, 0, 30}});
  const double flow = kDrop / (c.r[0] + c.r[1] + c.r[2]);
  return {close("flow", c.tubes[0].flow, flow), close("flow against a tube's direction", c.tubes[1].flow, -flow),
          close("pressure at the second joint", c.nodes[3].pressure, 20 + flow * c.r[2]),
          close("wall shear stress", c.tubes[1].shear, 4 * 1.2e-3 * kViscosities045[1] * flow / (M_PI * 125))};
}

std::vector<Check> parallel(Executor& executor) {
  const Circuit c(executor,
                  {{0, 2, 2, 300}, {2, 3, 1, 200}, {2, 3, 0, 100}, {2, 3, 1, 500}, {3, 1, 3, 300}, {3, 4, 1, 90}});
  const double together = 1 / (1 / c.r[1] + 1 / c.r[2] + 1 / c.r[3]);
  const double flow = kDrop / (c.r[0] + together + c.r[4]);
  return {close("whole flow", c.tubes[0].flow, flow),
          close("in the first branch", c.tubes[1].flow, flow * together / c.r[1]),
          close("in the second", c.tubes[2].flow, flow * together / c.r[2]),
          {"in a dead end", c.tubes[5].flow, 0, 0}};
}

std::vector<Check> bridge(Executor& executor) {
  const Circuit c(executor, {{0, 2, 1, 100}, {2, 1, 1, 400}, {0, 3, 0, 50}, {3, 1, 2, 700}, {2, 3, 1, 150}});
  const std::vector<double>& r = c.r;
  const double determinant =
      r[4] * (r[0] + r[1]) * (r[2] + r[3]) + r[0] * r[1] * (r[2] + r[3]) + r[2] * r[3] * (r[0] + r[1]);
  const double whole = kDrop * (r[4] * (r[0] + r[1] + r[2] + r[3]) + (r[0] + r[2]) * (r[1] + r[3])) / determinant;
  const Circuit even(executor, {{0, 2, 1, 100}, {2, 1, 1, 400}, {0, 3, 0, 50}, {3, 1, 0, 200}, {2, 3, 1, 150}});
  return {close("flow across", c.tubes[4].flow, kDrop * (r[1] * r[2] - r[0] * r[3]) / determinant),
          close("whole flow", c.tubes[0].flow + c.tubes[2].flow, whole),
          {"flow across a balanced bridge", even.tubes[4].flow, 0, 0}};
}

// From the exported graph. Each sum is a share of the mean flow in a segment, which is far less than the inflow.
std::vector<Check> balances(Executor& executor, const Scene& scene, double days) {
  Run run(executor, scene);
  run.advance_to({.time = days});
  const Features graph = run.simulation().features("graph");
  const std::vector<double>& flows = find_column(graph.segment_columns, "flow")->values;
  const std::vector<double>& haematocrits = find_column(graph.segment_columns, "haematocrit")->values;
  const std::vector<double>& held = find_column(graph.point_columns, "boundary_pressure")->values;
  std::vector<double> blood(held.size());
  std::vector<double> cells(held.size());
  double mean = 0;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    for (const auto& [node, flow] : {std::pair(graph.segments[i].from, -flows[i]), {graph.segments[i].to, flows[i]}}) {
      blood[node] += flow;
      cells[node] += flow * haematocrits[i];
    }
    mean += std::abs(flows[i]) / static_cast<double>(flows.size());
  }
  const auto worst = [&](const std::vector<double>& sums) {
    double most = 0;
    for (std::size_t node = 0; node < held.size(); ++node) {
      if (std::isnan(held[node]) && !(std::abs(sums[node]) <= most)) most = std::abs(sums[node]);
    }
    return most;
  };
  return {{"blood, at the worst node", worst(blood) / mean, 0, 1e-8},
          {"red cells, at the worst node", worst(cells) / (0.45 * mean), 0, 1e-8},
          {"it has 20 loops or more, and uneven haematocrits (1 for yes)",
           run.metric("loops") >= 20 && std::ranges::max(haematocrits) > 0.5 ? 1.0 : 0.0, 1, 0}};
}

}  // namespace

std::vector<Validation> flow_validations() {
  return {{"pries-table", false, pries},
          {"flow-series", false, series},
          {"flow-parallel", false, parallel},
          {"flow-bridge", false, bridge},
          {"flow-balance-bed", false,
           [](Executor& executor) {
             return balances(executor, preset_with("angiogenesis/perfusion", {{"resolution", Index{16}}}), 0.3);
           }},
          {"flow-balance-grown", false, [](Executor& executor) {
             return balances(executor, preset_with("angiogenesis/corneal-pocket", {{"resolution", Index{48}}}), 7);
           }}};
}

}  // namespace dynascope::angiogenesis
