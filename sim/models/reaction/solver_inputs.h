// A reaction's live settings, in the solver's terms.
#pragma once

#include "kernels/reaction/step_control.h"
#include "sim/models/reaction/domain.h"
#include "sim/models/reaction/model.h"

namespace dynascope::reaction {

// Empty unless the map is on.
std::vector<ParameterAxis> axes_of(const Settings& settings);
StepOptions step_options_of(const Settings& settings, const Model& model, const Domain& domain);
Method method_of(const Settings& settings, const Model& model, const std::vector<ParameterAxis>& axes, bool has_mask);
Variables variables_of(const Settings& settings, const Model& model, const std::vector<ParameterAxis>& axes,
                       const Domain& domain);

}  // namespace dynascope::reaction
