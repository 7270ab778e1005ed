#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/roles.h"
#include "sim/models/angiogenesis/schedule.h"

namespace dynascope::angiogenesis {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

const Condition kCoupled{"model", {"coupled"s}};

Condition on(const std::string& part) { return {part + ".on", {true}}; }

// A part of the model: its switch, and the parameters that it hides.
void add_part(Schema& schema, const std::string& key, const std::string& title, const std::string& help,
              std::vector<Parameter> parameters, std::vector<Condition> when = {kCoupled}) {
  schema.add_group(title, {{key + ".on", "On", true, 0, 0, "", Live, Linear, help}}, when);
  when.push_back(on(key));
  schema.add_group(title, std::move(parameters), when);
}

// clang-format off
void add_treatment(Schema& schema) {
  Parameter schedule{"schedule", "Schedule", ""s, 0, 0, "", Live, Linear,
    "A line for each dose, in order of time: '14 d cytotoxic 5 mg/kg'. Add 'over 2 h' for an infusion, and then 'every 3 d 4 times' to repeat it."};
  schedule.is_text = true;
  schedule.check_names = [](const std::string& text, const Settings& settings) { parse_schedule(text, drug_names(settings)); };
  schema.add_group("Treatment", {schedule}, {kCoupled});
}

void add_tissue(Schema& schema) {
  add_part(schema, "growth", "Tumour growth", "The tumour divides, dies and is cleared.", {
    {"growth.division", "Division", 0.3, 0, 3, "1/day", Live, Linear, "The growth rate of well-fed tumour."},
    {"growth.depth", "Dividing depth", 140.0, 20, 100000, "µm", Live, Logarithmic,
     "The tumour's own pressure slows division, by e over this depth. A very large one gives exponential growth."},
    {"growth.necrosis", "Necrosis", 2.0, 0, 5, "1/day", Live, Linear, "The death rate with no oxygen."},
    {"growth.anoxia", "Necrosis below", 3.0, 0.1, 20, "mmHg", Live, Logarithmic, "The level of oxygen at which that is halved."},
    {"growth.clearance", "Clearance", 0.6, 0, 3, "1/day", Live, Linear, "The rate at which necrotic tissue is taken away."},
  });
  add_part(schema, "oxygen", "Oxygen", "Oxygen leaves the blood, diffuses and is consumed. Without it, the tumour is fed everywhere, and all of it calls for vessels.", {
    {"oxygen.tumour_uptake", "Tumour's uptake", 15.0, 0, 50, "mmHg/s", Live, Logarithmic, "By living tumour with plenty of oxygen."},
    {"oxygen.host_uptake", "Host's uptake", 1.0, 0, 50, "mmHg/s", Live, Logarithmic, "Likewise by the tissue round it."},
    {"oxygen.hypoxia", "Hypoxic below", 10.0, 0.5, 40, "mmHg", Live, Logarithmic,
     "At this level the tumour divides at half its rate, and gives off half its most growth factor."},
    {"oxygen.inlet", "In entering blood", 80.0, 0, 200, "mmHg", Live, Linear, "At every inlet of the network."},
    {"oxygen.host_level", "In host capillaries", 40.0, 0, 100, "mmHg", Live, Linear, "Those that are not part of the network."},
    {"oxygen.half_uptake", "Half uptake at", 1.0, 0.05, 20, "mmHg", Live, Logarithmic, "Michaelis and Menten's constant."},
    {"oxygen.diffusivity", "Diffusivity", 2000.0, 200, 5000, "µm²/s", Live, Logarithmic, "In the tissue."},
    {"oxygen.permeability", "Permeability", 600.0, 10, 5000, "µm/s", Live, Logarithmic, "From the blood to the outside of the wall."},
  });
  schema.add_group("Growth factor", {
    {"factor.half_life", "Half-life", 1.0, 0.05, 24, "h", Live, Logarithmic, "With the diffusivity, it sets how far the tumour is felt."},
    {"factor.diffusivity", "Diffusivity", 29.0, 1, 200, "µm²/s", Live, Logarithmic, "In the tissue."},
  }, {kCoupled});
}

void add_vessels(Schema& schema) {
  add_part(schema, "sprouting", "Sprouting", "Vessels bud, and their tips climb the growth factor's gradient.", {
    {"sprouting.threshold", "Threshold", 0.0012, 1e-4, 1, "", Live, Logarithmic, "The level of growth factor below which nothing buds or moves."},
    {"sprouting.budding", "Budding", 4.5, 0, 50, "1/(mm day)", Live, Logarithmic, "Buds for each length of vessel, far above the threshold."},
    {"sprouting.spacing", "Least spacing", 60.0, 20, 300, "µm", Live, Logarithmic, "No bud forms nearer than this to a junction or an end."},
    {"sprouting.speed", "Tip speed", 200.0, 10, 1000, "µm/day", Live, Logarithmic, "Necrotic tissue slows a tip, and then stops it."},
    {"sprouting.attraction", "Attraction", 0.5, 0, 2, "", Live, Linear, "How far a tip turns up the gradient in 25 µm, in radians at most."},
    {"sprouting.wander", "Wander", 0.35, 0, 1, "", Live, Linear, "Likewise at random."},
    {"sprouting.reach", "Fusion reach", 30.0, 0, 50, "µm", Live, Linear, "A tip fuses with a vessel ahead within this distance. At 0 none does."},
    {"sprouting.radius", "First radius", 4.0, 2, 12, "µm", Live, Linear, "Of a new vessel."},
  });
  add_part(schema, "flow", "Blood flow", "Without it, every vessel is taken to hold fresh blood.", {
    {"flow.haematocrit", "Haematocrit", 0.45, 0, 0.7, "", Live, Linear, "The red cells' share of the blood that enters."},
    {"flow.viscosity", "Plasma viscosity", 1.2, 0.5, 5, "mPa s", Live, Logarithmic, "The blood's follows from it by Pries's law."},
    {"flow.separation", "Red cells separate", true, 0, 0, "", Live, Linear, "At a fork, the faster branch takes more than its share."},
    {"flow.least_shear", "Perfused from", 0.01, 0, 2, "Pa", Live, Logarithmic, "The wall shear stress from which a vessel counts as perfused."},
  });
  add_part(schema, "adaptation", "Adaptation", "Perfused vessels widen or narrow. Parent vessels do not.", {
    {"adaptation.rate", "Rate", 0.3, 0.01, 2, "1/day", Live, Logarithmic, "The relative change of radius for each unit of stimulus."},
    {"adaptation.metabolic", "Metabolic stimulus", 0.83, 0, 2, "", Live, Linear, "kₘ: widens vessels that carry few red cells."},
    {"adaptation.shrinking", "Shrinking", 1.2, 0, 3, "", Live, Linear, "kₛ: the tendency to narrow with no stimulus."},
    {"adaptation.least_radius", "Least radius", 2.5, 1.5, 6, "µm", Live, Linear, "None narrows past it."},
    {"adaptation.most_radius", "Most radius", 12.0, 6, 50, "µm", Live, Linear, "None widens past it."},
  }, {kCoupled, on("flow")});
  add_part(schema, "regression", "Regression", "Vessels that are not perfused wither. Parent vessels do not.", {
    {"regression.delay", "Delay", 2.0, 0.1, 30, "days", Live, Logarithmic, "How long one lasts with no growth factor."},
    {"regression.protection", "Protection at", 0.004, 1e-4, 1, "", Live, Logarithmic, "The level of growth factor that doubles the delay."},
  }, {kCoupled, on("flow")});
}

void add_start(Schema& schema) {
  const Condition has_parents{"network", {"parents"s}};
  const Condition is_bed{"network", {"bed"s}};
  schema.add_group("Tissue", {
    {"tissue.size", "Size", Double3{1600, 1600, 1600}, 50, 10000, "µm", OnRestart, Logarithmic, "With an input file, the tissue fits round the network instead."},
    {"tissue.capillaries", "Host capillaries", 2.0, 0, 20, "mm²/mm³", Live, Logarithmic,
     "The wall area of the host's own capillaries. They are not drawn, bring oxygen and drugs, and give way to the tumour."},
    {"implants", "Tumours", Index{1}, 0, 4, "", OnRestart, Linear, "How many of implant to implant4 are in use."},
  }, {kCoupled});
  schema.add_group("First vessels", {
    {"network", "Network", "parents"s, 0, 0, "", OnRestart, Linear, "A few parent vessels, or a random bed of capillaries.", {"parents", "bed"}},
    {"parents", "Parent vessels", Index{2}, 0, 6, "", OnRestart, Linear, "How many of parent to parent6 are in use.", {}, {has_parents}},
    {"bed.spacing", "Spacing", 100.0, 30, 500, "µm", OnRestart, Logarithmic, "Between the bed's junctions.", {}, {is_bed}},
    {"bed.radius", "Radius", 4.0, 2, 12, "µm", OnRestart, Linear, "The mean. Each vessel's is within 30% of it.", {}, {is_bed}},
    {"inlet_pressure", "Inlet pressure", 40.0, 0, 150, "mmHg", OnRestart, Linear, "Of a bed, or of an input file that gives none."},
    {"outlet_pressure", "Outlet pressure", 15.0, 0, 150, "mmHg", OnRestart, Linear, "Likewise."},
    {"input.unit", "File's unit", "um"s, 0, 0, "", OnRestart, Linear, "Of an input file's lengths, where it names none.", {"um", "mm", "m"}},
    {"input.margin", "Margin round it", 50.0, 5, 2000, "µm", OnRestart, Logarithmic, "Of tissue, round an input file's network."},
  }, {kCoupled});
}

}  // namespace

void add_coupled_parameters(Schema& schema) {
  add_treatment(schema);
  add_tissue(schema);
  add_vessels(schema);
  add_start(schema);
  schema.add_group("Steps and measures", {
    {"time_step", "Time step", 0.1, 0.001, 0.25, "days", Live, Logarithmic, "It is shortened if a tip would go more than 25 µm in one."},
    {"lacunarity_box", "Lacunarity's box", 200.0, 10, 5000, "µm", Live, Logarithmic, "The side of the box that glides over the tissue."},
  }, {kCoupled});
}
// clang-format on

}  // namespace dynascope::angiogenesis
