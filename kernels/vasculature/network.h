// Blood vessels as a graph of straight tubes. Lengths are in µm, pressures in mmHg, flows in µm³/s and ages in days.
#pragma once

#include <vector>

#include "kernels/core/state.h"
#include "kernels/graph/chains.h"

namespace dynascope::vasculature {

constexpr float kPi = 3.14159265F;
constexpr float kPascalsPerMmHg = 133.322F;
constexpr double kNanolitresPerMinute = 6e-5;  // in 1 µm³/s
constexpr double kSecondsPerDay = 86400;

// Node and Tube are stored byte for byte in checkpoints, so they have no padding.
struct Node {
  double pressure = 0;
  Float3 position;
  Float3 heading;       // of a live tip; otherwise zero
  float travelled = 0;  // by a tip, towards its next node
  int sprout = kNone;   // the id of its sprout's first node; none if it was there at the start
  int id = 0;           // stable over the whole run
  int is_boundary = 0;  // its pressure is given, and blood may enter or leave there

  [[nodiscard]] HOST_DEVICE bool is_tip() const { return !(heading == Float3{}); }
};

struct Tube {
  double flow = 0;  // from its first node
  double haematocrit = 0;
  Segment ends{};
  float length = 0;
  float radius = 0;
  float born = 0;
  float idle = 0;                 // the time since it was last perfused
  float viscous_haematocrit = 0;  // follows the haematocrit, with a lag that damps their feedback
  float shear = 0;                // at the wall, in Pa
  float oxygen = 0;               // in the blood, in mmHg
  float unused[2]{};              // checkpoints have room for these
  int id = 0;
  int source = kNone;  // the index of the initial vessel that it is part of
  int is_fixed = 0;    // it neither adapts nor regresses
};
static_assert(sizeof(Node) == 48 && sizeof(Tube) == 72);

struct NetworkBuilder {
  std::vector<Node> nodes;
  std::vector<Tube> tubes;

  int add_node(Float3 position);
  void set_boundary_pressure(int node, double pressure);
  Tube& add_tube(int from, int to, float radius, int source);
};

// The range of a component's boundary pressures.
struct PressureRange {
  float low;
  float high;

  [[nodiscard]] HOST_DEVICE bool has_boundary() const { return low <= high; }
  [[nodiscard]] HOST_DEVICE bool drives_flow() const { return low < high; }
};

struct Vessels {
  Node* nodes;
  Tube* tubes;
  graph::ChainsView chains;
  const int* components;                 // of each node: the lowest node of its component
  const PressureRange* pressure_ranges;  // indexed by component

  [[nodiscard]] HOST_DEVICE PressureRange pressure_range(int node) const { return pressure_ranges[components[node]]; }
  [[nodiscard]] HOST_DEVICE int degree(int node) const { return chains.adjacency.degree(node); }
  [[nodiscard]] HOST_DEVICE Float3 middle(const Tube& tube) const {
    return (nodes[tube.ends.from].position + nodes[tube.ends.to].position) * 0.5F;
  }
  [[nodiscard]] HOST_DEVICE double pressure(const Tube& tube) const {
    return (nodes[tube.ends.from].pressure + nodes[tube.ends.to].pressure) / 2;
  }
};

class Network {
 public:
  static constexpr Index kMaxTubes = 8'000'000;
  // Including the solvers' arrays and those for drawing and export.
  static constexpr double kBytesPerTube = 700;

  Network(Executor& executor, const NetworkBuilder& plan);

  // Rebuilds the chains and components, after nodes or tubes have been added or removed.
  void rebuild_topology();
  void list_state(StateVisitor& visitor);

  [[nodiscard]] Vessels view() const {
    return {nodes.data(), tubes.data(), chains_.view(), components_.data(), pressure_ranges_.data()};
  }
  [[nodiscard]] const graph::Chains& chains() const { return chains_; }
  // A contiguous copy of the tubes' flows.
  [[nodiscard]] double* flows() const { return flows_.data(); }

  Executor& executor;
  Growing<Node> nodes;
  Growing<Tube> tubes;
  Index next_node_id;
  Index next_tube_id;

 private:
  Growing<Segment> ends_;
  Growing<double> flows_;
  Growing<std::uint8_t> is_boundary_;
  Growing<int> components_;
  Growing<PressureRange> pressure_ranges_;
  graph::Chains chains_;
};

struct CopyOutTubes {
  const Tube* tubes;
  Segment* ends;
  double* flows;

  HOST_DEVICE void operator()(Index i) const {
    ends[i] = tubes[i].ends;
    flows[i] = tubes[i].flow;
  }
};

struct CopyOutNodes {
  const Node* nodes;
  std::uint8_t* is_boundary;
  PressureRange* pressure_ranges;

  HOST_DEVICE void operator()(Index i) const {
    is_boundary[i] = nodes[i].is_boundary != 0 ? 1 : 0;
    pressure_ranges[i] = {1e30F, -1e30F};
  }
};

struct FindPressureRanges {
  const Node* nodes;
  const int* components;
  PressureRange* pressure_ranges;

  HOST_DEVICE void operator()(Index i) const {
    if (nodes[i].is_boundary == 0) return;
    const auto pressure = static_cast<float>(nodes[i].pressure);
    atomic_apply(&pressure_ranges[components[i]].low, [pressure](float seen) { return min(seen, pressure); });
    atomic_apply(&pressure_ranges[components[i]].high, [pressure](float seen) { return max(seen, pressure); });
  }
};

}  // namespace dynascope::vasculature
