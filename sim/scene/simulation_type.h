// What a simulation declares: its parameters, results and files. Scenes, forms and views are built from this alone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/base/outputs.h"
#include "sim/base/settings.h"
#include "sim/scene/guide.h"
#include "sim/scene/input.h"
#include "sim/scene/reference.h"

namespace dynascope {

// See sim/engine/simulation.h. Nothing in this layer looks inside it.
struct SimulationFactory;

struct Brush {
  std::vector<std::string> targets;  // none if there is no brush
  std::string value_help;            // empty if the value is not used
  // Null, or whether strokes lie in the x-y plane however the scene is seen.
  bool (*is_in_plan)(const Settings&) = nullptr;
};

// Keys that were added after the first release, with the values that give what it gave (see migration.h).
struct AddedKeys {
  Changes reading;  // these apply only with an input
  Changes physics;
};

struct SimulationType {
  std::string name;
  std::string time_unit;
  std::string length_unit;
  std::shared_ptr<const Schema> schema;
  std::vector<Quantity> metrics;
  std::vector<Output> outputs;
  Guide guide;
  InputRules input;
  AddedKeys added_keys;
  Brush brush;
  // The flag that turns its parameter axes on.
  std::string map_key;
  // The field that is 0 where there is no domain to draw.
  std::string mask_output;
  // Of its fields, where the type fixes that (see specialised); otherwise 0.
  int dimensions = 0;
  // Whether its fields are one point thick, so that it is best seen from above.
  bool is_flat = false;
  // Whether it works towards a result, and says so by its clock.
  bool finishes = false;
  // Whether its clock may say so once its means have settled, though it can go on; and whether scenes end there unless
  // they say otherwise.
  bool settles = false;
  // Null, or whether a scene with these settings and no end of its own stops then.
  bool (*ends_when_settled)(const Settings&) = nullptr;
  // Whether a step is so long that probes sample every one, unless told otherwise.
  bool has_long_steps = false;
  // How a scene with no layers of its own shows these outputs, where the usual way would not do.
  struct FirstLayer {
    std::string source;
    std::string type;
    Changes values;
  };
  std::vector<FirstLayer> first_layers;
  const SimulationFactory* factory = nullptr;

  // Where the metrics and outputs depend on the parameters: the type that has the right ones. It lives for ever.
  const SimulationType& (*specialised)(const Settings&) = nullptr;
  // Of a type that with_object_metrics made: the one that it was made from.
  const SimulationType* without_objects = nullptr;
  // Where that depends on the values: whether a change needs a new run after all, or a live one a rebuilt solver.
  bool (*needs_restart)(const Settings& before, const Settings& after) = nullptr;
  bool (*needs_rebuild)(const Settings& before, const Settings& after) = nullptr;

  // How a change of this key takes effect during a run.
  [[nodiscard]] Applies effect_of(const Settings& before, const std::string& key, const Settings& after) const;

  // The first few headline metrics or, with none, the first of all.
  [[nodiscard]] std::vector<std::string> first_plots() const;

  // Null if there is none.
  [[nodiscard]] const Output* find_output(std::string_view output) const {
    for (const Output& candidate : outputs) {
      if (candidate.quantity.name == output) return &candidate;
    }
    return nullptr;
  }
};

// For checking a simulated time that a user gives, which may have a unit.
inline Parameter time_parameter(const SimulationType& type, const std::string& key = "time") {
  return {key, "Time", 0.0, 0, 1e300, type.time_unit};
}

}  // namespace dynascope
