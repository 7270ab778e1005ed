// Narrow-phase contact detection for spheres, convex polyhedra and triangles.
//
// Polyhedra use the axis of least overlap (the separating axis test). Where that is a face's normal, the incident face
// is clipped to that reference face, and the force follows the depth over the resulting patch. So a tilted cube is
// pushed flat, and the force is continuous as corners enter and leave the patch.
#pragma once

#include "kernels/granular/collider.h"
#include "kernels/granular/for_each_if.h"

namespace dynascope::granular {

// The single point and depth at which the contact law is evaluated.
struct EffectiveContact {
  Float3 point;
  float depth;
  float depth_gain;  // the derivative of that depth with respect to the bodies' approach
};

struct Overlap {
  Float3 normal;    // the direction of the force on the first body
  float depth = 0;  // at most 0 if they are apart; the normal then separates them
  Float3 point;     // of a patch, its centre weighted by depth
  // The rest is 0 for a single point.
  float volume = 0;
  float mean_depth = 0;          // weighted by depth
  float mean_square_radius = 0;  // the mean square distance from the point
  float area = 0;
  Float3 centroid_offset;  // from `point` to the unweighted centroid

  // Adds another part of the same patch.
  HOST_DEVICE void merge(const Overlap& other) {
    depth = max(depth, other.depth);
    if (!(other.volume > 1e-30F)) return;
    volume += other.volume;
    area += other.area;
    const float share = other.volume / volume;
    const Float3 shift = other.point - point;
    point = point + shift * share;
    centroid_offset =
        centroid_offset + (shift + other.centroid_offset - centroid_offset) * (other.area / area) - shift * share;
    mean_depth += (other.mean_depth - mean_depth) * share;
    mean_square_radius =
        (1 - share) * (mean_square_radius + share * dot(shift, shift)) + share * other.mean_square_radius;
  }

  // A patch's effective depth is twice its mean depth, which at a corner equals the penetration depth. The point and
  // the gain come from that depth's gradient, so the force has a potential, and a rocking block gains no energy.
  [[nodiscard]] HOST_DEVICE EffectiveContact effective() const {
    if (volume == 0) return {point, depth, 1};
    const float unevenness = clamp(mean_depth * (area / volume), 1.0F, 1.5F);
    return {point - centroid_offset * (unevenness / (2 - unevenness)), 2 * mean_depth, 2 * (2 - unevenness)};
  }
};

// A sphere at the origin, against the nearest point of something else.
HOST_DEVICE Overlap sphere_overlap(float radius, Float3 nearest) {
  const float distance = max(length(nearest), 1e-6F * radius);
  const Float3 normal = nearest * (-1 / distance);
  return {normal, radius - distance, normal * (-0.5F * (radius + distance))};
}

HOST_DEVICE Float3 nearest_on_segment(Float3 from, Float3 to) {
  const Float3 along = to - from;
  return from + along * clamp(-dot(from, along) / dot(along, along), 0.0F, 1.0F);
}

// The point of a convex polygon nearest the origin. `corner` gives its corners, anticlockwise about the normal.
template <class Corner>
HOST_DEVICE Float3 nearest_on_polygon(int count, Float3 normal, Corner corner) {
  Float3 from = corner(count - 1);
  Float3 nearest = normal * dot(normal, from);
  float min_squared = FLT_MAX;
  for (int i = 0; i < count; ++i) {
    const Float3 to = corner(i);
    if (dot(cross(to - from, from), normal) > 0) {
      const Float3 p = nearest_on_segment(from, to);
      if (dot(p, p) < min_squared) nearest = p;
      min_squared = min(min_squared, dot(p, p));
    }
    from = to;
  }
  return nearest;
}

// A sphere at the origin, against a polyhedron.
HOST_DEVICE Overlap sphere_overlap(float radius, const Collider& collider) {
  const Float3 centre = collider.rotation.transpose_times(collider.centre * -1);
  const auto height = [&](int f) {
    return dot(collider.hull.faces[f].normal, centre) - collider.hull.faces[f].offset * collider.scale;
  };
  int highest = 0;
  for (int f = 1; f < collider.hull.face_count; ++f) highest = height(f) > height(highest) ? f : highest;
  const Float3 normal = collider.rotation * collider.hull.faces[highest].normal;
  if (height(highest) <= 0 || height(highest) >= radius) return {normal, radius - height(highest)};
  Float3 nearest{FLT_MAX};
  for_each_if(
      collider.hull.face_count, [&](int f) { return height(f) > 0; },
      [&](int f) {
        const Face face = collider.hull.faces[f];
        const Float3 p = nearest_on_polygon(face.count, face.normal, [&](int i) {
          return collider.hull.loops[face.first + i] * collider.scale - centre;
        });
        if (dot(p, p) < dot(nearest, nearest)) nearest = p;
      });
  return sphere_overlap(radius, collider.rotation * nearest);
}

struct FaceSeparation {
  float gap;
  int face;
};

// The face of `a` that `b` is furthest outside.
HOST_DEVICE FaceSeparation max_face_separation(const Collider& a, const Collider& b) {
  const Float3 to_b = a.rotation.transpose_times(b.centre - a.centre);
  const auto bound = [&](int f) {
    return dot(a.hull.faces[f].normal, to_b) - a.hull.faces[f].offset * a.scale - b.hull.inner_radius * b.scale;
  };
  const auto gap = [&](int f) {
    const Float3 normal = a.rotation * a.hull.faces[f].normal;
    return -b.support(normal * -1) - dot(normal, a.centre) - a.hull.faces[f].offset * a.scale;
  };
  FaceSeparation candidate{-FLT_MAX, 0};
  for (int f = 0; f < a.hull.face_count; ++f)
    candidate = bound(f) > candidate.gap ? FaceSeparation{bound(f), f} : candidate;
  FaceSeparation best{gap(candidate.face), candidate.face};
  if (best.gap >= 0) return best;
  for_each_if(
      a.hull.face_count, [&](int f) { return f != candidate.face && bound(f) > best.gap; },
      [&](int f) {
        const float found = gap(f);
        if (found > best.gap) best = {found, f};
      });
  return best;
}

// Whether some direction in which an edge of `a` is outermost could have a gap wider than this to `b`.
HOST_DEVICE bool may_separate(const Edge& edge, const Collider& a, Float3 to_b, const Collider& b, float gap) {
  const Float3 away = to_b - edge.from * a.scale;
  const float needed = gap + b.hull.inner_radius * b.scale;
  if (dot(edge.into[0], away) > 0 || dot(edge.into[1], away) > 0)
    return max(dot(edge.normals[0], away), dot(edge.normals[1], away)) > needed;
  return needed < 0 || dot(away, away) - dot(away, edge.along) * dot(away, edge.along) > needed * needed;
}

// The pair of edges that overlap least, if that is by less than `depth`. Otherwise the result has that depth.
HOST_DEVICE Overlap edge_edge_overlap(const Collider& a, const Collider& b, float depth) {
  constexpr int kMaxEdges = 3 * kMaxHullCorners;
  const Float3 to_b = a.rotation.transpose_times(b.centre - a.centre);
  const Float3 to_a = b.rotation.transpose_times(a.centre - b.centre);
  std::uint8_t others[kMaxEdges];
  int other_count = 0;
  for (int e = 0; e < b.hull.edge_count; ++e) {
    if (may_separate(b.hull.edges[e], b, to_a, a, -depth)) others[other_count++] = static_cast<std::uint8_t>(e);
  }
  const Matrix<float> into_b = a.rotation.relative_to(b.rotation);
  Overlap best{{}, depth};
  for_each_if(
      a.hull.edge_count, [&](int e) { return may_separate(a.hull.edges[e], a, to_b, b, -depth); },
      [&](int e) {
        const Edge& own = a.hull.edges[e];
        const Float3 along = into_b * own.along;
        const Float3 first_face = into_b * own.into[0];
        const Float3 second_face = into_b * own.into[1];
        for (int k = 0; k < other_count; ++k) {
          const Edge& other = b.hull.edges[others[k]];
          Float3 axis = cross(along, other.along);  // from b towards a
          const float squared = dot(axis, axis);
          if (dot(axis, first_face + second_face) < 0) axis = axis * -1;
          if (squared < 1e-4F || dot(axis, first_face) < 0 || dot(axis, second_face) < 0 ||
              dot(axis, other.into[0]) > 0 || dot(axis, other.into[1]) > 0) {
            continue;
          }
          const Float3 displacement = to_a + into_b * own.from * a.scale - other.from * b.scale;
          axis = axis * (1 / sqrtf(squared));
          if (-dot(axis, displacement) >= best.depth) continue;
          const float parameter =
              (dot(displacement, other.along) - dot(along, other.along) * dot(displacement, along)) / squared;
          best = {b.rotation * axis, -dot(axis, displacement),
                  b.to_world(other.from + other.along * clamp(parameter / b.scale, 0.0F, other.length))};
        }
      });
  return best;
}

class Polygon {
 public:
  HOST_DEVICE Polygon() {}

  HOST_DEVICE void add(Float3 corner) { corners_[side_][count_++] = corner; }
  [[nodiscard]] HOST_DEVICE int count() const { return count_; }
  HOST_DEVICE Float3 operator[](int i) const { return corners_[side_][i]; }

  // Keeps the part behind a plane.
  HOST_DEVICE void clip(Float3 normal, float offset) {
    const Float3* old = corners_[side_];
    const int count = count_;
    if (count == 0) return;
    side_ = 1 - side_;
    count_ = 0;
    Float3 from = old[count - 1];
    float before = dot(normal, from) - offset;
    for (int i = 0; i < count && count_ + 2 <= kCapacity; ++i) {
      const Float3 to = old[i];
      const float after = dot(normal, to) - offset;
      if ((before > 0) != (after > 0)) add(from + (to - from) * (before / (before - after)));
      if (after <= 0) add(to);
      from = to;
      before = after;
    }
  }

 private:
  static constexpr int kCapacity = 2 * kMaxHullCorners + 2;
  // In a union, so that they are not all cleared.
  union {
    Float3 corners_[2][kCapacity];
  };
  int side_ = 0;
  int count_ = 0;
};

// The contact patch of `b` on one face of `a`, clipped to that face's outline. Its normal is the face's.
HOST_DEVICE Overlap clip_to_face(const Collider& a, int face_of_a, const Collider& b) {
  const Face face = a.hull.faces[face_of_a];
  const Float3 normal = a.rotation * face.normal;
  const Float3 down = b.rotation.transpose_times(normal * -1);
  // The incident face: of those at b's deepest corner, the one most nearly parallel to the reference face.
  Float3 lowest = b.hull.corners[0];
  for (int i = 1; i < b.hull.corner_count; ++i)
    lowest = dot(down, b.hull.corners[i]) > dot(down, lowest) ? b.hull.corners[i] : lowest;
  FaceSeparation most_parallel{-FLT_MAX, 0};
  for (int f = 0; f < b.hull.face_count; ++f) {
    const Face& other = b.hull.faces[f];
    if (dot(other.normal, lowest) > other.offset - 1e-4F * length(lowest) &&
        dot(other.normal, down) > most_parallel.gap)
      most_parallel = {dot(other.normal, down), f};
  }
  const Face incident = b.hull.faces[most_parallel.face];
  const Matrix<float> into_a = b.rotation.relative_to(a.rotation);
  const Float3 to_b = a.rotation.transpose_times(b.centre - a.centre);
  Polygon patch;
  for (int i = 0; i < incident.count; ++i) patch.add(to_b + into_a * b.hull.loops[incident.first + i] * b.scale);
  const float level = face.offset * a.scale;
  patch.clip(face.normal, level);
  for (int i = 0; i < face.count; ++i) {
    const Float3 from = a.hull.loops[face.first + i] * a.scale;
    const Float3 outwards =
        cross(a.hull.loops[face.first + (i + 1 == face.count ? 0 : i + 1)] * a.scale - from, face.normal);
    patch.clip(outwards, dot(outwards, from));
  }
  if (patch.count() == 0) return {normal, 0, b.to_world(lowest)};
  const auto depth = [&](int i) { return max(level - dot(face.normal, patch[i]), 0.0F); };
  Overlap overlap{normal, depth(0), patch[0]};
  for (int i = 2; i < patch.count(); ++i) {
    const Float3 u = patch[i - 1] - patch[0];
    const Float3 v = patch[i] - patch[0];
    const float sum = depth(0) + depth(i - 1) + depth(i);
    if (!(sum > 0)) continue;
    const float area = 0.5F * fabsf(dot(cross(u, v), face.normal));
    const Float3 weighted = (u * (1 + depth(i - 1) / sum) + v * (1 + depth(i) / sum)) * 0.25F;
    const float squares = depth(0) * depth(0) + depth(i - 1) * depth(i - 1) + depth(i) * depth(i);
    overlap.merge({normal, max(depth(i - 1), depth(i)), patch[0] + weighted, area * sum / 3,
                   0.25F * (squares / sum + sum), (dot(u, u) + dot(v, v) + dot(u - v, u - v)) / 36, area,
                   (u + v) * (1.0F / 3) - weighted});
  }
  overlap.point = a.centre + a.rotation * overlap.point;
  overlap.centroid_offset = a.rotation * overlap.centroid_offset;
  return overlap;
}

HOST_DEVICE Overlap polyhedron_overlap(const Collider& a, const Collider& b) {
  const FaceSeparation of_b = max_face_separation(b, a);
  if (of_b.gap >= 0) return {b.rotation * b.hull.faces[of_b.face].normal, -of_b.gap};
  const FaceSeparation of_a = max_face_separation(a, b);
  if (of_a.gap >= 0) return {a.rotation * a.hull.faces[of_a.face].normal * -1, -of_a.gap};
  // Parallel faces have nearly equal overlaps on several axes. The bias keeps the choice from alternating.
  constexpr float kAxisBias = 0.95F;
  const bool is_of_a = of_a.gap > kAxisBias * of_b.gap;
  const float depth = -(is_of_a ? of_a.gap : of_b.gap);
  const Overlap edges = edge_edge_overlap(a, b, kAxisBias * depth);
  if (edges.depth < kAxisBias * depth) return edges;
  Overlap overlap = clip_to_face(is_of_a ? a : b, is_of_a ? of_a.face : of_b.face, is_of_a ? b : a);
  overlap.depth = depth;
  if (is_of_a) overlap.normal = overlap.normal * -1;
  return overlap;
}

// The first is centred on the origin.
HOST_DEVICE Overlap find_overlap(const Collider& a, const Collider& b) {
  if (a.hull.face_count > 0 && b.hull.face_count > 0) return polyhedron_overlap(a, b);
  if (b.hull.face_count > 0) return sphere_overlap(a.scale, b);
  if (a.hull.face_count == 0)
    return sphere_overlap(a.scale, b.centre * (1 - b.scale / max(length(b.centre), 1e-6F * b.scale)));
  Overlap overlap = sphere_overlap(b.scale, Collider{a.hull, a.rotation, b.centre * -1, a.scale});
  overlap.normal = overlap.normal * -1;
  overlap.point = overlap.point + b.centre;
  return overlap;
}

}  // namespace dynascope::granular
