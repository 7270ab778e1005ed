// How vessels answer to their flow: those with some widen or narrow, and those with none wither.
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct UpkeepLaw {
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

class Upkeep {
 public:
  Upkeep(Network& network, Tissue& tissue);

  // Changes radii, and marks the tubes that are lost.
  void age(const UpkeepLaw& law, float days);
  // Removes those, and the nodes that they leave bare. Returns whether there were any: the network must then be linked
  // again.
  bool clear_away();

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
