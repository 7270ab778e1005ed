// The simulations that the program is built with.
#include "sim/models/angiogenesis/angiogenesis.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/geometry/geometry.h"
#include "sim/models/granular/granular.h"
#include "sim/models/neural_gas/neural_gas.h"
#include "sim/models/reaction/reaction.h"
#include "sim/scene/registry.h"

namespace dynascope {

std::span<const EmbeddedFile> preset_files() noexcept;

const Registration kModels({angiogenesis::simulation_type, fluid::simulation_type, reaction::simulation_type,
                            geometry::simulation_type, granular::simulation_type, neural_gas::simulation_type},
                           preset_files());

}  // namespace dynascope
