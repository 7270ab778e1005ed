// The tumours, and their initial growth factor profiles.
#pragma once

#include "kernels/angiogenesis/model.h"

namespace dynascope::angiogenesis {

constexpr int kMaxTumours = 4;

struct Tumour {
  Float3 centre{1, 0.5F, 0.5F};
  float radius = 0.1F;  // of a plane tumour: its half thickness
  bool plane = true;

  bool operator==(const Tumour&) const = default;
};

struct Tumours {
  Tumour list[kMaxTumours];
  int count = 1;
  float reach = 1.7281153F;  // nu: where a round tumour's growth factor falls to zero

  bool operator==(const Tumours&) const = default;

  static HOST_DEVICE float distance(const Tumour& tumour, Float3 position) {
    return tumour.plane ? fabsf(position.x - tumour.centre.x) : length(position - tumour.centre);
  }

  [[nodiscard]] HOST_DEVICE bool contain(Float3 position) const {
    constexpr float kRounding = 1e-6F;  // a node that lies on the surface is inside
    for (int i = 0; i < count; ++i) {
      if (distance(list[i], position) <= list[i].radius + kRounding) return true;
    }
    return false;
  }

  // The strongest of the round tumours' profiles. Plane ones depend on x alone, and are tabulated by the host.
  [[nodiscard]] HOST_DEVICE float round_profile(Float3 position) const {
    float strongest = 0;
    for (int i = 0; i < count; ++i) {
      if (list[i].plane) continue;
      const float left = (reach - distance(list[i], position)) / max(reach - list[i].radius, 1e-3F);
      strongest = max(strongest, clamp(left, 0.0F, 1.0F));
    }
    return strongest * strongest;
  }

  // The least x that a tumour reaches.
  [[nodiscard]] float near_edge() const {
    float edge = 1;
    for (int i = 0; i < count; ++i) edge = min(edge, list[i].centre.x - list[i].radius);
    return edge;
  }
};

}  // namespace dynascope::angiogenesis
