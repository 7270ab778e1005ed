// The form in which blood flow, oxygen, a tumour, its vessels and drugs all act on one another.
#pragma once

#include "kernels/vasculature/tissue.h"
#include "sim/models/angiogenesis/angiogenesis.h"

namespace dynascope::angiogenesis {

inline bool is_coupled(const Settings& settings) { return settings.word("model") == "coupled"; }

// Converts fractions of the tissue's size to a position.
inline Float3 position_in(const Grid& grid, Double3 fractions) {
  const Float3 size = grid.size();
  return Double3{fractions.x * size.x, fractions.y * size.y, fractions.z * size.z}.as<float>();
}

void add_coupled_parameters(Schema& schema);
// The base type, with this form's metrics and the outputs of these settings' drugs. It lives for ever. Throws
// InputError for a drug whose name is taken.
const SimulationType& coupled_type(const SimulationType& base, const Settings& settings);

}  // namespace dynascope::angiogenesis
