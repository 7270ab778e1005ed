// Formulas as a directed acyclic graph, with common subexpressions shared. A node's operands come before it.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "kernels/reaction/arguments.h"

namespace dynascope::reaction {

constexpr int kNoNode = -1;

// The isotropic bi-Laplacian is not the isotropic Laplacian taken twice, but the compact stencil applied to an
// over-corrected one.
enum LaplacianRole : std::uint8_t { Alone, OuterOfTwo, InnerOfTwo };

struct Node {
  Op op;
  std::array<int, 4> operands{kNoNode, kNoNode, kNoNode, kNoNode};
  int index = 0;  // the variable, the plane, the axis, the call of noise, or the LaplacianRole
  Int3 offset;
  double value = 0;

  bool operator==(const Node&) const = default;
};

class Graph {
 public:
  static constexpr int kMaxNodes = 12'000;

  // These throw InputError past kMaxNodes.
  int add(const Node& node);
  int make(Op op, int a, int b = kNoNode, int c = kNoNode, int d = kNoNode) { return add({op, {a, b, c, d}}); }
  int constant(double value) { return add({.op = Op::Constant, .value = value}); }
  int variable(int index) { return add({.op = Op::Variable, .index = index}); }
  int read(int plane, Int3 offset = {}) { return add({.op = Op::Read, .index = plane, .offset = offset}); }
  int position(int axis, Int3 offset = {}) { return add({.op = Op::Position, .index = axis, .offset = offset}); }

  [[nodiscard]] const Node& operator[](int node) const { return nodes_[node]; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  // Whether it is the same in every cell.
  [[nodiscard]] bool is_uniform(int node) const { return !properties_[node].varies; }
  // A bit for each plane that it depends on.
  [[nodiscard]] unsigned planes_read(int node) const { return properties_[node].planes; }
  [[nodiscard]] bool uses_time(int node) const { return properties_[node].uses_time; }
  [[nodiscard]] bool uses_step(int node) const { return properties_[node].uses_step; }
  // Whether it depends on noise that is drawn in each step.
  [[nodiscard]] bool draws(int node) const { return properties_[node].draws; }
  [[nodiscard]] bool is_timed(int node) const { return uses_time(node) || draws(node); }
  // Whether it can jump as the state or the time moves on.
  [[nodiscard]] bool jumps(int node) const { return properties_[node].jumps; }

  bool operator==(const Graph& other) const { return nodes_ == other.nodes_; }

 private:
  struct Properties {
    bool varies = false;
    bool uses_time = false;
    bool uses_step = false;
    bool draws = false;
    bool jumps = false;
    unsigned planes = 0;
  };

  std::vector<Node> nodes_;
  std::vector<Properties> properties_;
  std::map<std::tuple<Op, std::array<int, 4>, std::array<int, 4>, std::uint64_t>, int> known_;
};

}  // namespace dynascope::reaction
