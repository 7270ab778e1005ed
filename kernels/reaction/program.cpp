#include "kernels/reaction/program.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "kernels/core/error.h"
#include "kernels/reaction/mittag_leffler.h"

namespace dynascope::reaction {
namespace {

void limit(std::size_t count, int most, const std::string& what) {
  if (count <= static_cast<std::size_t>(most)) return;
  throw InputError("the equations need " + std::to_string(count) + " " + what + ", and the limit is " +
                   std::to_string(most) + ". Simplify them");
}

Tap tap_of(const Node& node) { return {node.op == Op::Read ? node.index : -1 - node.index, node.offset}; }

}  // namespace

class Program::Builder {
 public:
  Builder(const Graph& graph, Program& program)
      : graph_(graph), program_(program), seen_(graph.size()), value_(graph.size(), kNoNode), on_host_(value_) {}

  void build(std::span<const int> outputs) {
    for (const int output : outputs) visit(output);
    limit(program_.uniforms_.size(), kMaxUniforms, "different numbers");
    limit(reads_.size(), kMaxTaps, "values from neighbouring cells");
    limit(order_.size(), kMaxInstructions, "operations in each cell");
    std::ranges::sort(reads_, {}, [&](int node) {
      const Tap tap = tap_of(graph_[node]);
      return std::array{tap.plane, tap.offset.z, tap.offset.y, tap.offset.x};
    });
    for (const int node : reads_) {
      value_[node] = program_.first_temporary();
      program_.taps_.push_back(tap_of(graph_[node]));
    }
    assign_temporaries(outputs);
    std::vector<std::pair<int, int>> copies;
    for (int i = 0; i < program_.outputs_; ++i) {
      const int place = program_.first_output() + i;
      if (value_[outputs[i]] == kNoNode) value_[outputs[i]] = place;
      if (value_[outputs[i]] != place) copies.emplace_back(place, outputs[i]);
    }
    for (const int node : order_) emit(graph_[node], value_[node]);
    for (const auto& [place, node] : copies) emit({Op::Copy, {node, kNoNode, kNoNode, kNoNode}}, place);
  }

 private:
  int put_on_host(int id) {
    if (on_host_[id] != kNoNode) return on_host_[id];
    Node node = graph_[id];
    for (int& operand : node.operands) operand = operand == kNoNode ? kNoNode : put_on_host(operand);
    program_.host_code_.push_back(node);
    return on_host_[id] = static_cast<int>(program_.host_code_.size()) - 1;
  }

  void visit(int id) {
    if (id == kNoNode || seen_[id]) return;
    seen_[id] = true;
    const Node& node = graph_[id];
    if (graph_.is_uniform(id)) {
      value_[id] = program_.first_tap();
      program_.uniforms_.push_back(put_on_host(id));
    } else if (node.op == Op::Read || node.op == Op::Position) {
      reads_.push_back(id);
    } else if (static_cast<int>(node.op) >= kCellOperations) {
      throw InputError("gamma and mittag_leffler cannot take a parameter that the map varies. Map another");
    } else {
      for (const int operand : node.operands) visit(operand);
      order_.push_back(id);
    }
  }

  // A temporary is used again once its value is dead, which keeps an interpreter's rows in the cache.
  void assign_temporaries(std::span<const int> outputs) {
    std::vector<int> last_user(graph_.size(), kNoNode);
    for (const int node : order_) {
      for (const int operand : graph_[node].operands) {
        if (operand != kNoNode) last_user[operand] = node;
      }
    }
    std::set<int> free;
    for (const int node : order_) {
      for (const int operand : graph_[node].operands) {
        if (operand != kNoNode && last_user[operand] == node && value_[operand] >= program_.first_temporary())
          free.insert(value_[operand]);
      }
      if (std::ranges::count(outputs, node) > 0) continue;
      if (free.empty()) free.insert(program_.first_temporary() + program_.temporaries_++);
      value_[node] = free.extract(free.begin()).value();
    }
    limit(program_.temporaries_, kMaxTemporaries, "intermediate values at once");
  }

  void emit(const Node& node, int result) {
    Instruction instruction{node.op, static_cast<std::int16_t>(node.index), static_cast<std::int16_t>(result), {}};
    for (int i = 0; i < 4; ++i) {
      instruction.operands[i] = static_cast<std::int16_t>(value_[node.operands[node.operands[i] == kNoNode ? 0 : i]]);
    }
    program_.code_.push_back(instruction);
  }

  const Graph& graph_;
  Program& program_;
  std::vector<bool> seen_;
  std::vector<int> value_;
  std::vector<int> on_host_;
  std::vector<int> reads_;
  std::vector<int> order_;
};

Program::Program(const Graph& graph, std::span<const int> outputs) : outputs_(static_cast<int>(outputs.size())) {
  Builder(graph, *this).build(outputs);
}

int Program::planes() const { return std::max(outputs_, taps_.empty() ? 0 : taps_.back().plane + 1); }

Int3 Program::reach() const {
  Int3 most;
  for (const Tap& tap : taps_) most = upper_corner(most, upper_corner(tap.offset, tap.offset * -1));
  return most;
}

bool Program::is_star() const {
  return std::ranges::all_of(taps_, [](const Tap& tap) { return dot(tap.offset, tap.offset) <= 1; });
}

int Program::cost() const {
  return std::accumulate(code_.begin(), code_.end(), 0, [](int sum, const Instruction& instruction) {
    if (instruction.op > Op::SquareRoot) return sum + 40;
    if (instruction.op == Op::SquareRoot || instruction.op == Op::Divide) return sum + 12;
    return sum + (instruction.op == Op::SumOfFour ? 3 : 1);
  });
}

std::vector<double> Program::uniforms(const Variables& variables) const {
  std::vector<double> values;
  values.reserve(host_code_.size());
  for (const Node& node : host_code_) {
    double x[4] = {};
    for (int i = 0; i < 4; ++i) x[i] = node.operands[i] == kNoNode ? 0 : values[node.operands[i]];
    switch (node.op) {
      case Op::Constant: values.push_back(node.value); break;
      case Op::Variable: values.push_back(variables[node.index]); break;
      case Op::Power: values.push_back(std::pow(x[0], x[1])); break;
      case Op::Gamma: values.push_back(std::tgamma(x[0])); break;
      case Op::MittagLeffler: values.push_back(mittag_leffler(x[0], x[1])); break;
      default: values.push_back(operate(node.op, x));
    }
  }
  std::vector<double> wanted(uniforms_.size());
  std::ranges::transform(uniforms_, wanted.begin(), [&](int place) { return values[place]; });
  return wanted;
}

}  // namespace dynascope::reaction
