#include "sim/models/fluid/opening_sites.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/models/fluid/roles.h"
#include "sim/scene/object_changes.h"

namespace dynascope::fluid {
namespace {

// An object in this role that is on no opening takes it, or else a new one.
Site::Offer offer_of(const OpeningPlan& plan, const Settings& settings, const std::string& label,
                     const std::string& role, const Patch& patch) {
  for (const Object& object : settings.objects_in_use(role)) {
    if (std::ranges::none_of(plan.places, [&](const OpeningPlace& place) { return place.object.name == object.name; }))
      return {label, object.name, {{object.key("opening"), patch.centre}}};
  }
  const std::string name = free_object_name(settings, role, role);
  return {label, name, {{name + ".role", role}, {name + ".opening", patch.centre}}};
}

bool is_driven(const Settings& settings) {
  return std::ranges::any_of(openings_in(settings), [&](const Object& object) {
    return settings[object.key(settings.word(object.key("given")))] != Value(0.0);
  });
}

}  // namespace

std::vector<Site> opening_sites(const OpeningPlan& plan, const Settings& settings) {
  // Until users give their own, a laminar flow that settles soon.
  constexpr double kFirstReynolds = 100;
  const std::vector<Object> inlets = settings.objects_in_use("inlet");
  std::vector<Site> sites;
  for (const Patch& patch : plan.spare) {
    const double speed = round_to_digits(kFirstReynolds * settings.number("viscosity") / patch.diameter(), 1);
    Site::Offer inlet = offer_of(plan, settings, "Make it an inlet", "inlet", patch);
    Site::Offer outlet = offer_of(plan, settings, "Make it an outlet", "outlet", patch);
    if (!is_driven(settings) || inlet.changes.size() > 1) inlet.changes.emplace_back(inlet.object + ".speed", speed);
    if (!is_driven(settings) && !inlets.empty()) outlet.changes.emplace_back(inlets[0].key("speed"), speed);
    const std::string plug = free_object_name(settings, "plug", "outlet");
    const Site::Offer closed{
        "Close it", plug, {{plug + ".role", "outlet"}, {plug + ".opening", patch.centre}, {plug + ".flow_rate", 0.0}}};
    sites.push_back({"Opening", patch.centre, patch.diameter() / 2, {inlet, outlet, closed}});
  }
  return sites;
}

Mesh mesh_of(const Patch& patch) {
  Mesh mesh{{patch.centre}, {}};
  for (const auto& [from, to] : patch.edges) {
    const auto first = static_cast<int>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), {from, to});
    mesh.triangles.push_back({0, first, first + 1});
  }
  return mesh;
}

}  // namespace dynascope::fluid
