// A reaction's metrics and outputs are named after its species, so each set of them has a type of its own.
#include <map>
#include <mutex>

#include "sim/models/reaction/model.h"
#include "sim/models/reaction/reaction.h"

namespace dynascope::reaction {
namespace {

// All that a type depends on.
struct Outline {
  std::vector<std::string> species;
  std::vector<bool> has_exact;
  int dimensions;

  auto operator<=>(const Outline&) const = default;
};

Outline outline_of(const Settings& settings) {
  const Model model = parse_model(settings.word("equations"));
  Outline outline{model.species, {}, settings.integer("dimensions")};
  for (const int formula : model.exact) outline.has_exact.push_back(formula != kNoNode);
  return outline;
}

bool needs_restart(const Settings& before, const Settings& after) {
  if (before["equations"] == after["equations"]) return false;
  const Model old = parse_model(before.word("equations"));
  const Model fresh = parse_model(after.word("equations"));
  const auto is_given = [](int formula) { return formula != kNoNode; };
  return old.species != fresh.species || !std::ranges::equal(old.exact, fresh.exact, {}, is_given, is_given) ||
         old.digest_of_starts() != fresh.digest_of_starts();
}

// In the order that Reaction::metrics gives them.
void describe_results(const Outline& outline, SimulationType& type) {
  using enum Output::Type;
  for (const std::string& name : outline.species) {
    type.outputs.push_back({ScalarField, {name, name}});
    if (outline.dimensions == 1) type.outputs.push_back({SpaceTime, {name + "_space_time", name}});
    type.metrics.insert(type.metrics.end(), {{name + "_mean", "Mean of " + name},
                                             {name + "_deviation", "Deviation of " + name},
                                             {name + "_min", "Least " + name},
                                             {name + "_max", "Greatest " + name}});
  }
  for (std::size_t i = 0; i < outline.species.size(); ++i) {
    if (outline.has_exact[i])
      type.outputs.push_back({ScalarField, {outline.species[i] + "_exact", "exact " + outline.species[i]}});
  }
  type.outputs.push_back({ScalarField, {"mask", "Mask"}});
  if (std::ranges::count(outline.has_exact, true) > 0) type.metrics.push_back({"max_error", "Largest error"});
  type.metrics.push_back({"time_step", "Time step"});
}

const SimulationType& specialised(const Settings& settings) {
  static std::mutex mutex;
  static std::map<Outline, SimulationType> types;
  const Outline outline = outline_of(settings);
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = types.try_emplace(outline);
  if (!is_new) return entry->second;
  const std::string for_masks = "reaction/gray-scott";
  static const SimulationFactory factory{.size_key = "resolution",
                                         .bytes_needed = bytes_needed,
                                         .create = create,
                                         .batches = true,
                                         .prevents_split = prevents_split};
  entry->second = {
      .name = "reaction",
      .schema = schema(),
      .input = {.kinds = {{".vti", "reaction/ready"},
                          {".png", for_masks},
                          {".stl", for_masks},
                          {".obj", for_masks},
                          {".ply", for_masks}},
                .adopt = adopt_ready_pattern},
      .brush = {outline.species, "The value that the species is set to."},
      .map_key = "map.on",
      .mask_output = "mask",
      .dimensions = outline.dimensions,
      .factory = &factory,
      .specialised = specialised,
      .needs_restart = needs_restart,
  };
  describe_results(outline, entry->second);
  return entry->second;
}

}  // namespace

SimulationType simulation_type() { return specialised(Settings(schema())); }

}  // namespace dynascope::reaction
