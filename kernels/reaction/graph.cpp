#include "kernels/reaction/graph.h"

#include <bit>
#include <string>

#include "kernels/core/error.h"
#include "kernels/reaction/variables.h"

namespace dynascope::reaction {

int Graph::add(const Node& node) {
  const std::tuple key(node.op, node.operands, std::array{node.index, node.offset.x, node.offset.y, node.offset.z},
                       std::bit_cast<std::uint64_t>(node.value));
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (size() == kMaxNodes) {
    throw InputError("the equations expand to more than the limit of " + std::to_string(kMaxNodes) +
                     " terms. Use fewer nested derivatives");
  }
  Properties properties{
      .varies = node.op == Op::Read || node.op == Op::Position || node.op == Op::Noise || node.op == Op::StepNoise,
      .uses_time = node.op == Op::Variable && node.index == variable::kTime,
      .uses_step = node.op == Op::Variable && node.index == variable::kTimeStep,
      .draws = node.op == Op::StepNoise,
      .planes = node.op == Op::Read ? 1U << static_cast<unsigned>(node.index) : 0};
  for (const int operand : node.operands) {
    if (operand == kNoNode) continue;
    const Properties& below = properties_[operand];
    properties = {properties.varies || below.varies,       properties.uses_time || below.uses_time,
                  properties.uses_step || below.uses_step, properties.draws || below.draws,
                  properties.jumps || below.jumps,         properties.planes | below.planes};
  }
  const bool is_stepwise = (node.op >= Op::Floor && node.op <= Op::Equal) || node.op == Op::Noise;
  properties.jumps = properties.jumps || (is_stepwise && (properties.uses_time || properties.planes != 0));
  nodes_.push_back(node);
  properties_.push_back(properties);
  return known_[key] = size() - 1;
}

}  // namespace dynascope::reaction
