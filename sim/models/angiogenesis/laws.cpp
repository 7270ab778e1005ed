#include "sim/models/angiogenesis/laws.h"

#include <numbers>

#include "sim/models/angiogenesis/roles.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

// Red cells hold 0.5 mL of oxygen in 1 mL, and 3.1e-5 mL dissolves in 1 mL for each mmHg (Secomb et al. 2004).
constexpr float kBoundOxygen = 0.5F / 3.1e-5F;
constexpr float kHalfSaturation = 38;

float per_second(double half_life_in_hours) {
  return static_cast<float>(std::numbers::ln2 / (3600 * half_life_in_hours));
}
float host_area(const Settings& s) { return s.single("tissue.capillaries") / 1000; }

OxygenParameters oxygen_parameters(const Settings& s) {
  return {{kNone, s.single("oxygen.diffusivity"), s.single("oxygen.permeability"), s.single("oxygen.inlet"),
           kBoundOxygen, kHalfSaturation, s.flag("flow.on")},
          host_area(s),
          s.single("oxygen.host_level"),
          s.single("oxygen.host_uptake"),
          s.single("oxygen.tumour_uptake"),
          s.single("oxygen.half_uptake")};
}

Treatment treatment(const Settings& s, const std::string& key, int drug) {
  const SoluteParameters carried{.drug = drug,
                                 .diffusivity = s.single(key + ".diffusivity"),
                                 .permeability = s.single(key + ".permeability"),
                                 .is_carried = s.flag("flow.on")};
  return {s.word(key + ".action"),
          s.single(key + ".half_effect"),
          s.single(key + ".kill"),
          {drug, s.number(key + ".half_life") / 24, s.number(key + ".volume")},
          {carried, host_area(s), per_second(s.number(key + ".tissue_half_life"))},
          s.integer(key + ".doses"),
          s.number(key + ".dose")};
}

}  // namespace

CoupledParameters::CoupledParameters(const Settings& s, const Grid& grid, Double3 origin)
    : growth_factor{s.single("factor.diffusivity"), per_second(s.number("factor.half_life")),
                    s.single("oxygen.hypoxia"), s.flag("oxygen.on")},
      remodelling{s.single("flow.least_shear"),
                  s.flag("adaptation.on") ? s.single("adaptation.rate") : 0,
                  s.single("adaptation.metabolic"),
                  s.single("adaptation.shrinking"),
                  s.single("adaptation.least_radius"),
                  s.single("adaptation.most_radius"),
                  s.flag("regression.on"),
                  s.single("regression.delay"),
                  s.single("regression.protection")},
      schedule(parse_schedule(s.word("schedule"), drug_names(s))),
      time_step(s.number("time_step")) {
  for (const std::string& name : drug_names(s))
    treatments.push_back(treatment(s, name, static_cast<int>(treatments.size())));
  for (const Object& pellet : s.objects_in_use("pellet")) {
    if (const float strength = s.single(pellet.key("strength")); strength > 0)
      pellets.push_back({place_of(s, pellet, kCentreKeys, grid, origin), s.single(pellet.key("radius")), strength});
  }
  if (s.flag("flow.on")) blood = {s.single("flow.viscosity"), s.single("flow.haematocrit"), s.flag("flow.separation")};
  if (s.flag("oxygen.on")) oxygen = oxygen_parameters(s);
  if (s.flag("growth.on")) {
    growth = {s.single("growth.division"), s.single("growth.depth"),  s.single("oxygen.hypoxia"),
              s.single("growth.necrosis"), s.single("growth.anoxia"), s.single("growth.clearance"),
              s.flag("oxygen.on")};
  }
  if (s.flag("sprouting.on")) {
    sprouting = {s.single("sprouting.threshold"), s.single("sprouting.budding") / 1000, s.single("sprouting.spacing"),
                 s.single("sprouting.speed"),     s.single("sprouting.attraction"),     s.single("sprouting.wander"),
                 s.single("sprouting.reach"),     s.single("sprouting.radius")};
    time_step = std::min(time_step, kTipSegmentLength / s.number("sprouting.speed"));
  }
}

}  // namespace dynascope::angiogenesis
