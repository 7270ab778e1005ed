// Discretises formulas: derivatives become reads of neighbours, and products that are added become fused operations.
//
// This alone decides how a formula is rounded, so every evaluator gives the same bits. The sums in a stencil are
// grouped so that a mirror image of the field gives the mirror image of the result, bit for bit. Temporal blocking
// relies on that.
#pragma once

#include <map>

#include "kernels/reaction/graph.h"

namespace dynascope::reaction {

// In the cells where the mask has this label, a variable takes another's value.
struct RegionValue {
  int label;
  int variable;
  int replacement;

  bool operator==(const RegionValue&) const = default;
};

struct Discretisation {
  int dimensions = 2;
  // Nine points in 2D and 27 in 3D (Patra and Karttunen, 2006), in place of five and seven.
  bool isotropic = false;
  // The plane that is 0 outside the domain, and 1 or a region's label inside it, if there is one.
  int mask_plane = kNoNode;
  // A bit for each species that has a fixed value at the mask's wall. The others have no flux through it.
  unsigned fixed_at_wall = 0;
  // The variables that a parameter map varies along x and y.
  std::array<int, 2> mapped{kNoNode, kNoNode};
  std::vector<RegionValue> region_values;  // in order of their labels

  bool operator==(const Discretisation&) const = default;
};

class Discretiser {
 public:
  static constexpr int kMaxReach = 10;

  Discretiser(const Graph& formulas, const Discretisation& discretisation)
      : formulas_(formulas), discretisation_(discretisation) {}

  // Discretises a node of the formulas, and returns the result's node in graph(). Throws InputError past a limit.
  int discretise(int formula) { return at(formula, {}); }
  // `inside` where the mask is, and `outside` elsewhere.
  int masked(int inside, int outside);

  [[nodiscard]] Graph& graph() { return graph_; }
  // Whether everything discretised so far is symmetric under reflection.
  [[nodiscard]] bool is_even() const { return is_even_; }

 private:
  int at(int formula, Int3 offset, bool on_wall = false);
  int build(const Node& node, Int3 offset, bool on_wall);
  int leaf(const Node& node, Int3 offset, bool on_wall);
  int position(int axis, Int3 offset);
  int mapped_variable(const Node& node, Int3 offset);
  int derivative(const Node& node, Int3 offset);
  int neighbour(int formula, Int3 offset, Int3 step, bool may_be_fixed = true);
  int laplacian(int formula, Int3 offset, int role);
  int div_grad(int coefficient, int formula, Int3 offset);
  int product(int a, int b);
  int sum(Op op, int a, int b);
  int per_spacing_squared(double factor, int node);

  const Graph& formulas_;
  Discretisation discretisation_;
  Graph graph_;
  std::map<std::array<int, 5>, int> placed_;
  bool is_even_ = true;
};

}  // namespace dynascope::reaction
