// Grains against walls. Every wall is a rigid, two-sided triangle mesh.
//
// A grain keeps a slot for each facet near it. Facets that it meets as one surface give one contact, whose springs pass
// from slot to slot as it moves, so the triangulation does not show.
#pragma once

#include "kernels/granular/mover.h"
#include "kernels/granular/team.h"
#include "kernels/mesh/rigid_motion.h"

namespace dynascope::granular {

constexpr int kMaxWalls = 4;

// In its wall's own frame.
struct Facet {
  Double3 centre;
  Float3 corners[3];  // from the centre
  Float3 normal;
  float area;
  int wall;
  int sharp_edges;  // a bit for each side that is a rim or a crease; side k starts at corner k
};

struct WallState {
  Pose pose;
  RigidVelocity<float> velocity;
  bool is_present;
};

// Each cell lists the facets that a grain centred in it may be near.
struct FacetGrid {
  Double3 low;
  double spacing;
  Int3 cells;
  Index first_row;
};

struct Walls {
  const Facet* facets;
  RowsView<int> lists;
  int count;
  FacetGrid grids[kMaxWalls];
  WallState states[kMaxWalls];

  [[nodiscard]] HOST_DEVICE static Float3 nearest(const Facet& facet, Float3 centre) {
    return nearest_on_polygon(3, facet.normal, [&](int k) { return centre + facet.corners[k]; });
  }

  // Calls visit(facet) for each within `reach` of a point, in order.
  template <class Visit>
  HOST_DEVICE void for_each_near(Double3 position, float reach, Visit visit) const {
    for (int wall = 0; wall < count; ++wall) {
      const FacetGrid& grid = grids[wall];
      const Double3 p = states[wall].pose.to_local(position);
      const Double3 cell = (p - grid.low) * (1 / grid.spacing);
      if (!states[wall].is_present || min(cell.x, min(cell.y, cell.z)) < 0 || cell.x >= grid.cells.x ||
          cell.y >= grid.cells.y || cell.z >= grid.cells.z)
        continue;
      const Index row = grid.first_row + cell_index(grid.cells, cell.as<int>());
      for (Index k = lists.first(row); k < lists.ends[row]; ++k) {
        const Facet& facet = facets[lists.items[k]];
        const Float3 centre = (facet.centre - p).as<float>();
        if (fabsf(dot(facet.normal, centre)) >= reach) continue;
        const Float3 away = nearest(facet, centre);
        if (dot(away, away) < reach * reach) visit(lists.items[k]);
      }
    }
  }
};

struct WallSlot {
  int facet;
  int is_passing;  // a gate has closed on the grain, which goes on through it
  Float3 shear;
  Float3 couple;
  Float3 last_normal;  // zero if there was no contact
  Wrench wrench;       // on the grain
  Touch touch;
};

// In fixed point, so that the order of adding does not matter.
struct FacetLoad {
  Index impulse;  // normal
  Index wear;     // normal force x distance slid (Archard)
};

struct PressWalls : Step {
  // Contacts whose normals agree this well are one, which rounds off the facets of a curved wall.
  static constexpr float kSameWay = 0.98F;

  Walls walls;
  RowsView<WallSlot> slots;
  const int* near_grains;
  FacetLoad* loads;
  float per_impulse;
  float per_wear;
  int team_bits;  // a grain has 2^this items

  // A grain and a facet, in the wall's frame with the grain at the origin.
  struct Scene {
    const Facet& facet;
    Matrix<float> to_world;
    Float3 centre;
  };

  [[nodiscard]] HOST_DEVICE Scene scene_of(Index i, const WallSlot& slot) const {
    const Facet& facet = walls.facets[slot.facet];
    const Pose& pose = walls.states[facet.wall].pose;
    return {facet, pose.rotation.as<float>(),
            (facet.centre - pose.to_local(grains.space.position(grains.places[i]))).as<float>()};
  }

  // With `along_normal`, by the facet's normal even if another way out is shorter.
  [[nodiscard]] HOST_DEVICE Touch polyhedron_touch(Index i, const Scene& scene, bool along_normal) const {
    const Facet& facet = scene.facet;
    const Float3* c = facet.corners;
    const Float3 loops[] = {c[0], c[1], c[2], c[2], c[1], c[0]};
    const Face faces[] = {{facet.normal, 0, 0, 3}, {facet.normal * -1, 0, 3, 3}};
    Edge edges[3];
    for (int k = 0; k < 3; ++k) {
      const Float3 side = c[(k + 1) % 3] - c[k];
      const Float3 along = side * (1 / length(side));
      const Float3 inwards = cross(facet.normal, along);
      edges[k] = {c[k], along, length(side), {faces[0].normal, faces[1].normal}, {inwards, inwards}};
    }
    const Solid triangle{{loops, faces, edges, loops, 3, 2, 3, 0}, {}, scene.centre, 1};
    Solid grain = grains.solid(i, {});
    grain.turn = grain.turn.relative_to(scene.to_world);
    return along_normal ? face_patch(triangle, dot(facet.normal, scene.centre) < 0 ? 0 : 1, grain)
                        : solid_touch(grain, triangle);
  }

  [[nodiscard]] HOST_DEVICE static bool is_at_sharp_edge(const Scene& scene, Float3 point, float reach) {
    for (int k = 0; k < 3; ++k) {
      const Float3 away = nearest_on_segment(scene.centre + scene.facet.corners[k] - point,
                                             scene.centre + scene.facet.corners[(k + 1) % 3] - point);
      if ((scene.facet.sharp_edges >> k & 1) != 0 && dot(away, away) < reach * reach) return true;
    }
    return false;
  }

  // Whether the grain's centre went through the facet in the last step.
  [[nodiscard]] HOST_DEVICE bool has_crossed(Index i, const Scene& scene, Float3 nearest) const {
    const Float3 moved =
        scene.to_world.transpose_times(grains.motions[i].velocity - wall_velocity(i, scene.facet.wall, {})) * turn.dt;
    const float now = dot(scene.facet.normal, scene.centre);
    return now * (now + dot(scene.facet.normal, moved)) < 0 && dot(nearest, nearest) <= 1.01F * now * now;
  }

  [[nodiscard]] HOST_DEVICE Float3 wall_velocity(Index i, int wall, Float3 point) const {
    const WallState& state = walls.states[wall];
    return state.velocity.at_offset(state.pose.from_centre(grains.space.position(grains.places[i])).as<float>() +
                                    point);
  }

  // The run of a grain's slots that holds every one that touches, or did at the last step.
  struct Active {
    WallSlot* own;
    int count;
    float deepest;
  };

  [[nodiscard]] HOST_DEVICE Active find_touches(const Team& team, Index i, bool is_sphere) const {
    const Place place = grains.places[i];
    WallSlot* own = slots.items + slots.first(i);
    const int count = slots.length(i);
    int first = count;
    int last = -1;
    float deepest = 0;
    int wall = -1;
    Double3 position;
    const auto is_within_reach = [&](int k) {
      const Facet& facet = walls.facets[own[k].facet];
      if (facet.wall != wall) position = walls.states[wall = facet.wall].pose.to_local(grains.space.position(place));
      const Float3 nearest = Walls::nearest(facet, (facet.centre - position).as<float>());
      return dot(nearest, nearest) < place.radius * place.radius || own[k].is_passing != 0 || own[k].touch.depth > 0;
    };
    team.share(count, is_within_reach, [&](int k) {
      const Scene scene = scene_of(i, own[k]);
      const Float3 nearest = Walls::nearest(scene.facet, scene.centre);
      Touch touch = sphere_touch(place.radius, nearest);
      const bool is_passing = own[k].is_passing != 0 && touch.depth > 0;
      if (!is_passing && touch.depth > 0.5F * place.radius && has_crossed(i, scene, nearest))
        grains.tags[i].is_lost = 1;
      if (is_passing) touch.depth = 0;
      if (!is_sphere && touch.depth > 0) touch = polyhedron_touch(i, scene, false);
      own[k].is_passing = is_passing ? 1 : 0;
      own[k].touch = touch;
      deepest = max(deepest, touch.depth);
      first = min(first, k);
      last = k;
    });
    first = -team.greatest(-first);
    return {own + first, team.greatest(last) + 1 - first, team.greatest(deepest)};
  }

  HOST_DEVICE void turn_touches_to_world(const Team& team, Index i, bool is_sphere, const Active& active) const {
    WallSlot* own = active.own;
    const float deepest = active.deepest;
    team.share(
        active.count, [&](int k) { return own[k].touch.depth > 0; },
        [&](int k) {
          Touch touch = own[k].touch;
          const Scene scene = scene_of(i, own[k]);
          // A polyhedron that has only just slid onto a facet is nearest to getting out backwards, which is no real way
          // out.
          if (!is_sphere && fabsf(dot(touch.normal, scene.facet.normal)) < 0.999999F &&
              !is_at_sharp_edge(scene, touch.point, 4 * deepest)) {
            const Touch flat = polyhedron_touch(i, scene, true);
            if (flat.depth <= 2 * deepest) touch = flat;
          }
          touch.normal = scene.to_world * touch.normal;
          touch.point = scene.to_world * touch.point;
          touch.lean = scene.to_world * touch.lean;
          own[k].touch = touch;
        });
  }

  // Makes one of those that are the same surface.
  HOST_DEVICE void join_touches(Index i, bool is_sphere, WallSlot* own, int count) const {
    const float radius = grains.places[i].radius;
    for (int a = 0; a < count; ++a) {
      for (int b = a + 1; b < count && own[a].touch.depth > 0; ++b) {
        if (own[b].touch.depth <= 0 || walls.facets[own[a].facet].wall != walls.facets[own[b].facet].wall) continue;
        Touch& deeper = own[own[a].touch.depth >= own[b].touch.depth ? a : b].touch;
        Touch& other = &deeper == &own[a].touch ? own[b].touch : own[a].touch;
        // A sphere's nearest point on one facet may lie in, or behind, the plane in which it meets another.
        const float agreement = dot(deeper.normal, other.normal);
        if (agreement < kSameWay &&
            !(is_sphere && (radius - other.depth) * agreement > 0.9999F * (radius - deeper.depth)))
          continue;
        deeper.absorb(other);
        other.depth = 0;
      }
    }
  }

  HOST_DEVICE static void inherit_springs(WallSlot* own, int count, WallSlot& heir) {
    for (int k = 0; k < count; ++k) {
      if (own[k].touch.depth > 0 || dot(own[k].last_normal, heir.touch.normal) < 0.9F) continue;
      heir.shear = own[k].shear;
      heir.couple = own[k].couple;
      own[k] = {own[k].facet, own[k].is_passing};
      return;
    }
  }

  HOST_DEVICE void press_slot(Index i, WallSlot& slot) const {
    const Motion motion = grains.motions[i];
    const Spin spin = grains.spins[i];
    const Touch touch = slot.touch;
    const Grip grip = touch.grip();
    const int facet = slot.facet;
    const int wall = walls.facets[facet].wall;
    const Meeting meeting{touch.normal,
                          grip.depth,
                          grip.gain,
                          touch.spread,
                          grains.round_radius(i),
                          spin.mass,
                          motion.velocity + cross(spin.rate, grip.point) - wall_velocity(i, wall, grip.point),
                          spin.rate - walls.states[wall].velocity.angular};
    Float3 shear = slot.shear;
    Float3 couple = slot.couple;
    const Reaction reaction = react(grains.law(motion.kind, kKinds), meeting, shear, &couple, turn.dt);
    const Wrench wrench{reaction.force, cross(grip.point, reaction.force) + reaction.couple};
    slot.shear = shear;
    slot.couple = couple;
    slot.wrench = wrench;
    slot.last_normal = touch.normal;
    sums.add(i, sums.in_units(wrench.force, wrench.torque, {}).on_first());
    const auto in_units = [](float value) { return static_cast<Index>(value < 1e12F ? value + 0.5F : 0); };
    atomic_add(loads[facet].impulse, in_units(reaction.pressing * turn.dt * per_impulse));
    if (reaction.slip > 0)
      atomic_add(loads[facet].wear, in_units(reaction.pressing * reaction.slip * turn.dt * per_wear));
  }

  template <bool Shaped>
  HOST_DEVICE void press(Index item) const {
    if (turn.is_void()) return;
    const Team team{1 << team_bits, static_cast<int>(item) & ((1 << team_bits) - 1)};
    const Index i = near_grains[item >> team_bits];
    const bool is_sphere = !Shaped || grains.kinds[grains.motions[i].kind].hull.face_count == 0;
    const Active active = find_touches(team, i, is_sphere);
    WallSlot* own = active.own;
    team.meet();
    turn_touches_to_world(team, i, is_sphere, active);
    team.meet();
    if (team.lane == 0 && active.count > 1) {
      join_touches(i, is_sphere, own, active.count);
      for (int k = 0; k < active.count; ++k) {
        if (own[k].touch.depth > 0 && own[k].last_normal == Float3{}) inherit_springs(own, active.count, own[k]);
      }
    }
    team.meet();
    team.share(
        active.count, [&](int k) { return own[k].touch.depth > 0 || !(own[k].last_normal == Float3{}); },
        [&](int k) {
          if (own[k].touch.depth > 0) return press_slot(i, own[k]);
          own[k] = {own[k].facet, own[k].is_passing};
        });
  }
};

// With no polyhedra the kernel needs far fewer registers.
template <bool Shaped>
struct PressWallsWith : PressWalls {
  HOST_DEVICE void operator()(Index item) const { press<Shaped>(item); }
};

}  // namespace dynascope::granular
