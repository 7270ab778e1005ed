// A reaction's metrics and outputs are named after its species, so each set of them has a type of its own.
#include <map>
#include <mutex>

#include "sim/models/reaction/model.h"
#include "sim/models/reaction/reaction.h"

namespace dynascope::reaction {
namespace {

// All that a type depends on.
struct TypeKey {
  std::vector<std::string> species;
  std::vector<bool> has_exact;
  int dimensions;

  auto operator<=>(const TypeKey&) const = default;
};

TypeKey type_key_of(const Settings& settings) {
  const Model model = parse_model(settings.word("equations"));
  TypeKey key{model.species, {}, settings.integer("dimensions")};
  for (const int formula : model.exact) key.has_exact.push_back(formula != kNoNode);
  return key;
}

bool needs_restart(const Settings& before, const Settings& after) {
  if (before["equations"] == after["equations"]) return false;
  const Model old = parse_model(before.word("equations"));
  const Model fresh = parse_model(after.word("equations"));
  const auto is_given = [](int formula) { return formula != kNoNode; };
  return old.species != fresh.species || !std::ranges::equal(old.exact, fresh.exact, {}, is_given, is_given) ||
         old.initial_state_signature() != fresh.initial_state_signature();
}

// In the order that Reaction::metrics gives them.
void describe_results(const TypeKey& key, SimulationType& type) {
  using enum Output::Type;
  for (const std::string& name : key.species) {
    type.outputs.push_back({ScalarField, {name, name}});
    if (key.dimensions == 1) type.outputs.push_back({SpaceTime, {name + "_space_time", name}});
    type.metrics.insert(type.metrics.end(), {{name + "_mean", "Mean of " + name},
                                             {name + "_deviation", "Deviation of " + name},
                                             {name + "_min", "Least " + name},
                                             {name + "_max", "Greatest " + name}});
  }
  for (std::size_t i = 0; i < key.species.size(); ++i) {
    if (key.has_exact[i]) type.outputs.push_back({ScalarField, {key.species[i] + "_exact", "exact " + key.species[i]}});
  }
  type.outputs.push_back({ScalarField, {"mask", "Mask"}});
  if (std::ranges::count(key.has_exact, true) > 0) type.metrics.push_back({"max_error", "Largest error"});
  type.metrics.push_back({"time_step", "Time step"});
}

const SimulationType& specialised(const Settings& settings) {
  static std::mutex mutex;
  static std::map<TypeKey, SimulationType> types;
  const TypeKey key = type_key_of(settings);
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = types.try_emplace(key);
  if (!is_new) return entry->second;
  std::vector<InputKind> inputs = {{".vti", "reaction/ready"}, {".png", "reaction/gray-scott"}};
  for (const std::string& extension : mesh_extensions()) inputs.push_back({extension, "reaction/gray-scott"});
  static const SimulationFactory factory{.size_key = "resolution",
                                         .bytes_needed = bytes_needed,
                                         .create = create,
                                         .batches = true,
                                         .prevents_split = prevents_split};
  entry->second = {
      .name = "reaction",
      .schema = schema(),
      .guide = guide(),
      .input = {.kinds = inputs, .adopt = adopt_ready_pattern},
      .brush = {key.species, "The value that the species is set to."},
      .map_key = "map.on",
      .mask_output = "mask",
      .dimensions = key.dimensions,
      .factory = &factory,
      .specialised = specialised,
      .needs_restart = needs_restart,
  };
  describe_results(key, entry->second);
  return entry->second;
}

}  // namespace

SimulationType simulation_type() { return specialised(Settings(schema())); }

}  // namespace dynascope::reaction
