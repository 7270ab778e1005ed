// The tumours, and their initial growth factor profiles.
#pragma once

#include "kernels/angiogenesis/model.h"

namespace dynascope::angiogenesis {

struct Tumour {
  Float3 centre{1, 0.5F, 0.5F};
  float radius = 0.1F;  // of a plane tumour: its half thickness
  bool plane = true;

  bool operator==(const Tumour&) const = default;

  [[nodiscard]] HOST_DEVICE bool contains(Float3 position) const {
    constexpr float kRounding = 1e-6F;  // a node that lies on the surface is inside
    return (plane ? fabsf(position.x - centre.x) : length(position - centre)) <= radius + kRounding;
  }

  // Of a round one: 1 inside it, falling linearly to 0 at `reach` from its centre. Of a plane one: 0.
  [[nodiscard]] HOST_DEVICE float nearness(Float3 position, float reach) const {
    if (plane) return 0;
    return clamp((reach - length(position - centre)) / max(reach - radius, 1e-3F), 0.0F, 1.0F);
  }
};

// As kernels see them. The first is held by value, so a run with one tumour allocates and loads nothing for it.
struct TumourView {
  Tumour first;
  const Tumour* others;
  int count;
  float reach;

  [[nodiscard]] HOST_DEVICE bool contain(Float3 position) const {
    bool is_inside = count > 0 && first.contains(position);
    for (int i = 0; !is_inside && i < count - 1; ++i) is_inside = others[i].contains(position);
    return is_inside;
  }

  // The strongest of the round tumours' profiles. Plane ones depend on x alone, and are tabulated by the host.
  [[nodiscard]] HOST_DEVICE float round_profile(Float3 position) const {
    float strongest = count > 0 ? first.nearness(position, reach) : 0;
    for (int i = 0; i < count - 1; ++i) strongest = max(strongest, others[i].nearness(position, reach));
    return strongest * strongest;
  }
};

}  // namespace dynascope::angiogenesis
