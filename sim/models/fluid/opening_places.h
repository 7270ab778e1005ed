// Finds where a scene's inlets and outlets are, and closes its vessels there. Lengths are in metres.
#pragma once

#include "sim/models/fluid/domain.h"
#include "sim/models/fluid/patch.h"

namespace dynascope::fluid {

struct OpeningPlace {
  Object object;
  Patch patch;
  bool is_mouth = false;  // of a vessel, so that all of it is wet
  int face = -1;          // of the domain: twice its axis, plus 1 on the high side

  [[nodiscard]] bool is_inlet() const { return object.role->name == "inlet"; }
};

struct OpeningPlan {
  std::vector<OpeningPlace> places;  // in the scene's order, but for those that were not found
  std::vector<Patch> loose;          // the vessels' openings that no object has taken
  std::vector<Patch> spare;          // those or, for an object that is on none, their flat faces
  std::string obstacle;              // why the flow cannot run, if it cannot

  // Lays those on the domain's faces. Call it for each domain that is tried.
  void fit_faces(const Domain& domain);
  // Those that an inlet's or outlet's own geometry covers are no leak, nor are those outside the domain.
  void find_leaks(const Domain& domain);
};

// `meshes` are those of `objects`, each in its own frame. Those of vessels get caps, and a thick pipe's is cut down to
// its bore. Throws InputError, naming the object at fault.
OpeningPlan place_openings(const Setup& setup, const std::vector<Object>& objects, std::vector<Mesh>& meshes);

// "[x, y, z]", as `opening` takes it.
std::string format_place(const Patch& patch);

}  // namespace dynascope::fluid
