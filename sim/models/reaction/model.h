// What the text of the equations says (see docs/reaction.md).
#pragma once

#include <optional>

#include "kernels/reaction/stiffness.h"
#include "sim/models/reaction/tokens.h"

namespace dynascope::reaction {

constexpr std::size_t kMaxNamedParameters = 64;

struct NamedParameter {
  std::string name;
  double value;
  std::optional<std::pair<double, double>> range;
  std::string help;
  std::size_t at;  // where the text has its value
  std::size_t past;
};

struct Pattern {
  std::string name;
  std::vector<std::pair<std::size_t, double>> values;  // of parameters, by their place
};

struct Model {
  struct Start {
    int species;
    int formula;
  };

  std::vector<std::string> species;
  System system;              // its graph holds all the formulas
  std::vector<Start> starts;  // in the order written
  std::vector<int> exact;     // for each species, a formula or kNoNode
  std::vector<NamedParameter> parameters;
  std::vector<Pattern> patterns;

  // Equal for two models if their initial states are written alike.
  [[nodiscard]] std::string initial_state_signature() const;
};

// Throws TextError.
Model parse_model(std::string_view text);

// Whether a species or a parameter may not have this name.
bool is_reserved(std::string_view name);

}  // namespace dynascope::reaction
