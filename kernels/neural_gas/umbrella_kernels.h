// Triangles from the graph.
//
// Each unit puts the units that are few edges away in its tangent plane, and finds its Delaunay neighbours there: its
// umbrella. A triangle stands if it is in the umbrellas of all three corners, so no edge gets more than two.
#pragma once

#include "kernels/neural_gas/forest.h"
#include "kernels/neural_gas/spread.h"

namespace dynascope::neural_gas {

struct Umbrella {
  static constexpr int kMaxRibs = 14;
  Float3 normal;
  int count;
  std::uint32_t panels;  // bit k: the triangle with ribs k and k + 1 stands
  int ribs[kMaxRibs];    // anticlockwise about the normal; kNone where the surface ends

  [[nodiscard]] HOST_DEVICE int next(int k) const { return k + 1 == count ? 0 : k + 1; }
  [[nodiscard]] HOST_DEVICE int previous(int k) const { return (k == 0 ? count : k) - 1; }
  [[nodiscard]] HOST_DEVICE bool has_panel(int k) const { return (panels >> k & 1U) != 0; }
  [[nodiscard]] HOST_DEVICE int place_of(int unit) const {
    for (int k = 0; k < count; ++k) {
      if (ribs[k] == unit) return k;
    }
    return kNone;
  }
  // Whether rib b comes just after rib a.
  [[nodiscard]] HOST_DEVICE bool turns(int a, int b) const {
    const int k = place_of(a);
    return k != kNone && ribs[next(k)] == b;
  }
  [[nodiscard]] HOST_DEVICE bool has_edge(int unit) const {
    const int k = place_of(unit);
    return k != kNone && (has_panel(k) || has_panel(previous(k)));
  }
};

struct OpenUmbrellas {
  static constexpr int kMaxNear = 36;
  // A ring of false neighbours, this many mean edges away, ends the umbrella at the surface's rim.
  static constexpr int kGhosts = 6;
  static constexpr float kGhostDistance = 3.5F;

  Net net;
  Umbrella* umbrellas;

  struct Near {
    int units[kMaxNear];
    int count = 0;
  };

  // Breadth first.
  [[nodiscard]] HOST_DEVICE Near gather(int centre) const {
    Near near;
    for (int done = -1; done < near.count && near.count < kMaxNear; ++done) {
      net.links[done < 0 ? centre : near.units[done]].for_each([&](int unit) {
        bool is_new = unit != centre && near.count < kMaxNear;
        for (int k = 0; k < near.count; ++k) is_new &= near.units[k] != unit;
        if (is_new) near.units[near.count++] = unit;
      });
    }
    return near;
  }

  // Inverted in a circle about the unit, its Delaunay neighbours are the corners of the convex hull.
  static HOST_DEVICE void wrap(const Near& near, const Float3* inverted, Umbrella& umbrella) {
    const int count = near.count + kGhosts;
    int start = 0;
    for (int k = 1; k < count; ++k) start = squared(inverted[k]) > squared(inverted[start]) ? k : start;
    std::uint64_t taken = 0;
    for (int corner = start; umbrella.count < Umbrella::kMaxRibs && (taken >> corner & 1U) == 0;) {
      taken |= std::uint64_t{1} << corner;
      umbrella.ribs[umbrella.count++] = corner < near.count ? near.units[corner] : kNone;
      int next = corner == 0 ? 1 : 0;
      for (int k = 0; k < count; ++k) {
        if (cross(inverted[next] - inverted[corner], inverted[k] - inverted[corner]).z < 0) next = k;
      }
      if (next == start) return;
      corner = next;
    }
    umbrella.count = 0;
  }

  HOST_DEVICE void operator()(Index i) const {
    Umbrella& umbrella = umbrellas[i] = {};
    const Near near = gather(static_cast<int>(i));
    const Float3 centre = net.units[i].position;
    float span = 0;
    float degree = 0;
    net.links[i].for_each([&](int unit) {
      span += length(net.units[unit].position - centre);
      ++degree;
    });
    if (near.count < 2 || span < 1e-12F) return;
    const auto offset = [&](int k) { return (net.units[near.units[k]].position - centre) * (degree / span); };

    Spread spread;
    for (int k = 0; k < near.count; ++k) {
      const float fade = 1 / (1 + squared(offset(k)));
      spread.add(offset(k), fade * fade * fade);
    }
    const Float3 normal = umbrella.normal = spread.normal();
    const Float3 east = direction_of(cross(normal, fabsf(normal.x) < 0.6F ? Float3{1, 0, 0} : Float3{0, 1, 0}));
    const Float3 north = cross(normal, east);

    Float3 inverted[kMaxNear + kGhosts];
    for (int k = 0; k < near.count; ++k) {
      // Each keeps its true distance. One that lies nearly along the normal goes to the middle, where it is no corner.
      const Float3 flat{dot(offset(k), east), dot(offset(k), north), 0};
      const bool counts = squared(flat) > 0.2F * squared(offset(k)) + 1e-8F;
      inverted[k] = counts ? flat * (1 / (length(flat) * length(offset(k)))) : Float3{};
    }
    Float3 ghost{1 / kGhostDistance, 0, 0};
    for (int k = 0; k < kGhosts; ++k) {
      inverted[near.count + k] = ghost;
      ghost = {0.5F * ghost.x - 0.8660254F * ghost.y, 0.8660254F * ghost.x + 0.5F * ghost.y, 0};
    }
    wrap(near, inverted, umbrella);
  }
};

struct AgreeOnPanels {
  const Links* links;
  Umbrella* umbrellas;
  bool are_oriented;

  HOST_DEVICE void operator()(Index i) const {
    const auto a = static_cast<int>(i);
    Umbrella& own = umbrellas[a];
    const auto agrees = [&](int unit, int first, int second) {
      return umbrellas[unit].turns(first, second) || (!are_oriented && umbrellas[unit].turns(second, first));
    };
    std::uint32_t panels = 0;
    for (int k = 0; k < own.count; ++k) {
      const int b = own.ribs[k];
      const int c = own.ribs[own.next(k)];
      // One with no learned edge would bridge a gap in the cloud.
      if (b != kNone && c != kNone && agrees(b, c, a) && agrees(c, a, b) &&
          (links[a].has(b) || links[a].has(c) || links[b].has(c)))
        panels |= 1U << k;
    }
    own.panels = panels;
  }
};

// For Forest. Two units are opposed if they go round a shared triangle in opposite ways.
struct PanelGraph {
  const Umbrella* umbrellas;

  template <class Visit>
  HOST_DEVICE void operator()(int a, Visit visit) const {
    const Umbrella& own = umbrellas[a];
    for (int k = 0; k < own.count; ++k) {
      if (!own.has_panel(k)) continue;
      const int b = own.ribs[k];
      const int c = own.ribs[own.next(k)];
      visit(b, fabsf(dot(own.normal, umbrellas[b].normal)), !umbrellas[b].turns(c, a));
      visit(c, fabsf(dot(own.normal, umbrellas[c].normal)), !umbrellas[c].turns(a, b));
    }
  }
};

// A patch faces the way that the input's normals do or, with none, away from a point below the cloud. For a closed one
// that is outwards wherever the point is, and for open ground it is up.
struct VoteOnSides {
  const Unit* units;
  const Umbrella* umbrellas;
  const Root* roots;
  const Float3* given_normals;  // may be null
  Index* votes;

  HOST_DEVICE void operator()(Index i) const {
    const Umbrella& own = umbrellas[i];
    const Float3 centre = units[i].position;
    Float3 area;
    for (int k = 0; k < own.count; ++k) {
      if (own.has_panel(k))
        area = area + cross(units[own.ribs[k]].position - centre, units[own.ribs[own.next(k)]].position - centre);
    }
    const float vote = dot(area, given_normals != nullptr ? given_normals[i] : centre + Float3{0, 0, 1}) * 0x1p44F;
    if (own.panels != 0) atomic_add(votes[roots[i].vertex()], static_cast<Index>(roots[i].is_opposed() ? -vote : vote));
  }
};

struct FlipUmbrellas {
  Umbrella* umbrellas;
  const Root* roots;
  const Index* votes;

  HOST_DEVICE void operator()(Index i) const {
    if (roots[i].is_opposed() == (votes[roots[i].vertex()] < 0)) return;
    Umbrella& own = umbrellas[i];
    own.normal = own.normal * -1;
    for (int low = 0, high = own.count - 1; low < high; ++low, --high) {
      const int rib = own.ribs[low];
      own.ribs[low] = own.ribs[high];
      own.ribs[high] = rib;
    }
  }
};

}  // namespace dynascope::neural_gas
