#include "sim/sweep/grid_study.h"

#include <fmt/format.h>

#include <numbers>
#include <ranges>

#include "kernels/core/error.h"
#include "sim/engine/simulation.h"

namespace dynascope::sweep {

std::vector<std::string> grid_study(const Scene& scene) {
  constexpr Index kLeast = 16;
  const Settings& settings = scene.parameters;
  const SimulationFactory& factory = *scene.type->factory;
  if (factory.size_key != "resolution") throw InputError(scene.type->name + " has no grid to refine");
  if (scene.end.steps || !scene.edits.empty()) {
    throw InputError(fmt::format("the scene {} a count of steps, which is another time on each grid. {}",
                                 scene.end.steps ? "ends after" : "has an edit at",
                                 scene.end.steps ? "Give a time to run until" : "Restart it with the new values"));
  }
  const Changes chosen = factory.chosen_grid != nullptr
                             ? factory.chosen_grid({settings, settings, scene.seed, scene.input, scene.files})
                             : Changes{{"resolution", settings["resolution"]}};
  const Index finest = std::get<Index>(chosen[0].second);
  if (finest < kLeast)
    throw InputError(fmt::format("resolution = {} leaves no coarser grids. Raise it to {} or more", finest, kLeast));
  std::vector<std::string> varied{fmt::format("resolution={},{},{}", finest / 2,
                                              std::llround(static_cast<double>(finest) / std::numbers::sqrt2), finest)};
  for (const auto& [key, value] : chosen | std::views::drop(1))
    varied.push_back(key + "=" +
                     (std::holds_alternative<Index>(value) ? to_toml(value) : std::get<std::string>(value)));
  return varied;
}

}  // namespace dynascope::sweep
