// New vessels: buds, tips that follow the growth factor, and their fusion into loops.
#pragma once

#include "kernels/vasculature/chemistry.h"

namespace dynascope::vasculature {

// A tip adds a tube each time it has moved this far, in µm. One time step must not move it further.
constexpr float kTipSegmentLength = 25;

struct SproutingParameters {
  float threshold = 0;   // of the growth factor, below which nothing buds or moves
  float budding = 0;     // at most, per µm of vessel and day
  float spacing = 0;     // the least distance from a bud to a junction or an end
  float speed = 0;       // µm/day
  float attraction = 0;  // the largest turn up the gradient per tube, in radians
  float wander = 0;      // the largest random turn
  float reach = 0;       // within which a tip fuses with another vessel; 0 for never
  float radius = 0;
  PelletView pellets;
};

// What a node does in a step.
struct Move {
  enum class Kind : std::uint8_t { None, Extend, Bud, Fuse, Stop };
  Kind kind = Kind::None;
  int target = kNone;
  Float3 position;
};

class Sprouting {
 public:
  Sprouting(Network& network, Tissue& tissue, std::uint64_t seed);

  // Adds nodes and tubes, and returns whether it did. The network then needs rebuild_topology().
  bool advance(const SproutingParameters& params, Index step, float now, float days);

 private:
  Network& network_;
  Tissue& tissue_;
  std::uint64_t seed_;
  Collector collector_;
  Growing<int> bin_heads_;
  Growing<int> next_in_bin_;
  Growing<int> reservations_;
  Growing<Move> moves_;
  Growing<int> growers_;
  Growing<int> fusers_;
};

}  // namespace dynascope::vasculature
