// What an object can be to a flow: a wall, which the fluid is outside; a vessel, which it is inside; an inlet or an
// outlet; a porous zone; or a box to refine.
#pragma once

#include "sim/base/settings.h"

namespace dynascope::fluid {

// The stock wall, whose file is the scene's input.
constexpr const char* kStockBody = "body";

void add_roles(Schema& schema, const Condition& flows);

bool has_own_objects(const Settings& settings);

inline bool is_solid(const Object& object) { return object.role->name == "wall" || object.role->name == "vessel"; }
inline bool is_opening(const Object& object) { return object.role->name == "inlet" || object.role->name == "outlet"; }
// Those in use.
std::vector<Object> openings_in(const Settings& settings);
// A wall's pitch is its angle of attack, which in 2D is a turn about -z. Here that is a part of its yaw.
inline bool pitches_in_plane(const Settings& settings, const Object& object) {
  return object.role->name == "wall" && settings.integer("dimensions") == 2;
}
Settings with_pitch_in_plane(Settings settings);
// Whether an edit moves an opening, or a vessel that has them.
bool moves_openings(const Settings& before, const Settings& after);

}  // namespace dynascope::fluid
