// What a species gains from walls, openings and the domain's faces, after its step between cells.
//
// A wall at a given value conducts along each cut axis from where it truly lies (Gibou, Fedkiw, Cheng and Kang,
// J. Comput. Phys. 176, 2002), which is of second order on curved walls. The step is implicit in the cell's own value,
// so a wall may be as near as it likes.
#pragma once

#include "kernels/fluid/blocks.h"
#include "kernels/fluid/eddy_kernels.h"
#include "kernels/fluid/list_kernels.h"
#include "kernels/fluid/opening_kernels.h"
#include "kernels/fluid/transport_kernels.h"

namespace dynascope::fluid {

struct SpeciesCondition {
  enum class Kind : std::uint8_t {
    Insulated,  // any fluid that enters has the value of the fluid inside
    Value,      // of the surface, and of any fluid that enters
    Inflow,     // of the fluid that enters, and nothing diffuses
    Flux,
  };
  Kind kind = Kind::Insulated;
  float value = 0;

  [[nodiscard]] HOST_DEVICE bool sets_inflow() const { return kind == Kind::Value || kind == Kind::Inflow; }
  bool operator==(const SpeciesCondition&) const = default;
};

// Bands of 1 across y on the upstream face, round the middle height.
struct Streaks {
  int count = 0;
  Int3 corner;  // of the grid
  Int3 cells;   // of the domain

  [[nodiscard]] HOST_DEVICE float at(Int3 p) const {
    p = p + corner;
    const int phase = (2 * p.y + 1) * count * 2 / cells.y % 4;
    const int height = 2 * p.z + 1 - cells.z;
    return (phase == 1 || phase == 2) && max(height, -height) * 2 * count <= cells.y + 2 * count ? 1 : 0;
  }
};

// Kader's profile (Int. J. Heat Mass Transfer 24, 1981): T+ at this y+.
HOST_DEVICE float difference_in_wall_units(float height, float prandtl) {
  const float log_prandtl = elementary::log(prandtl);
  const float root = 3.85F * elementary::exp(log_prandtl * (1.0F / 3)) - 1.3F;
  const float linear = prandtl * height;
  const float blend =
      clamp(0.01F * linear * linear * (linear * linear / (1 + 5 * prandtl * prandtl * linear)), 1e-4F, 80.0F);
  return linear * elementary::exp(-blend) +
         (2.12F * (elementary::log(1 + height) + log_prandtl) + root * root) * elementary::exp(max(-1 / blend, -80.0F));
}

// Where one link meets a wall. Both areas add up to the wall's, but all links together sample it more finely.
struct WallContact {
  float area;
  // Only the links along the axes conduct.
  float axial_area = 0;
  float conductance = 0;
};

// What lies between a cell and its walls. With the wall model the profile is a straight line with a jump at the wall,
// as that of the velocity is (see wall_law.h).
struct WallLayer {
  float diffusivity;
  float jump = 0;  // for a unit of flux

  // `facing` is the cosine between the link and the wall's normal.
  [[nodiscard]] HOST_DEVICE WallContact along_axis(float fraction, float facing, float area) const {
    return {area, facing, 1 / (jump / max(facing, 1e-6F) + max(fraction, 0.01F) / diffusivity)};
  }
};

// What one cell gains in a step of the flow is `supply`, less `conductance` times its value.
struct Exchange {
  float conductance = 0;
  float supply = 0;
  float inflow = 0;  // the volume

  HOST_DEVICE void add_wall(SpeciesCondition condition, WallContact contact) {
    if (condition.kind == SpeciesCondition::Kind::Flux) supply += condition.value * contact.area;
    if (condition.kind != SpeciesCondition::Kind::Value) return;
    conductance += contact.conductance;
    supply += contact.conductance * condition.value;
  }
  HOST_DEVICE void add_inflow(SpeciesCondition condition, float volume) {
    inflow += volume;
    if (volume <= 0 || !condition.sets_inflow()) return;
    conductance += volume;
    supply += volume * condition.value;
  }
  // With what the flow carries, which does not change the cell's value.
  [[nodiscard]] HOST_DEVICE float rate(float value) const { return supply + (inflow - conductance) * value; }
};

// What has entered the fluid. It is summed in several copies, so that threads seldom share one.
struct Tally {
  ExactSum amount;
  ExactSum volume;

  HOST_DEVICE void merge(const Tally& other) {
    amount.merge(other.amount);
    volume.merge(other.volume);
  }
};

struct alignas(64) TallyCopy {
  static constexpr int kCount = 32;
  static constexpr int kCellsEach = 512;
  Tally sums;
};

// One species in one block.
struct SpeciesView {
  CellMap map;
  BlockRegion region;
  float diffusivity;
  float viscosity;
  const EddyCell* eddies;  // null without the wall model
  const float* eddy_times;
  float steps;
  float* values;
  TallyCopy* tallies;

  [[nodiscard]] HOST_DEVICE WallLayer layer_at(Index i) const {
    if (eddies == nullptr) return {diffusivity};
    const float mixing = diffusivity + eddy_times[i] * (1 / (3 * kTurbulentPrandtl));
    const float friction_speed = max(eddies[i].working / (kKarman * eddies[i].distance), 1e-9F);
    const float difference =
        difference_in_wall_units(kMatchingHeight * friction_speed / viscosity, viscosity / diffusivity);
    return {mixing, max(difference / friction_speed - kMatchingHeight / mixing, 0.0F)};
  }

  // Every thread must call it. `i` is not used if nothing is exchanged.
  HOST_DEVICE void apply(const Exchange& exchange, Index item, Int3 p, Index i) const {
    Tally gained;
    if (exchange.conductance != 0 || exchange.supply != 0 || exchange.inflow != 0) {
      const float before = values[i];
      const float after =
          before + steps * (exchange.supply - exchange.conductance * before) / (1 + steps * exchange.conductance);
      values[i] = after;
      if (region.owns(p)) {
        gained.amount.add(after - before + steps * exchange.inflow * after);
        gained.volume.add(steps * exchange.inflow);
      }
    }
    Tally& sums = tallies[item / TallyCopy::kCellsEach % TallyCopy::kCount].sums;
    atomic_add(sums.amount, gained.amount);
    atomic_add(sums.volume, gained.volume);
  }
};

struct ExchangeAtFaces {
  SpeciesView species;
  LatticeGrid grid;
  Shell cells;
  const CellKind* kinds;
  const float* velocities;
  Index plane;
  Vec3<SpeciesCondition> low;
  Vec3<SpeciesCondition> high;
  Streaks streaks;

  HOST_DEVICE void operator()(Index item) const {
    const Int3 p = cells.cell(item);
    const std::uint32_t i = species.map.index(p);
    const bool is_fluid = species.map.is_stored(i) && (kinds[i].bits & CellKind::kSolid) == 0;
    Exchange exchange;
    UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const bool is_low = side % 2 == 0;
      const Boundary face = is_low ? grid.faces.low[axis] : grid.faces.high[axis];
      if (!is_fluid || face == Boundary::Periodic || p[axis] != (is_low ? 0 : grid.cells[axis] - 1)) continue;
      SpeciesCondition condition = is_low ? low[axis] : high[axis];
      if (side == 0 && streaks.count > 0) condition = {SpeciesCondition::Kind::Value, streaks.at(p)};
      const bool is_wall = face == Boundary::Wall || face == Boundary::Moving;
      const WallLayer layer = is_wall && condition.sets_inflow() ? species.layer_at(i) : WallLayer{species.diffusivity};
      exchange.add_wall(condition, layer.along_axis(0.5F, 1, 1));
      if (face >= Boundary::Inlet)
        exchange.add_inflow(condition, velocities[plane * axis + i] * (is_low ? 1.0F : -1.0F));
    }
    species.apply(exchange, item, p, i);
  }
};

// The cut links of bodies and openings. Each has a source: the bodies, then the drawn cells, and then the openings.
struct Contacts {
  SpeciesView species;
  BoundaryConditions boundaries;
  WallListPair lists;
  const OpeningFrame* frames;
  const OpeningPoint* points;
  const SpeciesCondition* conditions;  // of each source
  int bodies;

  // Calls wall(source, contact) and opening(source, condition, inflow).
  template <class Wall, class Opening>
  HOST_DEVICE void visit(const WallList& list, Index cell, Index i, Wall wall, Opening opening) const {
    const Int3 p = list.cells[cell].position();
    WallLayer layer{0};
    list.for_each_link(cell, [&](int out, Index at) {
      const Link link = list.links.items[at];
      const Float3 c = velocity_of(out).as<float>();
      const float weight = 6 * weight_of(out, boundaries.dimensions);
      if (link.kind() == Boundary::Opening) {
        const int which = points[link.body()].opening;
        const Float3 velocity = boundaries.opening_velocities[link.body()];
        // Fluid that leaves at a slant still enters along some links.
        const bool enters = dot(velocity, frames[which].inward) > 0;
        opening(bodies + 1 + which, enters ? conditions[bodies + 1 + which] : SpeciesCondition{},
                -weight * dot(c, velocity));
      }
      if (link.kind() != Boundary::Body) return;
      const Float3 normal = boundaries.normal_of(list, p, out, at);
      const float facing = normal == Float3{} ? 1 : -dot(c, normal);
      WallContact contact{weight * facing};
      if (dot(c, c) == 1) {
        if (layer.diffusivity == 0) layer = species.layer_at(i);
        contact = layer.along_axis(link.fraction(), facing, contact.area);
      }
      wall(min(link.body(), bodies), contact);
    });
  }
};

struct ExchangeAtWalls {
  Contacts contacts;

  HOST_DEVICE void operator()(Index item) const {
    Index cell = item;
    const WallList list = contacts.lists.list_of(cell);
    const Int3 p = list.cells[cell].position();
    const std::uint32_t i = contacts.species.map.index(p);
    const SpeciesCondition* conditions = contacts.conditions;
    Exchange exchange;
    contacts.visit(
        list, cell, i, [&](int source, WallContact contact) { exchange.add_wall(conditions[source], contact); },
        [&](int /*source*/, SpeciesCondition condition, float inflow) { exchange.add_inflow(condition, inflow); });
    contacts.species.apply(exchange, item, p, i);
  }
};

struct ContactSums {
  FlowSum rate;       // at which the fluid gains
  ExactSum weight;    // a wall's area, or an opening's inflow times FlowSum::kScale
  ExactSum weighted;  // the value on the wall, or of what passes

  HOST_DEVICE void merge(const ContactSums& other) {
    rate.merge(other.rate);
    weight.merge(other.weight);
    weighted.merge(other.weighted);
  }
};

struct MeasureContacts {
  Contacts contacts;
  ContactSums* sums;

  HOST_DEVICE void add(int source, float rate, float weight, float weighted) const {
    atomic_add_term(sums[source].rate.sum, rate * FlowSum::kScale);
    atomic_add_term(sums[source].weight, weight);
    atomic_add_term(sums[source].weighted, weighted);
  }

  HOST_DEVICE void operator()(Index item) const {
    const WallList list = contacts.lists.list_of(item);
    const Int3 p = list.cells[item].position();
    if (list.cells[item].is_solid || !contacts.species.region.owns(p)) return;
    const std::uint32_t i = contacts.species.map.index(p);
    const float value = contacts.species.values[i];
    const auto wall = [&](int source, WallContact contact) {
      const SpeciesCondition condition = contacts.conditions[source];
      Exchange exchange;
      exchange.add_wall(condition, contact);
      float on_wall = condition.kind == SpeciesCondition::Kind::Value ? condition.value : value;
      if (condition.kind == SpeciesCondition::Kind::Flux && contact.conductance > 0)
        on_wall += condition.value * contact.axial_area / contact.conductance;
      add(source, exchange.rate(value), contact.axial_area, contact.axial_area * on_wall);
    };
    contacts.visit(list, item, i, wall, [&](int source, SpeciesCondition condition, float inflow) {
      Exchange exchange;
      exchange.add_inflow(condition, inflow);
      add(source, exchange.rate(value), inflow * FlowSum::kScale, exchange.rate(value) * FlowSum::kScale);
    });
  }
};

// A cell that a wall has just passed takes the mean of the neighbours on its new side.
struct RefillSpecies {
  CellMap map;
  int dimensions;
  WallList list;
  float* values;

  HOST_DEVICE void operator()(Index i) const {
    const WallCell cell = list.cells[list.first_own + i];
    if (!cell.is_fresh) return;
    float mean = values[map.index(cell.position())];
    blend_neighbours(list, cell, map.cells, dimensions,
                     [&](Int3 other, float share) { mean += share * (values[map.index(other)] - mean); });
    values[map.index(cell.position())] = mean;
  }
};

}  // namespace dynascope::fluid
