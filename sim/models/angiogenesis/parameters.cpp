#include "sim/models/angiogenesis/angiogenesis.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/roles.h"

namespace dynascope::angiogenesis {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

const Condition kClassic{"model", {"hybrid"s, "continuum"s}};

}  // namespace

// clang-format off
std::shared_ptr<const Schema> schema() {
  const Condition hybrid{"model", {"hybrid"s}};
  const Condition proliferates{"proliferation", {true}};
  auto schema = std::make_shared<Schema>();
  schema->add_group("Cell movement", {
    {"chemotaxis", "Chemotaxis", 0.38, 0, 2, "", Live, Linear, "χ₀: the pull up the growth factor's gradient."},
    {"haptotaxis", "Haptotaxis", 0.34, 0, 2, "", Live, Linear, "ρ: the pull up the fibronectin's gradient."},
    {"motility", "Random motility", 0.00035, 1e-5, 0.01, "", Live, Logarithmic,
     "D: diffusion of the cells. 0.00035 is 933 µm²/day."},
    {"saturation", "Receptor saturation", 0.6, 0, 5, "", Live, Linear, "α: chemotaxis is χ₀ / (1 + α c)."},
  }, {kClassic});
  schema->add_group("Sprouts", {
    {"branching", "Branching", 1.0, 0, 5, "", Live, Linear,
     "Multiplies the chance of branching, which rises with the growth factor. 0 turns branching off."},
    {"branching_age", "Branching age", 0.75, 0.05, 5, "days", Live, Logarithmic,
     "ψ: the time between a tip's chances to branch."},
    {"anastomosis", "Anastomosis", true, 0, 0, "", Live, Linear, "A tip that meets another sprout fuses with it and ends."},
    {"proliferation", "Proliferation", false, 0, 0, "", Live, Linear,
     "Cells behind each tip divide, and each division pushes it one node on."},
    {"proliferation_start", "Divisions start", 2.0, 0, 30, "days", Live, Linear, "When the cells begin to divide.", {},
     {proliferates}},
    {"division_time", "Division time", 0.75, 0.02, 5, "days", Live, Logarithmic, "Between two divisions in one sprout.", {},
     {proliferates}},
    {"tip_radius", "Tip radius", 4.0, 1, 20, "µm", Live, Linear,
     "For pictures and export only. A vessel widens with the fourth root of the sprouts that it supplies."},
    {"parent_vessels", "Parent vessels", Index{1}, 1, 200, "", OnRestart, Logarithmic,
     "They run along y in the wall x = 0.", {}, {{"dimensions", {Index{3}}}}},
    {"sprouts", "First sprouts", Index{5}, 1, 200, "", OnRestart, Logarithmic,
     "On each parent vessel. Five on one vessel start where the paper's do; others are spread at random."},
  }, {hybrid});
  schema->add_group("Tumours", {
    {"tumours", "Count", Index{1}, 0, 4, "", Live, Linear,
     "How many of tumour to tumour4 are in use. Each point takes the growth factor of the tumour that gives it most."},
    {"growth_factor_reach", "Reach", 3456.23, 500, 8000, "µm", Live, Linear,
     "The distance from a round tumour's centre at which its growth factor falls to zero."},
  }, {kClassic});
  schema->add_group("Chemistry", {
    {"growth_factor_uptake", "Growth factor uptake", 0.1, 0, 2, "", Live, Linear, "η: by the cells."},
    {"fibronectin_production", "Fibronectin production", 0.05, 0, 1, "", Live, Linear, "β: by the cells."},
    {"fibronectin_uptake", "Fibronectin uptake", 0.1, 0, 2, "", Live, Linear, "γ: by the cells."},
  }, {kClassic});
  add_coupled_parameters(*schema);
  schema->add_group("Model", {
    {"model", "Form", "hybrid"s, 0, 0, "", OnRestart, Linear,
     "Single sprouts on a lattice, a density of cells, or vessels coupled to blood flow, oxygen, a growing tumour and drugs.",
     {"hybrid", "continuum", "coupled"}},
    {"dimensions", "Dimensions", Index{3}, 2, 3, "", OnRestart, Linear, "A square or a cube of tissue, 2 mm wide.", {}, {kClassic}},
    {"resolution", "Resolution", Index{201}, 8, 2048, "points", OnRestart, Logarithmic,
     "Along the longest side. In the hybrid form, 201 makes a node one cell of 10 µm."},
    {"clusters", "First clusters", Index{3}, 1, 12, "", OnRestart, Linear,
     "Patches of cells along the parent vessel.", {}, {{"model", {"continuum"s}}}},
    {"max_time_step", "Longest step", 0.003, 1e-5, 0.03, "days", Live, Logarithmic,
     "The step is shortened by itself whenever stability needs it.", {}, {kClassic}},
  });
  add_roles(*schema);
  return schema;
}
// clang-format on

}  // namespace dynascope::angiogenesis
