// Vessel remodelling: perfused vessels adapt their radius, and unperfused ones regress.
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct RemodellingParameters {
  float min_shear = 0;   // Pa. Below it a vessel is not perfused.
  float adaptation = 0;  // per day and unit of stimulus
  float metabolic = 0;
  float shrinking = 0;
  float min_radius = 0;
  float max_radius = 0;
  bool regresses = false;
  float delay = 0;       // days without flow until a vessel is lost
  float protection = 0;  // the level of the growth factor that doubles the delay
};

class Remodelling {
 public:
  Remodelling(Network& network, Tissue& tissue);

  // Adapts radii, and marks the tubes that have regressed.
  void advance(const RemodellingParameters& params, float days);
  // Removes the marked tubes and any nodes left isolated. Returns whether there were any; if so, the network needs
  // rebuild_topology().
  bool remove_regressed();

 private:
  Network& network_;
  Tissue& tissue_;
  Collector collector_;
  Growing<Tube> kept_tubes_;
  Growing<int> kept_nodes_;
  Growing<int> new_numbers_;
  Growing<Node> moved_nodes_;
};

}  // namespace dynascope::vasculature
