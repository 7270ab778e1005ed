#include "sim/sweep/grid_study.h"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/error.h"
#include "sim/engine/simulation.h"

namespace dynascope::sweep {

std::string grid_study(const Scene& scene) {
  constexpr Index kLeast = 16;
  const Settings& settings = scene.parameters;
  const SimulationFactory& factory = *scene.type->factory;
  if (factory.size_key != "resolution") throw InputError(scene.type->name + " has no grid to refine");
  if (scene.end.steps || !scene.edits.empty()) {
    throw InputError(fmt::format("the scene {} a count of steps, which is another time on each grid. {}",
                                 scene.end.steps ? "ends after" : "has an edit at",
                                 scene.end.steps ? "Give a time to run until" : "Restart it with the new values"));
  }
  Index finest = settings.integer("resolution");
  if (finest == 0) finest = factory.chosen_size({settings, settings, scene.seed, scene.input, scene.files});
  if (finest < kLeast)
    throw InputError(fmt::format("resolution = {} leaves no coarser grids. Raise it to {} or more", finest, kLeast));
  return fmt::format("resolution={},{},{}", finest / 2, std::llround(static_cast<double>(finest) / std::numbers::sqrt2),
                     finest);
}

}  // namespace dynascope::sweep
