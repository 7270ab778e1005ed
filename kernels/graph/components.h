// Connected components by concurrent union and find (after Jaiganesh and Burtscher 2018, and Sutton et al. 2018).
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/launch.h"
#include "kernels/core/network.h"

namespace dynascope::graph {

// Each node's parent is a lower node of its set, or itself. So a set's root is its lowest node, in whatever order sets
// are united.
struct UnionFind {
  int* parents;

  [[nodiscard]] HOST_DEVICE int find(int node) const {
    int next = atomic_read(parents[node]);
    while (next != node) {
      const int grandparent = atomic_read(parents[next]);
      if (grandparent != next) atomic_write(parents[node], grandparent);
      node = next;
      next = grandparent;
    }
    return node;
  }

  HOST_DEVICE void unite(int one, int other) const {
    // Entries may be stale, but two that are equal always mean one component.
    int a = atomic_read(parents[one]);
    int b = atomic_read(parents[other]);
    while (a != b) {
      a = find(a);
      b = find(b);
      const int high = max(a, b);
      b = min(a, b);
      a = high == b ? b : atomic_replace(parents[high], high, b);
      if (a == high) return;
    }
  }
};

struct MakeSets {
  int* parents;

  HOST_DEVICE void operator()(Index i) const { parents[i] = static_cast<int>(i); }
};

struct UniteEndpoints {
  const Segment* segments;
  Index stride;
  UnionFind sets;

  HOST_DEVICE void operator()(Index i) const { sets.unite(segments[i * stride].from, segments[i * stride].to); }
};

// Points each node at its root. A thread writes only its own entry, so that no other thread overwrites it with a mere
// ancestor.
struct CompressPaths {
  int* parents;

  HOST_DEVICE void operator()(Index i) const {
    int node = atomic_read(parents[i]);
    for (int next = atomic_read(parents[node]); next != node; next = atomic_read(parents[node])) node = next;
    atomic_write(parents[i], node);
  }
};

// Labels each node with the lowest node of its component.
inline void label_components(Executor& executor, Index nodes, const Segment* segments, Index segment_count,
                             int* labels) {
  for_each(executor, nodes, MakeSets{labels});
  // In a dense graph a sample of the edges unites most nodes, and each other edge then costs two reads.
  if (const Index stride = segment_count / max<Index>(nodes, 1); stride >= 2) {
    for_each(executor, segment_count / stride, UniteEndpoints{segments, stride, {labels}});
    for_each(executor, nodes, CompressPaths{labels});
  }
  for_each(executor, segment_count, UniteEndpoints{segments, 1, {labels}});
  for_each(executor, nodes, CompressPaths{labels});
}

}  // namespace dynascope::graph
