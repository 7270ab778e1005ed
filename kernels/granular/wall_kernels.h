// Contacts between grains and walls. Every wall is a rigid, two-sided triangle mesh.
//
// A grain has a WallContact for each facet near it. Overlaps with facets of one smooth surface are merged into one
// contact, whose history moves from facet to facet, so the forces do not depend on the triangulation.
#pragma once

#include "kernels/granular/integrator.h"
#include "kernels/granular/thread_group.h"
#include "kernels/mesh/rigid_motion.h"

namespace dynascope::granular {

// In the coordinates of its frame. Walls that move together share a frame.
struct Facet {
  Double3 centre;
  Float3 corners[3];  // from the centre
  Float3 normal;
  float area;
  int frame;
  int sharp_edges;  // a bit for each boundary edge or crease; edge k starts at corner k
  int wall;
};

struct FrameState {
  Pose pose;
  RigidVelocity<float> velocity;
  bool is_present = true;
  bool is_new = false;  // it has just appeared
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
  int frame_count;
  const FacetGrid* grids;
  const FrameState* states;

  [[nodiscard]] HOST_DEVICE static Float3 nearest(const Facet& facet, Float3 centre) {
    return nearest_on_polygon(3, facet.normal, [&](int k) { return centre + facet.corners[k]; });
  }

  // Calls visit(facet) for each facet within `cutoff` of a point, in order.
  template <class Visit>
  HOST_DEVICE void for_each_near(Double3 position, float cutoff, Visit visit) const {
    for (int frame = 0; frame < frame_count; ++frame) {
      const FacetGrid& grid = grids[frame];
      const Double3 p = states[frame].pose.to_local(position);
      const Double3 cell = (p - grid.low) * (1 / grid.spacing);
      if (!states[frame].is_present || min(cell.x, min(cell.y, cell.z)) < 0 || cell.x >= grid.cells.x ||
          cell.y >= grid.cells.y || cell.z >= grid.cells.z)
        continue;
      const Index row = grid.first_row + cell_index(grid.cells, cell.as<int>());
      for (Index k = lists.first(row); k < lists.ends[row]; ++k) {
        const Facet& facet = facets[lists.items[k]];
        const Float3 centre = (facet.centre - p).as<float>();
        if (fabsf(dot(facet.normal, centre)) >= cutoff) continue;
        const Float3 away = nearest(facet, centre);
        if (dot(away, away) < cutoff * cutoff) visit(lists.items[k]);
      }
    }
  }
};

struct WallContact {
  int facet;
  int is_ignored;  // the wall appeared while overlapping the grain, which passes through it
  Float3 shear;
  Float3 couple;
  Float3 last_normal;  // zero if there was no contact
  Wrench wrench;       // on the grain
  Overlap overlap;
};

// In fixed point, so that the order of adding does not matter.
struct FacetLoad {
  Index impulse;  // normal
  Index wear;     // normal force x distance slid (Archard)
};

struct WallForces : Step {
  // Contacts whose normals have at least this cosine are merged, which smooths a faceted curved wall.
  static constexpr float kParallelCosine = 0.98F;

  Walls walls;
  const ContactLaw* laws;  // for each wall, one for each kind of grain
  RowsView<WallContact> contacts;
  const int* near_grains;
  FacetLoad* loads;
  float per_impulse;
  float per_wear;
  int group_bits;  // log2 of the number of threads for each grain

  // A grain and a facet, in the wall's frame with the grain at the origin.
  struct FacetFrame {
    const Facet& facet;
    Matrix<float> to_world;
    Float3 centre;
  };

  [[nodiscard]] HOST_DEVICE FacetFrame frame_of(Index i, const WallContact& contact) const {
    const Facet& facet = walls.facets[contact.facet];
    const Pose& pose = walls.states[facet.frame].pose;
    return {facet, pose.rotation.as<float>(),
            (facet.centre - pose.to_local(grains.box.position(grains.positions[i]))).as<float>()};
  }

  // With `along_normal`, it uses the facet's normal even if another axis has less overlap.
  [[nodiscard]] HOST_DEVICE Overlap facet_overlap(Index i, const FacetFrame& frame, bool along_normal) const {
    const Facet& facet = frame.facet;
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
    const Collider triangle{{loops, faces, edges, loops, 3, 2, 3, 0}, {}, frame.centre, 1};
    Collider grain = grains.collider(i, {});
    grain.rotation = grain.rotation.relative_to(frame.to_world);
    return along_normal ? clip_to_face(triangle, dot(facet.normal, frame.centre) < 0 ? 0 : 1, grain)
                        : polyhedron_overlap(grain, triangle);
  }

  [[nodiscard]] HOST_DEVICE static bool is_at_sharp_edge(const FacetFrame& frame, Float3 point, float cutoff) {
    for (int k = 0; k < 3; ++k) {
      const Float3 away = nearest_on_segment(frame.centre + frame.facet.corners[k] - point,
                                             frame.centre + frame.facet.corners[(k + 1) % 3] - point);
      if ((frame.facet.sharp_edges >> k & 1) != 0 && dot(away, away) < cutoff * cutoff) return true;
    }
    return false;
  }

  // Whether the grain's centre went through the facet in the last step.
  [[nodiscard]] HOST_DEVICE bool has_crossed(Index i, const FacetFrame& frame, Float3 nearest) const {
    const Float3 moved =
        frame.to_world.transpose_times(grains.motions[i].velocity - wall_velocity(i, frame.facet.frame, {})) * batch.dt;
    const float now = dot(frame.facet.normal, frame.centre);
    return now * (now + dot(frame.facet.normal, moved)) < 0 && dot(nearest, nearest) <= 1.01F * now * now;
  }

  [[nodiscard]] HOST_DEVICE Float3 wall_velocity(Index i, int frame, Float3 point) const {
    const FrameState& state = walls.states[frame];
    return state.velocity.at_offset(state.pose.from_centre(grains.box.position(grains.positions[i])).as<float>() +
                                    point);
  }

  // The range of a grain's wall contacts that covers all that overlap now, or did at the last step.
  struct ActiveRange {
    WallContact* own;
    int count;
    float deepest;
  };

  [[nodiscard]] HOST_DEVICE ActiveRange find_overlaps(const ThreadGroup& group, Index i, bool is_sphere) const {
    const Position position = grains.positions[i];
    WallContact* own = contacts.items + contacts.first(i);
    const int count = contacts.length(i);
    int first = count;
    int last = -1;
    float deepest = 0;
    int local_frame = -1;
    Double3 local;
    const auto is_candidate = [&](int k) {
      const Facet& facet = walls.facets[own[k].facet];
      if (facet.frame != local_frame)
        local = walls.states[local_frame = facet.frame].pose.to_local(grains.box.position(position));
      const Float3 nearest = Walls::nearest(facet, (facet.centre - local).as<float>());
      return dot(nearest, nearest) < position.radius * position.radius || own[k].is_ignored != 0 ||
             own[k].overlap.depth > 0;
    };
    group.distribute(count, is_candidate, [&](int k) {
      const FacetFrame frame = frame_of(i, own[k]);
      const Float3 nearest = Walls::nearest(frame.facet, frame.centre);
      Overlap overlap = sphere_overlap(position.radius, nearest);
      const bool is_ignored = own[k].is_ignored != 0 && overlap.depth > 0;
      if (!is_ignored && overlap.depth > 0.5F * position.radius && has_crossed(i, frame, nearest))
        grains.tags[i].fate = Fate::Lost;
      if (is_ignored) overlap.depth = 0;
      if (!is_sphere && overlap.depth > 0) overlap = facet_overlap(i, frame, false);
      own[k].is_ignored = is_ignored ? 1 : 0;
      own[k].overlap = overlap;
      deepest = max(deepest, overlap.depth);
      first = min(first, k);
      last = k;
    });
    first = -group.reduce_max(-first);
    return {own + first, group.reduce_max(last) + 1 - first, group.reduce_max(deepest)};
  }

  HOST_DEVICE void rotate_overlaps_to_world(const ThreadGroup& group, Index i, bool is_sphere,
                                            const ActiveRange& active) const {
    WallContact* own = active.own;
    const float deepest = active.deepest;
    group.distribute(
        active.count, [&](int k) { return own[k].overlap.depth > 0; },
        [&](int k) {
          Overlap overlap = own[k].overlap;
          const FacetFrame frame = frame_of(i, own[k]);
          // For a polyhedron that has just slid onto a facet, the axis of least overlap points back across an internal
          // edge. That contact is spurious.
          if (!is_sphere && fabsf(dot(overlap.normal, frame.facet.normal)) < 0.999999F &&
              !is_at_sharp_edge(frame, overlap.point, 4 * deepest)) {
            const Overlap flat = facet_overlap(i, frame, true);
            if (flat.depth <= 2 * deepest) overlap = flat;
          }
          overlap.normal = frame.to_world * overlap.normal;
          overlap.point = frame.to_world * overlap.point;
          overlap.centroid_offset = frame.to_world * overlap.centroid_offset;
          own[k].overlap = overlap;
        });
  }

  // Merges the overlaps that belong to the same surface.
  HOST_DEVICE void merge_overlaps(Index i, bool is_sphere, WallContact* own, int count) const {
    const float radius = grains.positions[i].radius;
    for (int a = 0; a < count; ++a) {
      for (int b = a + 1; b < count && own[a].overlap.depth > 0; ++b) {
        if (own[b].overlap.depth <= 0 || walls.facets[own[a].facet].frame != walls.facets[own[b].facet].frame) continue;
        Overlap& deeper = own[own[a].overlap.depth >= own[b].overlap.depth ? a : b].overlap;
        Overlap& other = &deeper == &own[a].overlap ? own[b].overlap : own[a].overlap;
        // A sphere's nearest point on one facet may lie in, or behind, the plane in which it meets another.
        const float agreement = dot(deeper.normal, other.normal);
        if (agreement < kParallelCosine &&
            !(is_sphere && (radius - other.depth) * agreement > 0.9999F * (radius - deeper.depth)))
          continue;
        deeper.merge(other);
        other.depth = 0;
      }
    }
  }

  HOST_DEVICE static void inherit_history(WallContact* own, int count, WallContact& target) {
    for (int k = 0; k < count; ++k) {
      if (own[k].overlap.depth > 0 || dot(own[k].last_normal, target.overlap.normal) < 0.9F) continue;
      target.shear = own[k].shear;
      target.couple = own[k].couple;
      own[k] = {own[k].facet, own[k].is_ignored};
      return;
    }
  }

  HOST_DEVICE void evaluate_wall_contact(Index i, WallContact& contact) const {
    const Motion motion = grains.motions[i];
    const Spin spin = grains.spins[i];
    const Overlap overlap = contact.overlap;
    const EffectiveContact effective = overlap.effective();
    const int facet = contact.facet;
    const int frame = walls.facets[facet].frame;
    const ContactState state{
        overlap.normal,
        effective.depth,
        effective.depth_gain,
        overlap.mean_square_radius,
        grains.equivalent_radius(i),
        spin.mass,
        motion.velocity + cross(spin.rate, effective.point) - wall_velocity(i, frame, effective.point),
        spin.rate - walls.states[frame].velocity.angular};
    Float3 shear = contact.shear;
    Float3 couple = contact.couple;
    const ContactResponse response = evaluate_contact(laws[walls.facets[facet].wall * grains.kind_count + motion.kind],
                                                      state, shear, &couple, batch.dt);
    const Wrench wrench{response.force, cross(effective.point, response.force) + response.couple};
    contact.shear = shear;
    contact.couple = couple;
    contact.wrench = wrench;
    contact.last_normal = overlap.normal;
    sums.add(i, sums.in_units(wrench.force, wrench.torque, {}).on_first());
    const auto in_units = [](float value) { return static_cast<Index>(value < 1e12F ? value + 0.5F : 0); };
    atomic_add(loads[facet].impulse, in_units(response.normal_force * batch.dt * per_impulse));
    if (response.slip > 0)
      atomic_add(loads[facet].wear, in_units(response.normal_force * response.slip * batch.dt * per_wear));
  }

  template <bool HasPolyhedra>
  HOST_DEVICE void evaluate(Index item) const {
    if (batch.is_skipped()) return;
    const ThreadGroup group{1 << group_bits, static_cast<int>(item) & ((1 << group_bits) - 1)};
    const Index i = near_grains[item >> group_bits];
    const bool is_sphere = !HasPolyhedra || grains.kinds[grains.motions[i].kind].hull.face_count == 0;
    const ActiveRange active = find_overlaps(group, i, is_sphere);
    WallContact* own = active.own;
    group.sync();
    rotate_overlaps_to_world(group, i, is_sphere, active);
    group.sync();
    if (group.lane == 0 && active.count > 1) {
      merge_overlaps(i, is_sphere, own, active.count);
      for (int k = 0; k < active.count; ++k) {
        if (own[k].overlap.depth > 0 && own[k].last_normal == Float3{}) inherit_history(own, active.count, own[k]);
      }
    }
    group.sync();
    group.distribute(
        active.count, [&](int k) { return own[k].overlap.depth > 0 || !(own[k].last_normal == Float3{}); },
        [&](int k) {
          if (own[k].overlap.depth > 0) return evaluate_wall_contact(i, own[k]);
          own[k] = {own[k].facet, own[k].is_ignored};
        });
  }
};

// With no polyhedra the kernel needs far fewer registers.
template <bool HasPolyhedra>
struct WallForcesKernel : WallForces {
  HOST_DEVICE void operator()(Index item) const { evaluate<HasPolyhedra>(item); }
};

}  // namespace dynascope::granular
