// The kernels of Sprouting. Every choice is made from the network as it was at the step's start.
#pragma once

#include "kernels/core/random.h"
#include "kernels/vasculature/sprouting.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

// Nodes, listed by the coarse cell that they lie in. The lists are in any order.
struct Bins {
  Grid grid;
  int* heads;
  int* next;

  template <class Visit>
  HOST_DEVICE void near(Float3 place, float distance, Visit visit) const {
    const Float3 corner{distance, distance, distance};
    const Int3 low = cell_at(grid.cells, grid.clamped_index(grid.cell_of(place - corner)));
    const Int3 high = cell_at(grid.cells, grid.clamped_index(grid.cell_of(place + corner)));
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
          for (int node = heads[cell_index(grid.cells, {x, y, z})]; node != kNone; node = next[node]) visit(node);
        }
      }
    }
  }
};

struct FillBins {
  const Node* nodes;
  Bins bins;

  HOST_DEVICE void operator()(Index i) const {
    bins.next[i] =
        atomic_swap(bins.heads[bins.grid.clamped_index(bins.grid.cell_of(nodes[i].place))], static_cast<int>(i));
  }
};

struct ChooseMoves {
  Vessels vessels;
  Bins bins;
  Grid grid;
  const float* growth_factor;
  const float* necrotic;
  SproutLaw law;
  std::uint64_t seed;
  Index step;
  float days;
  Move* moves;
  int* claims;

  HOST_DEVICE void operator()(Index i) const {
    const auto node = static_cast<int>(i);
    const Move move = moves[i] = vessels.nodes[i].is_tip() ? of_tip(node) : of_wall(node);
    if (move.kind == Move::Kind::Fuse) atomic_min(claims[move.target], node);
  }

  // Up the gradient. Cells sense its share of the level, and no more than one part in 200 µm.
  [[nodiscard]] HOST_DEVICE Float3 lure(Float3 place, float level) const {
    constexpr float kSensed = 200;
    Float3 rise;
    for (int axis = 0; axis < 3; ++axis) {
      const Float3 gap = unit_step(axis).as<float>() * grid.spacing;
      rise[axis] = grid.sample(growth_factor, place + gap) - grid.sample(growth_factor, place - gap);
    }
    rise = rise * (kSensed / (2 * grid.spacing * level));
    return rise * (1 / max(length(rise), 1.0F));
  }

  static HOST_DEVICE Float3 jitter(const RandomWords& random) {
    return Float3{random.uniform(1), random.uniform(2), random.uniform(3)} * 2.0F - Float3{1, 1, 1};
  }

  // A stride that would leave the tissue slides along its face.
  [[nodiscard]] HOST_DEVICE Move stride(Move::Kind kind, Float3 from, Float3 heading) const {
    const Float3 margin = lower_corner(Float3{law.radius, law.radius, law.radius}, grid.size() * 0.5F);
    const Float3 to = lower_corner(upper_corner(from + heading * kStride, margin), grid.size() - margin);
    const float gone = length(to - from);
    if (gone > kStride / 3 && gone < 2 * kStride) return {kind, kNone, to};
    return {kind == Move::Kind::Bud ? Move::Kind::None : Move::Kind::Stop};
  }

  [[nodiscard]] HOST_DEVICE Move of_tip(int index) const {
    Node& tip = vessels.nodes[index];
    if (law.pellet.strength > 0 && length(tip.place - law.pellet.centre) < law.pellet.radius) return {Move::Kind::Stop};
    const float level = grid.sample(growth_factor, tip.place);
    if (level <= law.threshold) return {};
    const float open = clamp(1 - 2 * grid.sample(necrotic, tip.place), 0.0F, 1.0F);
    tip.travelled += law.speed * days * open;
    if (tip.travelled < 0.999F * kStride) return {};
    tip.travelled = max(tip.travelled - kStride, 0.0F);
    if (const int partner = partner_of(index); partner != kNone) return {Move::Kind::Fuse, partner};
    const Float3 turn =
        lure(tip.place, level) * law.attraction + jitter(draw(seed, Stream::TipTurn, step, tip.id)) * law.wander;
    return stride(Move::Kind::Extend, tip.place, unit_vector(tip.heading + turn, tip.heading));
  }

  // The nearest node ahead that belongs to another vessel, and is no junction yet.
  [[nodiscard]] HOST_DEVICE int partner_of(int index) const {
    const Node& tip = vessels.nodes[index];
    // A fresh bud would only meet the vessel that it came from.
    if (tip.sprout == tip.id) return kNone;
    int best = kNone;
    float nearest = law.reach;
    bins.near(tip.place, law.reach, [&](int other) {
      const Float3 gap = vessels.nodes[other].place - tip.place;
      const float distance = length(gap);
      if (distance > nearest || (distance == nearest && other > best) || distance < 1) return;
      if (vessels.nodes[other].sprout == tip.sprout || vessels.degree(other) > 2 || dot(gap, tip.heading) <= 0) return;
      best = other;
      nearest = distance;
    });
    return best;
  }

  [[nodiscard]] HOST_DEVICE Move of_wall(int index) const {
    if (vessels.degree(index) != 2) return {};
    const Node& node = vessels.nodes[index];
    const graph::Adjacency& adjacency = vessels.chains.adjacency;
    const Float3 behind = vessels.nodes[adjacency.node_beyond(adjacency.half(index, 0))].place - node.place;
    const Float3 ahead = vessels.nodes[adjacency.node_beyond(adjacency.half(index, 1))].place - node.place;
    const RandomWords random = draw(seed, Stream::Bud, step, node.id);
    const float most = law.budding * days * (length(behind) + length(ahead)) / 2;
    if (random.uniform(0) >= most || !contains(grid.cells, grid.cell_of(node.place))) return {};
    const float level = grid.sample(growth_factor, node.place);
    if (level <= law.threshold || random.uniform(0) >= most * (1 - law.threshold / level)) return {};
    bool is_crowded = false;
    bins.near(node.place, law.spacing, [&](int other) {
      is_crowded |= vessels.degree(other) != 2 && length(vessels.nodes[other].place - node.place) < law.spacing;
    });
    if (is_crowded) return {};
    const Float3 axis = unit_vector(ahead - behind, {1, 0, 0});
    const Float3 wish = lure(node.place, level) * law.attraction + jitter(random) * (law.wander + 0.01F);
    return stride(Move::Kind::Bud, node.place, unit_vector(wish - axis * dot(wish, axis), any_normal(axis)));
  }
};

// One tip at most fuses with a node in a step, and two that choose each other make one tube.
struct Outcomes {
  const Move* moves;
  const int* claims;

  [[nodiscard]] HOST_DEVICE bool grows(Index node) const {
    return moves[node].kind == Move::Kind::Extend || moves[node].kind == Move::Kind::Bud;
  }
  [[nodiscard]] HOST_DEVICE bool fuses(Index node) const {
    return moves[node].kind == Move::Kind::Fuse && claims[moves[node].target] == node;
  }
  [[nodiscard]] HOST_DEVICE bool lays_bridge(Index node) const {
    const int target = moves[node].target;
    return fuses(node) && !(target < node && fuses(target) && moves[target].target == node);
  }
};

struct EmitMovers {
  using Item = int;
  Outcomes outcomes;
  bool of_bridges;

  template <class Emit>
  HOST_DEVICE void operator()(Index node, Emit emit) const {
    if (of_bridges ? outcomes.lays_bridge(node) : outcomes.grows(node)) emit(static_cast<int>(node));
  }
};

// The growers' tubes come first, each with a new tip, and then the bridges.
struct LayTubes {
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
                   move.place,
                   unit_vector(move.place - base.place),
                   is_bud ? 0 : base.travelled,
                   is_bud ? id : base.sprout,
                   id};
    }
    Tube tube;
    tube.ends = {from, to};
    tube.length = length(nodes[to].place - base.place);
    tube.radius = radius;
    tube.born = now;
    tube.id = first_tube_id + k;
    new_tubes[i] = tube;
  }
};

struct RetireTips {
  Outcomes outcomes;
  Node* nodes;

  HOST_DEVICE void operator()(Index i) const {
    if (!outcomes.grows(i) && !outcomes.fuses(i) && outcomes.moves[i].kind != Move::Kind::Stop) return;
    nodes[i].heading = {};
    nodes[i].travelled = 0;
  }
};

}  // namespace dynascope::vasculature
