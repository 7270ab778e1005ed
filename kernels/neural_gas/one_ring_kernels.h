// Surface reconstruction from the network, by local Delaunay triangulations.
//
// Each unit projects the units within a few edges onto its tangent plane, and finds its Delaunay neighbours there: its
// one-ring. A triangle is kept if it is in the one-rings of all three corners, so no edge gets more than two.
#pragma once

#include "kernels/neural_gas/covariance.h"
#include "kernels/neural_gas/spanning_forest.h"

namespace dynascope::neural_gas {

struct OneRing {
  static constexpr int kMaxNeighbours = 14;
  Float3 normal;
  int count;
  std::uint32_t faces;             // bit k: the triangle with neighbours k and k + 1 is kept
  int neighbours[kMaxNeighbours];  // anticlockwise about the normal; kNone where the surface ends

  [[nodiscard]] HOST_DEVICE int next(int k) const { return k + 1 == count ? 0 : k + 1; }
  [[nodiscard]] HOST_DEVICE int previous(int k) const { return (k == 0 ? count : k) - 1; }
  [[nodiscard]] HOST_DEVICE bool has_face(int k) const { return (faces >> k & 1U) != 0; }
  [[nodiscard]] HOST_DEVICE int place_of(int unit) const {
    for (int k = 0; k < count; ++k) {
      if (neighbours[k] == unit) return k;
    }
    return kNone;
  }
  // Whether neighbour b directly follows neighbour a.
  [[nodiscard]] HOST_DEVICE bool turns(int a, int b) const {
    const int k = place_of(a);
    return k != kNone && neighbours[next(k)] == b;
  }
  [[nodiscard]] HOST_DEVICE bool has_edge(int unit) const {
    const int k = place_of(unit);
    return k != kNone && (has_face(k) || has_face(previous(k)));
  }
};

struct BuildOneRings {
  static constexpr int kMaxNear = 36;
  // A ring of ghost points, this many mean edge lengths away, closes the one-ring at the surface's boundary.
  static constexpr int kGhosts = 6;
  static constexpr float kGhostDistance = 3.5F;

  NetworkArrays net;
  OneRing* rings;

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

  // After inversion in a circle about the unit, its Delaunay neighbours are the vertices of the convex hull.
  static HOST_DEVICE void wrap(const Near& near, const Float3* inverted, OneRing& ring) {
    const int count = near.count + kGhosts;
    int start = 0;
    for (int k = 1; k < count; ++k) start = squared(inverted[k]) > squared(inverted[start]) ? k : start;
    std::uint64_t taken = 0;
    for (int corner = start; ring.count < OneRing::kMaxNeighbours && (taken >> corner & 1U) == 0;) {
      taken |= std::uint64_t{1} << corner;
      ring.neighbours[ring.count++] = corner < near.count ? near.units[corner] : kNone;
      int next = corner == 0 ? 1 : 0;
      for (int k = 0; k < count; ++k) {
        if (cross(inverted[next] - inverted[corner], inverted[k] - inverted[corner]).z < 0) next = k;
      }
      if (next == start) return;
      corner = next;
    }
    ring.count = 0;
  }

  HOST_DEVICE void operator()(Index i) const {
    OneRing& ring = rings[i] = {};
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

    Covariance covariance;
    for (int k = 0; k < near.count; ++k) {
      const float fade = 1 / (1 + squared(offset(k)));
      covariance.add(offset(k), fade * fade * fade);
    }
    const Float3 normal = ring.normal = covariance.normal();
    const Float3 east = direction_of(cross(normal, fabsf(normal.x) < 0.6F ? Float3{1, 0, 0} : Float3{0, 1, 0}));
    const Float3 north = cross(normal, east);

    Float3 inverted[kMaxNear + kGhosts];
    for (int k = 0; k < near.count; ++k) {
      // Each keeps its true distance. One that lies nearly along the normal is put at the origin, where it is not on
      // the hull.
      const Float3 flat{dot(offset(k), east), dot(offset(k), north), 0};
      const bool counts = squared(flat) > 0.2F * squared(offset(k)) + 1e-8F;
      inverted[k] = counts ? flat * (1 / (length(flat) * length(offset(k)))) : Float3{};
    }
    Float3 ghost{1 / kGhostDistance, 0, 0};
    for (int k = 0; k < kGhosts; ++k) {
      inverted[near.count + k] = ghost;
      ghost = {0.5F * ghost.x - 0.8660254F * ghost.y, 0.8660254F * ghost.x + 0.5F * ghost.y, 0};
    }
    wrap(near, inverted, ring);
  }
};

struct KeepConsistentFaces {
  const Links* links;
  OneRing* rings;
  bool are_oriented;

  HOST_DEVICE void operator()(Index i) const {
    const auto a = static_cast<int>(i);
    OneRing& own = rings[a];
    const auto agrees = [&](int unit, int first, int second) {
      return rings[unit].turns(first, second) || (!are_oriented && rings[unit].turns(second, first));
    };
    std::uint32_t faces = 0;
    for (int k = 0; k < own.count; ++k) {
      const int b = own.neighbours[k];
      const int c = own.neighbours[own.next(k)];
      // One with no learned edge would bridge a gap in the cloud.
      if (b != kNone && c != kNone && agrees(b, c, a) && agrees(c, a, b) &&
          (links[a].has(b) || links[a].has(c) || links[b].has(c)))
        faces |= 1U << k;
    }
    own.faces = faces;
  }
};

// The graph for SpanningForest. Two units are opposed if they traverse a shared triangle in opposite directions.
struct FaceGraph {
  const OneRing* rings;

  template <class Visit>
  HOST_DEVICE void operator()(int a, Visit visit) const {
    const OneRing& own = rings[a];
    for (int k = 0; k < own.count; ++k) {
      if (!own.has_face(k)) continue;
      const int b = own.neighbours[k];
      const int c = own.neighbours[own.next(k)];
      visit(b, fabsf(dot(own.normal, rings[b].normal)), !rings[b].turns(c, a));
      visit(c, fabsf(dot(own.normal, rings[c].normal)), !rings[c].turns(a, b));
    }
  }
};

// A patch faces the way that the input's normals do or, with none, away from a point below the cloud. For a closed one
// that is outwards wherever the point is, and for open ground it is up.
struct VoteOnOrientation {
  const Unit* units;
  const OneRing* rings;
  const Root* roots;
  const Float3* given_normals;  // may be null
  Index* votes;

  HOST_DEVICE void operator()(Index i) const {
    const OneRing& own = rings[i];
    const Float3 centre = units[i].position;
    Float3 area;
    for (int k = 0; k < own.count; ++k) {
      if (own.has_face(k))
        area = area +
               cross(units[own.neighbours[k]].position - centre, units[own.neighbours[own.next(k)]].position - centre);
    }
    const float vote = dot(area, given_normals != nullptr ? given_normals[i] : centre + Float3{0, 0, 1}) * 0x1p44F;
    if (own.faces != 0) atomic_add(votes[roots[i].vertex()], static_cast<Index>(roots[i].is_opposed() ? -vote : vote));
  }
};

struct FlipOneRings {
  OneRing* rings;
  const Root* roots;
  const Index* votes;

  HOST_DEVICE void operator()(Index i) const {
    if (roots[i].is_opposed() == (votes[roots[i].vertex()] < 0)) return;
    OneRing& own = rings[i];
    own.normal = own.normal * -1;
    for (int low = 0, high = own.count - 1; low < high; ++low, --high) {
      const int neighbour = own.neighbours[low];
      own.neighbours[low] = own.neighbours[high];
      own.neighbours[high] = neighbour;
    }
  }
};

}  // namespace dynascope::neural_gas
