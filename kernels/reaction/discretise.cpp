#include "kernels/reaction/discretise.h"

#include <string>

#include "kernels/core/error.h"
#include "kernels/reaction/variables.h"

namespace dynascope::reaction {

int Discretiser::masked(int inside, int outside) {
  return discretisation_.mask_plane == kNoNode
             ? inside
             : graph_.make(Op::Select, graph_.read(discretisation_.mask_plane), inside, outside);
}

int Discretiser::at(int formula, Int3 offset, bool on_wall) {
  on_wall = on_wall && (formulas_.planes_read(formula) & discretisation_.fixed_at_wall) != 0;
  const std::array key{formula, offset.x, offset.y, offset.z, on_wall ? 1 : 0};
  if (const auto found = placed_.find(key); found != placed_.end()) return found->second;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(offset[axis]) > kMaxReach)
      throw InputError("the equations reach further than the limit of " + std::to_string(kMaxReach) + " cells");
  }
  // Formulas that cancel to few nodes must not take unlimited time either.
  if (placed_.size() > 20 * std::size_t{Graph::kMaxNodes})
    throw InputError("the equations nest too many derivatives. The limit is " + std::to_string(Graph::kMaxNodes) +
                     " terms");
  const int placed = build(formulas_[formula], offset, on_wall);
  return placed_[key] = placed;
}

int Discretiser::leaf(const Node& node, Int3 offset, bool on_wall) {
  if (node.op == Op::Position) return position(node.index, offset);
  if (node.op == Op::Read) {
    return on_wall ? graph_.variable(variable::kWallValue + node.index) : graph_.read(node.index, offset);
  }
  if (node.op != Op::Variable) return graph_.add(node);
  int value = mapped_variable(node, offset);
  for (const auto& [label, replaced, replacement] : discretisation_.region_values) {
    if (replaced != node.index) continue;
    const int here = graph_.read(discretisation_.mask_plane, offset);
    const int is_within = graph_.make(Op::Equal, here, graph_.constant(label));
    value = graph_.make(Op::Select, is_within, graph_.variable(replacement), value);
  }
  return value;
}

int Discretiser::position(int axis, Int3 offset) {
  return axis < discretisation_.dimensions ? graph_.position(axis, unit_step(axis) * offset[axis]) : graph_.constant(0);
}

int Discretiser::mapped_variable(const Node& node, Int3 offset) {
  for (int axis = 0; axis < 2; ++axis) {
    if (discretisation_.mapped[axis] != node.index) continue;
    const int slope = graph_.variable(variable::kMapSlope + axis);
    const int along = position(axis, offset);
    return graph_.make(Op::MultiplyAdd, slope, along, graph_.variable(variable::kMapStart + axis));
  }
  return graph_.add(node);
}

int Discretiser::derivative(const Node& node, Int3 offset) {
  if (node.op == Op::Laplacian) return laplacian(node.operands[0], offset, node.index);
  if (node.op == Op::DivGrad) return div_grad(node.operands[0], node.operands[1], offset);
  is_even_ = false;
  Int3 step;
  for (int axis = 0; axis < discretisation_.dimensions; ++axis) step[axis] = node.offset[axis];
  return step == Int3{} ? at(node.operands[0], offset) : neighbour(node.operands[0], offset, step);
}

int Discretiser::build(const Node& node, Int3 offset, bool on_wall) {
  if (node.op >= Op::Constant) return leaf(node, offset, on_wall);
  // A field that is odd about the wall has no curvature there.
  if (on_wall && (node.op == Op::Laplacian || node.op == Op::DivGrad)) return graph_.constant(0);
  if (on_wall && node.op == Op::Shift) return at(node.operands[0], offset, true);
  if (node.op >= Op::Laplacian) return derivative(node, offset);
  Node placed = node;
  for (int& operand : placed.operands) operand = operand == kNoNode ? kNoNode : at(operand, offset, on_wall);
  const auto [a, b, c, d] = placed.operands;
  if (node.op == Op::Multiply) return product(a, b);
  if (node.op == Op::Add || node.op == Op::Subtract) return sum(node.op, a, b);
  if (node.op == Op::Divide && graph_.is_uniform(b) && graph_.planes_read(a) != 0) {
    return product(graph_.make(Op::Divide, graph_.constant(1), b), a);
  }
  return graph_.add(placed);
}

// Uniform factors are moved to the front, so that the host multiplies them.
int Discretiser::product(int a, int b) {
  if (graph_.is_uniform(b)) std::swap(a, b);
  if (const Node inner = graph_[b]; graph_.is_uniform(a) && !graph_.is_uniform(b) && inner.op == Op::Multiply &&
                                    graph_.is_uniform(inner.operands[0])) {
    return graph_.make(Op::Multiply, graph_.make(Op::Multiply, a, inner.operands[0]), inner.operands[1]);
  }
  return graph_.make(Op::Multiply, a, b);
}

int Discretiser::sum(Op op, int a, int b) {
  const auto fuses = [&](int node) { return graph_[node].op == Op::Multiply && !graph_.is_uniform(node); };
  // Equal products must cancel exactly, which they would not if only one were rounded.
  const bool is_difference_of_like =
      op == Op::Subtract && fuses(a) && fuses(b) &&
      (graph_[a].operands[0] == graph_[b].operands[0] || graph_[a].operands[1] == graph_[b].operands[1]);
  if (is_difference_of_like || (!fuses(a) && !fuses(b))) return graph_.make(op, a, b);
  const bool left = fuses(a);
  const Node factors = graph_[left ? a : b];
  const Op subtracting = left ? Op::MultiplySubtract : Op::NegatedMultiplyAdd;
  return graph_.make(op == Op::Add ? Op::MultiplyAdd : subtracting, factors.operands[0], factors.operands[1],
                     left ? b : a);
}

// Beyond the mask's wall a field is its own mirror image, as beyond a face.
int Discretiser::neighbour(int formula, Int3 offset, Int3 step, bool may_be_fixed) {
  const int there = at(formula, offset + step);
  if (discretisation_.mask_plane == kNoNode) return there;
  int image = at(formula, offset);
  if (const int wall = at(formula, offset, may_be_fixed); wall != image) {
    image = graph_.make(Op::MultiplySubtract, graph_.constant(2), wall, image);
  }
  return graph_.make(Op::Select, graph_.read(discretisation_.mask_plane, offset + step), there, image);
}

int Discretiser::per_spacing_squared(double factor, int node) {
  const int spacing = graph_.variable(variable::kSpacing);
  const int area = graph_.make(Op::Multiply, spacing, spacing);
  return graph_.make(Op::Multiply, graph_.make(Op::Divide, graph_.constant(factor), area), node);
}

// Neighbours are taken in twos and fours, less as many times the centre. That is exactly zero in a uniform field.
int Discretiser::laplacian(int formula, Int3 offset, int role) {
  constexpr Int3 kX{1, 0, 0};
  constexpr Int3 kY{0, 1, 0};
  constexpr Int3 kZ{0, 0, 1};
  const int centre = at(formula, offset);
  const auto excess = [&](std::initializer_list<Int3> steps) {
    Node total{steps.size() == 2 ? Op::Add : Op::SumOfFour};
    int count = 0;
    for (const Int3 step : steps) total.operands[count++] = neighbour(formula, offset, step);
    const int neighbours = graph_.add(total);
    return graph_.make(Op::MultiplyAdd, graph_.constant(-count), centre, neighbours);
  };
  const auto diagonals = [&](Int3 a, Int3 b, Int3 middle = {}) {
    return excess({middle - a - b, middle + a - b, middle - a + b, middle + a + b});
  };
  const auto weighted = [&](double weight, int term, int rest) {
    return graph_.make(Op::MultiplyAdd, graph_.constant(weight), term, rest);
  };
  if (discretisation_.dimensions == 1) return per_spacing_squared(1, excess({kX * -1, kX}));
  int faces = excess({kX * -1, kX, kY * -1, kY});
  if (discretisation_.dimensions == 3) faces = graph_.make(Op::Add, faces, excess({kZ * -1, kZ}));
  if (!discretisation_.isotropic || role == OuterOfTwo) return per_spacing_squared(1, faces);
  // The inner of two is twice the isotropic stencil, less the compact one.
  const bool is_inner = role == InnerOfTwo;
  int edge_terms = diagonals(kX, kY);
  if (discretisation_.dimensions == 2)
    return per_spacing_squared(is_inner ? 1.0 / 3 : 1.0 / 6, weighted(is_inner ? 1 : 4, faces, edge_terms));
  for (const Int3 across : {kX, kY}) edge_terms = graph_.make(Op::Add, edge_terms, diagonals(across, kZ));
  const int below = diagonals(kX, kY, kZ * -1);
  const int corners = graph_.make(Op::Add, below, diagonals(kX, kY, kZ));
  return per_spacing_squared(is_inner ? 1.0 / 15 : 1.0 / 30,
                             weighted(is_inner ? -1 : 14, faces, weighted(3, edge_terms, corners)));
}

// A sum of fluxes through the cell's faces, so it conserves what it moves.
int Discretiser::div_grad(int coefficient, int formula, Int3 offset) {
  const auto flux = [&](Int3 step) {
    const int here = at(coefficient, offset);
    const int twice_on_face = graph_.make(Op::Add, here, neighbour(coefficient, offset, step, false));
    const int there = neighbour(formula, offset, step);
    return graph_.make(Op::Multiply, twice_on_face, graph_.make(Op::Subtract, there, at(formula, offset)));
  };
  int total = kNoNode;
  for (int axis = 0; axis < discretisation_.dimensions; ++axis) {
    const int low = flux(unit_step(axis) * -1);
    const int both = graph_.make(Op::Add, low, flux(unit_step(axis)));
    total = total == kNoNode ? both : graph_.make(Op::Add, total, both);
  }
  return per_spacing_squared(0.5, total);
}

}  // namespace dynascope::reaction
