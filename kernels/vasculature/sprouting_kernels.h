// The kernels of Sprouting. Every choice is made from the network as it was at the step's start.
#pragma once

#include "kernels/core/random.h"
#include "kernels/vasculature/sprouting.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

// A linked-cell list of the nodes. The order within a cell is arbitrary.
struct CellList {
  Grid grid;
  int* heads;
  int* next;

  template <class Visit>
  HOST_DEVICE void for_each_near(Float3 position, float distance, Visit visit) const {
    const Float3 corner{distance, distance, distance};
    const Int3 low = cell_at(grid.cells, grid.clamped_index(grid.cell_of(position - corner)));
    const Int3 high = cell_at(grid.cells, grid.clamped_index(grid.cell_of(position + corner)));
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
          for (int node = heads[cell_index(grid.cells, {x, y, z})]; node != kNone; node = next[node]) visit(node);
        }
      }
    }
  }
};

struct FillCellList {
  const Node* nodes;
  CellList bins;

  HOST_DEVICE void operator()(Index i) const {
    bins.next[i] =
        atomic_swap(bins.heads[bins.grid.clamped_index(bins.grid.cell_of(nodes[i].position))], static_cast<int>(i));
  }
};

struct ChooseMoves {
  Vessels vessels;
  CellList bins;
  Grid grid;
  const float* growth_factor;
  const float* necrotic;
  SproutingParameters params;
  std::uint64_t seed;
  Index step;
  float days;
  Move* moves;
  int* reservations;

  HOST_DEVICE void operator()(Index i) const {
    const auto node = static_cast<int>(i);
    const Move move = moves[i] = vessels.nodes[i].is_tip() ? tip_move(node) : bud_move(node);
    if (move.kind == Move::Kind::Fuse) atomic_min(reservations[move.target], node);
  }

  // The chemotactic direction: the relative gradient of the growth factor, saturating at one part in 200 µm.
  [[nodiscard]] HOST_DEVICE Float3 chemotaxis(Float3 position, float level) const {
    constexpr float kSensed = 200;
    Float3 rise;
    for (int axis = 0; axis < 3; ++axis) {
      const Float3 gap = unit_step(axis).as<float>() * grid.spacing;
      rise[axis] = grid.sample(growth_factor, position + gap) - grid.sample(growth_factor, position - gap);
    }
    rise = rise * (kSensed / (2 * grid.spacing * level));
    return rise * (1 / max(length(rise), 1.0F));
  }

  static HOST_DEVICE Float3 jitter(const RandomWords& random) {
    return Float3{random.uniform(1), random.uniform(2), random.uniform(3)} * 2.0F - Float3{1, 1, 1};
  }

  // A move that would leave the tissue is clamped to its face.
  [[nodiscard]] HOST_DEVICE Move move_along(Move::Kind kind, Float3 from, Float3 heading) const {
    const Float3 margin = lower_corner(Float3{params.radius, params.radius, params.radius}, grid.size() * 0.5F);
    const Float3 to = lower_corner(upper_corner(from + heading * kTipSegmentLength, margin), grid.size() - margin);
    const float gone = length(to - from);
    if (gone > kTipSegmentLength / 3 && gone < 2 * kTipSegmentLength) return {kind, kNone, to};
    return {kind == Move::Kind::Bud ? Move::Kind::None : Move::Kind::Stop};
  }

  [[nodiscard]] HOST_DEVICE Move tip_move(int index) const {
    Node& tip = vessels.nodes[index];
    for (int k = 0; k < params.pellets.count; ++k) {
      const Pellet pellet = params.pellets.list[k];
      if (length(tip.position - pellet.centre) < pellet.radius) return {Move::Kind::Stop};
    }
    const float level = grid.sample(growth_factor, tip.position);
    if (level <= params.threshold) return {};
    const float open = clamp(1 - 2 * grid.sample(necrotic, tip.position), 0.0F, 1.0F);
    tip.travelled += params.speed * days * open;
    if (tip.travelled < 0.999F * kTipSegmentLength) return {};
    tip.travelled = max(tip.travelled - kTipSegmentLength, 0.0F);
    if (const int partner = fusion_target(index); partner != kNone) return {Move::Kind::Fuse, partner};
    const Float3 turn = chemotaxis(tip.position, level) * params.attraction +
                        jitter(draw(seed, Stream::TipTurn, step, tip.id)) * params.wander;
    return move_along(Move::Kind::Extend, tip.position, unit_vector(tip.heading + turn, tip.heading));
  }

  // The nearest node ahead that belongs to another vessel, and is not yet a junction.
  [[nodiscard]] HOST_DEVICE int fusion_target(int index) const {
    const Node& tip = vessels.nodes[index];
    // A new bud would only find its parent vessel.
    if (tip.sprout == tip.id) return kNone;
    int best = kNone;
    float nearest = params.reach;
    bins.for_each_near(tip.position, params.reach, [&](int other) {
      const Float3 gap = vessels.nodes[other].position - tip.position;
      const float distance = length(gap);
      if (distance > nearest || (distance == nearest && other > best) || distance < 1) return;
      if (vessels.nodes[other].sprout == tip.sprout || vessels.degree(other) > 2 || dot(gap, tip.heading) <= 0) return;
      best = other;
      nearest = distance;
    });
    return best;
  }

  [[nodiscard]] HOST_DEVICE Move bud_move(int index) const {
    if (vessels.degree(index) != 2) return {};
    const Node& node = vessels.nodes[index];
    const graph::Adjacency& adjacency = vessels.chains.adjacency;
    const Float3 behind = vessels.nodes[adjacency.node_beyond(adjacency.half(index, 0))].position - node.position;
    const Float3 ahead = vessels.nodes[adjacency.node_beyond(adjacency.half(index, 1))].position - node.position;
    const RandomWords random = draw(seed, Stream::Bud, step, node.id);
    const float most = params.budding * days * (length(behind) + length(ahead)) / 2;
    if (random.uniform(0) >= most || !contains(grid.cells, grid.cell_of(node.position))) return {};
    const float level = grid.sample(growth_factor, node.position);
    if (level <= params.threshold || random.uniform(0) >= most * (1 - params.threshold / level)) return {};
    bool is_crowded = false;
    bins.for_each_near(node.position, params.spacing, [&](int other) {
      is_crowded |=
          vessels.degree(other) != 2 && length(vessels.nodes[other].position - node.position) < params.spacing;
    });
    if (is_crowded) return {};
    const Float3 axis = unit_vector(ahead - behind, {1, 0, 0});
    const Float3 direction =
        chemotaxis(node.position, level) * params.attraction + jitter(random) * (params.wander + 0.01F);
    return move_along(Move::Kind::Bud, node.position,
                      unit_vector(direction - axis * dot(direction, axis), any_normal(axis)));
  }
};

// One tip at most fuses with a node in a step, and two that choose each other make one tube.
struct Outcomes {
  const Move* moves;
  const int* reservations;

  [[nodiscard]] HOST_DEVICE bool grows(Index node) const {
    return moves[node].kind == Move::Kind::Extend || moves[node].kind == Move::Kind::Bud;
  }
  [[nodiscard]] HOST_DEVICE bool fuses(Index node) const {
    return moves[node].kind == Move::Kind::Fuse && reservations[moves[node].target] == node;
  }
  [[nodiscard]] HOST_DEVICE bool adds_fusion_tube(Index node) const {
    const int target = moves[node].target;
    return fuses(node) && !(target < node && fuses(target) && moves[target].target == node);
  }
};

struct EmitMovers {
  using Item = int;
  Outcomes outcomes;
  bool selects_fusions;

  template <class Emit>
  HOST_DEVICE void operator()(Index node, Emit emit) const {
    if (selects_fusions ? outcomes.adds_fusion_tube(node) : outcomes.grows(node)) emit(static_cast<int>(node));
  }
};

// The tubes of extending tips come first, each with a new tip node, and then those of fusions.
struct AddTubes {
  Node* nodes;
  Tube* new_tubes;
  const Move* moves;
  const int* growers;
  const int* fusers;
  int grower_count;
  int first_node;
  int first_node_id;
  int first_tube_id;
  float radius;
  float now;

  HOST_DEVICE void operator()(Index i) const {
    const auto k = static_cast<int>(i);
    const int from = k < grower_count ? growers[k] : fusers[k - grower_count];
    const Move move = moves[from];
    const int to = k < grower_count ? first_node + k : move.target;
    const Node& base = nodes[from];
    if (k < grower_count) {
      const int id = first_node_id + k;
      const bool is_bud = move.kind == Move::Kind::Bud;
      nodes[to] = {base.pressure,
                   move.position,
                   unit_vector(move.position - base.position),
                   is_bud ? 0 : base.travelled,
                   is_bud ? id : base.sprout,
                   id};
    }
    Tube tube;
    tube.ends = {from, to};
    tube.length = length(nodes[to].position - base.position);
    tube.radius = radius;
    tube.born = now;
    tube.id = first_tube_id + k;
    new_tubes[i] = tube;
  }
};

struct ClearOldTips {
  Outcomes outcomes;
  Node* nodes;

  HOST_DEVICE void operator()(Index i) const {
    if (!outcomes.grows(i) && !outcomes.fuses(i) && outcomes.moves[i].kind != Move::Kind::Stop) return;
    nodes[i].heading = {};
    nodes[i].travelled = 0;
  }
};

}  // namespace dynascope::vasculature
