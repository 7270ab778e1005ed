// Connected components by concurrent union and find (after Jaiganesh and Burtscher 2018, and Sutton et al. 2018).
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/launch.h"
#include "kernels/core/network.h"

namespace dynascope::graph {

// A node points to a lower one of its component, or to itself.
struct Forest {
  int* above;

  [[nodiscard]] HOST_DEVICE int root(int node) const {
    int next = atomic_read(above[node]);
    while (next != node) {
      const int beyond = atomic_read(above[next]);
      if (beyond != next) atomic_write(above[node], beyond);
      node = next;
      next = beyond;
    }
    return node;
  }

  HOST_DEVICE void join(int one, int other) const {
    // Entries may be stale, but two that are equal always mean one component.
    int a = atomic_read(above[one]);
    int b = atomic_read(above[other]);
    while (a != b) {
      a = root(a);
      b = root(b);
      const int high = max(a, b);
      b = min(a, b);
      a = high == b ? b : atomic_replace(above[high], high, b);
      if (a == high) return;
    }
  }
};

struct PlantForest {
  int* above;

  HOST_DEVICE void operator()(Index i) const { above[i] = static_cast<int>(i); }
};

struct JoinEnds {
  const Segment* segments;
  Index stride;
  Forest forest;

  HOST_DEVICE void operator()(Index i) const { forest.join(segments[i * stride].from, segments[i * stride].to); }
};

// Each node writes only its own entry, so none is left short of its root.
struct Flatten {
  int* above;

  HOST_DEVICE void operator()(Index i) const {
    int node = atomic_read(above[i]);
    for (int next = atomic_read(above[node]); next != node; next = atomic_read(above[node])) node = next;
    atomic_write(above[i], node);
  }
};

// Labels each node with the lowest node of its component.
inline void label_components(Executor& executor, Index nodes, const Segment* segments, Index segment_count,
                             int* labels) {
  for_each(executor, nodes, PlantForest{labels});
  // In a dense graph a sample joins most nodes, and then each other edge costs two reads.
  if (const Index stride = segment_count / max<Index>(nodes, 1); stride >= 2) {
    for_each(executor, segment_count / stride, JoinEnds{segments, stride, {labels}});
    for_each(executor, nodes, Flatten{labels});
  }
  for_each(executor, segment_count, JoinEnds{segments, 1, {labels}});
  for_each(executor, nodes, Flatten{labels});
}

}  // namespace dynascope::graph
