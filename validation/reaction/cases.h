// What the reaction's validations share.
#pragma once

#include "sim/engine/run.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::reaction {

// In FP64, unless the changes say otherwise.
Scene exact_scene(const std::string& equations, Changes changes);
// Against the equations' exact(); undefined if the run diverges.
double error_after(Executor& executor, const Scene& scene, Index steps);

std::vector<Validation> fractional_validations();

}  // namespace dynascope::reaction
