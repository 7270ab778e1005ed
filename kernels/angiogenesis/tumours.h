// The tumours, and their initial growth factor profiles.
#pragma once

#include "kernels/angiogenesis/model.h"

namespace dynascope::angiogenesis {

struct Tumour {
  Float3 centre{1, 0.5F, 0.5F};
  float radius = 0.1F;  // of a plane tumour: its half thickness
  bool plane = true;

  bool operator==(const Tumour&) const = default;
};

// As kernels see them. The first is held by value, so a run with one tumour allocates and loads nothing for it.
struct TumourView {
  Tumour first;
  const Tumour* others;
  int count;
  float reach;

  HOST_DEVICE Tumour operator[](int i) const {
    if (i == 0) return first;
    return others[i - 1];
  }

  static HOST_DEVICE float distance(const Tumour& tumour, Float3 position) {
    return tumour.plane ? fabsf(position.x - tumour.centre.x) : length(position - tumour.centre);
  }

  [[nodiscard]] HOST_DEVICE bool contain(Float3 position) const {
    constexpr float kRounding = 1e-6F;  // a node that lies on the surface is inside
    for (int i = 0; i < count; ++i) {
      const Tumour tumour = (*this)[i];
      if (distance(tumour, position) <= tumour.radius + kRounding) return true;
    }
    return false;
  }

  // The strongest of the round tumours' profiles. Plane ones depend on x alone, and are tabulated by the host.
  [[nodiscard]] HOST_DEVICE float round_profile(Float3 position) const {
    float strongest = 0;
    for (int i = 0; i < count; ++i) {
      const Tumour tumour = (*this)[i];
      if (tumour.plane) continue;
      const float left = (reach - distance(tumour, position)) / max(reach - tumour.radius, 1e-3F);
      strongest = max(strongest, clamp(left, 0.0F, 1.0F));
    }
    return strongest * strongest;
  }
};

}  // namespace dynascope::angiogenesis
