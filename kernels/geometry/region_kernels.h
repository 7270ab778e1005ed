// Finds which triangles are inside. Triangles are joined into regions across the edges that are not constrained, and
// each region then gets a label.
#pragma once

#include "kernels/geometry/insertion_kernels.h"
#include "kernels/graph/components.h"

namespace dynascope::geometry {

struct Regions {
  // A label is 0 until it is known. Above its lowest bit it holds the keys of the polygons that cover the region.
  static constexpr std::uint64_t kOutside = 1;

  HalfEdges edges;
  graph::UnionFind sets;  // over half-edges; a region's root is its lowest triangle
  std::uint64_t* labels;  // by half, for the roots

  [[nodiscard]] HOST_DEVICE int root(int half) const { return sets.find(edges.triangle(half)); }
  [[nodiscard]] HOST_DEVICE std::uint64_t label(int half) const {
    return edges.is_inner(half) ? atomic_read(labels[root(half)]) : kOutside;
  }
};

struct JoinRegions {
  Regions regions;
  const int* edge_segments;

  HOST_DEVICE void operator()(Index edge) const {
    const auto half = static_cast<int>(2 * edge);
    if (!regions.edges.is_inner(half) || !regions.edges.is_inner(twin(half)) || edge_segments[edge] != 0) return;
    regions.sets.unite(regions.edges.triangle(half), regions.edges.triangle(twin(half)));
  }
};

// Labels the regions that are open to the outside, and picks the constrained edges if there are polygon keys to
// propagate.
struct LabelOutside {
  Regions regions;
  const int* edge_segments;
  bool has_keys;

  HOST_DEVICE Pick operator()(int edge) const {
    if (edge_segments[edge] != 0) return {has_keys ? edge : kNone};
    // The inner half of a boundary edge is the even one.
    if (regions.edges.is_inner(2 * edge) && !regions.edges.is_inner(2 * edge + 1))
      atomic_write(regions.labels[regions.root(2 * edge)], Regions::kOutside);
    return {kNone};
  }
};

struct LabelHoles {
  Regions regions;
  TriangulationView mesh;
  const Double3* holes;
  const Container* start;

  HOST_DEVICE void operator()(Index i) const {
    const int half = mesh.locate(start->triangle(), project_xy(holes[i])).half;
    if (half != kNone) atomic_write(regions.labels[regions.root(half)], Regions::kOutside);
  }
};

// Crossing a constrained edge enters or leaves its polygons. An edge is retried until the label on one side is known.
struct PropagateLabels {
  Regions regions;
  const std::uint64_t* edge_keys;

  HOST_DEVICE Pick operator()(int edge, int /*round*/) const {
    const std::uint64_t left = regions.label(2 * edge);
    const std::uint64_t right = regions.label(2 * edge + 1);
    if (left == 0 && right == 0) return {edge};
    if (left == 0 || right == 0)
      atomic_write(regions.labels[regions.root(2 * edge + (left == 0 ? 0 : 1))], (left | right) ^ edge_keys[edge]);
    return {kNone};
  }
};

// The middle of each dropped region's first triangle, unless that is too thin to hold it.
struct EmitHoleSeeds {
  using Item = Double3;
  Regions regions;
  const Point* points;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const auto half = static_cast<int>(i);
    if (regions.labels[half] != Regions::kOutside) return;
    const Point a = points[regions.edges[half].origin];
    const Point b = points[regions.edges.end(half)];
    const Point c = points[regions.edges[half].apex];
    const Point p{as_coordinate((a.x + b.x + c.x) / 3), as_coordinate((a.y + b.y + c.y) / 3)};
    if (orientation(a, b, p) > 0 && orientation(b, c, p) > 0 && orientation(c, a, p) > 0) emit({p.x, p.y});
  }
};

// These visit the three edges that one vertex owns.
struct EmitTriangles {
  using Item = Int3;
  Regions regions;  // with no labels, every triangle is kept
  const int* labels;

  template <class Emit>
  HOST_DEVICE void operator()(Index vertex, Emit emit) const {
    for (auto half = static_cast<int>(6 * vertex); half < 6 * vertex + 6; ++half) {
      const HalfEdge here = regions.edges[half];
      if (here.apex == kNone || here.next < half || here.previous < half) continue;
      if (regions.labels != nullptr && regions.label(half) == Regions::kOutside) continue;
      emit({labels[here.origin], labels[regions.edges.end(half)], labels[here.apex]});
    }
  }
};

struct EmitConstraintEdges {
  using Item = Segment;
  HalfEdges edges;
  const int* edge_segments;
  const int* labels;

  template <class Emit>
  HOST_DEVICE void operator()(Index vertex, Emit emit) const {
    for (auto edge = static_cast<int>(3 * vertex); edge < 3 * vertex + 3; ++edge) {
      if (edge_segments[edge] != 0) emit({labels[edges[2 * edge].origin], labels[edges.end(2 * edge)]});
    }
  }
};

}  // namespace dynascope::geometry
