#include "kernels/vasculature/sprouting_kernels.h"

namespace dynascope::vasculature {
namespace {

Grid cell_list_grid(const Grid& grid) {
  constexpr float kMaxBins = 64;
  const Float3 size = grid.size();
  const float side = std::max({2 * kTipSegmentLength, size.x / kMaxBins, size.y / kMaxBins, size.z / kMaxBins});
  return {(size * (1 / side)).as<int>() + Int3{1, 1, 1}, side};
}

}  // namespace

Sprouting::Sprouting(Network& network, Tissue& tissue, std::uint64_t seed)
    : network_(network),
      tissue_(tissue),
      seed_(seed),
      collector_(network.executor),
      bin_heads_(network.executor),
      next_in_bin_(network.executor),
      reservations_(network.executor),
      moves_(network.executor),
      growers_(network.executor),
      fusers_(network.executor) {}

bool Sprouting::advance(const SproutingParameters& params, Index step, float now, float days) {
  Executor& executor = network_.executor;
  const Index nodes = network_.nodes.count;
  const Index tubes = network_.tubes.count;
  if (tubes >= Network::kMaxTubes) return false;
  const Grid coarse = cell_list_grid(tissue_.grid);
  const CellList bins{coarse, bin_heads_.cleared(cell_count(coarse.cells), 0xFF), next_in_bin_.resize(nodes)};
  for_each(executor, nodes, FillCellList{network_.nodes.data(), bins});
  for_each(executor, nodes,
           ChooseMoves{network_.view(), bins, tissue_.grid, tissue_.growth_factor.data(), tissue_.necrotic.data(),
                       params, seed_, step, days, moves_.resize(nodes), reservations_.cleared(nodes, 0x7F)});
  const Outcomes outcomes{moves_.data(), reservations_.data()};
  collector_.collect(nodes, EmitMovers{outcomes, false}, growers_);
  collector_.collect(nodes, EmitMovers{outcomes, true}, fusers_);
  const Index laid = growers_.count + fusers_.count;
  for_each(executor, laid,
           AddTubes{network_.nodes.extend(nodes + growers_.count), network_.tubes.extend(tubes + laid) + tubes,
                    moves_.data(), growers_.data(), fusers_.data(), static_cast<int>(growers_.count),
                    static_cast<int>(nodes), static_cast<int>(network_.next_node_id),
                    static_cast<int>(network_.next_tube_id), params.radius, now});
  for_each(executor, nodes, ClearOldTips{outcomes, network_.nodes.data()});
  network_.next_node_id += growers_.count;
  network_.next_tube_id += laid;
  return laid > 0;
}

}  // namespace dynascope::vasculature
