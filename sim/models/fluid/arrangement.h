// A scene's domain, its walls and vessels, and where its inlets and outlets are.
#pragma once

#include "sim/engine/kinematics.h"
#include "sim/models/fluid/body.h"
#include "sim/models/fluid/opening_places.h"
#include "sim/models/fluid/refinement.h"

namespace dynascope::fluid {

struct Arrangement {
  Domain domain;
  Domain root = domain;      // the same with one level
  std::vector<Body> bodies;  // the stock body is first
  OpeningPlan openings;
  BlockPlans blocks;
  std::unique_ptr<const Arrangement> first;  // null until an edit has added, reshaped or removed a wall

  [[nodiscard]] const Arrangement& at_start() const { return first ? *first : *this; }
  // The first wall, which gives the reference length and area. Null if there is none.
  [[nodiscard]] const Body* main_wall() const;
  // The settings, with `at` and the angles of the bodies as the domain makes them.
  [[nodiscard]] Settings resolved(const Settings& settings) const;
  // Of the bodies at the start, from resolved settings. Throws InputError if one lies outside the domain.
  [[nodiscard]] Kinematics kinematics(const Settings& resolved) const;
};

// Throws InputError, naming the object at fault.
Arrangement arrange(const Setup& setup);

}  // namespace dynascope::fluid
