// Where two bodies overlap: spheres, convex polyhedra and triangles.
//
// Polyhedra take the direction of least overlap (the separating axis test). Where that is a face's normal, the face
// that meets it is clipped to it, and the force follows the depth over what is left. So a tilted cube is
// pushed flat, and nothing jumps as corners come and go.
#pragma once

#include "kernels/granular/passing.h"
#include "kernels/granular/solid.h"

namespace dynascope::granular {

// What a contact's spring acts on.
struct Grip {
  Float3 point;
  float depth;
  float gain;  // how fast that depth grows as the bodies close
};

struct Touch {
  Float3 normal;    // the way the first body is pushed
  float depth = 0;  // at most 0 if they are apart; the normal then separates them
  Float3 point;     // of a patch, its centre weighted by depth
  // The rest is 0 for a single point.
  float volume = 0;
  float mean_depth = 0;  // weighted by depth
  float spread = 0;      // the mean square distance from the point
  float area = 0;
  Float3 lean;  // from the point to the plain centre

  // Takes in more of the same patch.
  HOST_DEVICE void absorb(const Touch& other) {
    depth = max(depth, other.depth);
    if (!(other.volume > 1e-30F)) return;
    volume += other.volume;
    area += other.area;
    const float share = other.volume / volume;
    const Float3 shift = other.point - point;
    point = point + shift * share;
    lean = lean + (shift + other.lean - lean) * (other.area / area) - shift * share;
    mean_depth += (other.mean_depth - mean_depth) * share;
    spread = (1 - share) * (spread + share * dot(shift, shift)) + share * other.spread;
  }

  // A patch's spring takes twice its mean depth, which at a corner is the plain depth. The point and the gain are that
  // depth's gradient, so the force has a potential, and a rocking block gains no energy.
  [[nodiscard]] HOST_DEVICE Grip grip() const {
    if (volume == 0) return {point, depth, 1};
    const float unevenness = clamp(mean_depth * (area / volume), 1.0F, 1.5F);
    return {point - lean * (unevenness / (2 - unevenness)), 2 * mean_depth, 2 * (2 - unevenness)};
  }
};

// A sphere at the origin, against the nearest point of something else.
HOST_DEVICE Touch sphere_touch(float radius, Float3 nearest) {
  const float distance = max(length(nearest), 1e-6F * radius);
  const Float3 normal = nearest * (-1 / distance);
  return {normal, radius - distance, normal * (-0.5F * (radius + distance))};
}

HOST_DEVICE Float3 nearest_on_segment(Float3 from, Float3 to) {
  const Float3 along = to - from;
  return from + along * clamp(-dot(from, along) / dot(along, along), 0.0F, 1.0F);
}

// Of a convex polygon, to the origin. `corner` gives its corners, anticlockwise about the normal.
template <class Corner>
HOST_DEVICE Float3 nearest_on_polygon(int count, Float3 normal, Corner corner) {
  Float3 from = corner(count - 1);
  Float3 nearest = normal * dot(normal, from);
  float least = FLT_MAX;
  for (int i = 0; i < count; ++i) {
    const Float3 to = corner(i);
    if (dot(cross(to - from, from), normal) > 0) {
      const Float3 p = nearest_on_segment(from, to);
      if (dot(p, p) < least) nearest = p;
      least = min(least, dot(p, p));
    }
    from = to;
  }
  return nearest;
}

// A sphere at the origin, against a polyhedron.
HOST_DEVICE Touch sphere_touch(float radius, const Solid& solid) {
  const Float3 centre = solid.turn.transpose_times(solid.centre * -1);
  const auto height = [&](int f) {
    return dot(solid.hull.faces[f].normal, centre) - solid.hull.faces[f].offset * solid.scale;
  };
  int highest = 0;
  for (int f = 1; f < solid.hull.face_count; ++f) highest = height(f) > height(highest) ? f : highest;
  const Float3 normal = solid.turn * solid.hull.faces[highest].normal;
  if (height(highest) <= 0 || height(highest) >= radius) return {normal, radius - height(highest)};
  Float3 nearest{FLT_MAX};
  for_each_passing(
      solid.hull.face_count, [&](int f) { return height(f) > 0; },
      [&](int f) {
        const Face face = solid.hull.faces[f];
        const Float3 p = nearest_on_polygon(
            face.count, face.normal, [&](int i) { return solid.hull.loops[face.first + i] * solid.scale - centre; });
        if (dot(p, p) < dot(nearest, nearest)) nearest = p;
      });
  return sphere_touch(radius, solid.turn * nearest);
}

struct FaceGap {
  float gap;
  int face;
};

// The face of `a` that `b` is furthest outside.
HOST_DEVICE FaceGap widest_face_gap(const Solid& a, const Solid& b) {
  const Float3 to_b = a.turn.transpose_times(b.centre - a.centre);
  const auto bound = [&](int f) {
    return dot(a.hull.faces[f].normal, to_b) - a.hull.faces[f].offset * a.scale - b.hull.inner_radius * b.scale;
  };
  const auto gap = [&](int f) {
    const Float3 normal = a.turn * a.hull.faces[f].normal;
    return -b.reach(normal * -1) - dot(normal, a.centre) - a.hull.faces[f].offset * a.scale;
  };
  FaceGap likeliest{-FLT_MAX, 0};
  for (int f = 0; f < a.hull.face_count; ++f) likeliest = bound(f) > likeliest.gap ? FaceGap{bound(f), f} : likeliest;
  FaceGap best{gap(likeliest.face), likeliest.face};
  if (best.gap >= 0) return best;
  for_each_passing(
      a.hull.face_count, [&](int f) { return f != likeliest.face && bound(f) > best.gap; },
      [&](int f) {
        const float found = gap(f);
        if (found > best.gap) best = {found, f};
      });
  return best;
}

// Whether some direction in which an edge of `a` is outermost could have a gap wider than this to `b`.
HOST_DEVICE bool may_beat(const Edge& edge, const Solid& a, Float3 to_b, const Solid& b, float gap) {
  const Float3 away = to_b - edge.from * a.scale;
  const float needed = gap + b.hull.inner_radius * b.scale;
  if (dot(edge.into[0], away) > 0 || dot(edge.into[1], away) > 0)
    return max(dot(edge.normals[0], away), dot(edge.normals[1], away)) > needed;
  return needed < 0 || dot(away, away) - dot(away, edge.along) * dot(away, edge.along) > needed * needed;
}

// The pair of edges that overlap least, if that is by less than `depth`. Otherwise the result has that depth.
HOST_DEVICE Touch crossed_edges(const Solid& a, const Solid& b, float depth) {
  constexpr int kMaxEdges = 3 * kMaxHullCorners;
  const Float3 to_b = a.turn.transpose_times(b.centre - a.centre);
  const Float3 to_a = b.turn.transpose_times(a.centre - b.centre);
  std::uint8_t others[kMaxEdges];
  int other_count = 0;
  for (int e = 0; e < b.hull.edge_count; ++e) {
    if (may_beat(b.hull.edges[e], b, to_a, a, -depth)) others[other_count++] = static_cast<std::uint8_t>(e);
  }
  const Matrix<float> into_b = a.turn.relative_to(b.turn);
  Touch best{{}, depth};
  for_each_passing(
      a.hull.edge_count, [&](int e) { return may_beat(a.hull.edges[e], a, to_b, b, -depth); },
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
          const Float3 between = to_a + into_b * own.from * a.scale - other.from * b.scale;
          axis = axis * (1 / sqrtf(squared));
          if (-dot(axis, between) >= best.depth) continue;
          const float place = (dot(between, other.along) - dot(along, other.along) * dot(between, along)) / squared;
          best = {b.turn * axis, -dot(axis, between),
                  b.placed(other.from + other.along * clamp(place / b.scale, 0.0F, other.length))};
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
    for (int i = 0; i < count && count_ + 2 <= kRoom; ++i) {
      const Float3 to = old[i];
      const float after = dot(normal, to) - offset;
      if ((before > 0) != (after > 0)) add(from + (to - from) * (before / (before - after)));
      if (after <= 0) add(to);
      from = to;
      before = after;
    }
  }

 private:
  static constexpr int kRoom = 2 * kMaxHullCorners + 2;
  // In a union, so that they are not all cleared.
  union {
    Float3 corners_[2][kRoom];
  };
  int side_ = 0;
  int count_ = 0;
};

// How `b` presses into one face of `a`, within that face's outline. Its normal is the face's.
HOST_DEVICE Touch face_patch(const Solid& a, int face_of_a, const Solid& b) {
  const Face face = a.hull.faces[face_of_a];
  const Float3 normal = a.turn * face.normal;
  const Float3 down = b.turn.transpose_times(normal * -1);
  // Of the faces at b's lowest corner, the one that lies flattest.
  Float3 lowest = b.hull.corners[0];
  for (int i = 1; i < b.hull.corner_count; ++i)
    lowest = dot(down, b.hull.corners[i]) > dot(down, lowest) ? b.hull.corners[i] : lowest;
  FaceGap flattest{-FLT_MAX, 0};
  for (int f = 0; f < b.hull.face_count; ++f) {
    const Face& other = b.hull.faces[f];
    if (dot(other.normal, lowest) > other.offset - 1e-4F * length(lowest) && dot(other.normal, down) > flattest.gap)
      flattest = {dot(other.normal, down), f};
  }
  const Face meeting = b.hull.faces[flattest.face];
  const Matrix<float> into_a = b.turn.relative_to(a.turn);
  const Float3 to_b = a.turn.transpose_times(b.centre - a.centre);
  Polygon patch;
  for (int i = 0; i < meeting.count; ++i) patch.add(to_b + into_a * b.hull.loops[meeting.first + i] * b.scale);
  const float level = face.offset * a.scale;
  patch.clip(face.normal, level);
  for (int i = 0; i < face.count; ++i) {
    const Float3 from = a.hull.loops[face.first + i] * a.scale;
    const Float3 outwards =
        cross(a.hull.loops[face.first + (i + 1 == face.count ? 0 : i + 1)] * a.scale - from, face.normal);
    patch.clip(outwards, dot(outwards, from));
  }
  if (patch.count() == 0) return {normal, 0, b.placed(lowest)};
  const auto depth = [&](int i) { return max(level - dot(face.normal, patch[i]), 0.0F); };
  Touch touch{normal, depth(0), patch[0]};
  for (int i = 2; i < patch.count(); ++i) {
    const Float3 u = patch[i - 1] - patch[0];
    const Float3 v = patch[i] - patch[0];
    const float sum = depth(0) + depth(i - 1) + depth(i);
    if (!(sum > 0)) continue;
    const float area = 0.5F * fabsf(dot(cross(u, v), face.normal));
    const Float3 weighted = (u * (1 + depth(i - 1) / sum) + v * (1 + depth(i) / sum)) * 0.25F;
    const float squares = depth(0) * depth(0) + depth(i - 1) * depth(i - 1) + depth(i) * depth(i);
    touch.absorb({normal, max(depth(i - 1), depth(i)), patch[0] + weighted, area * sum / 3,
                  0.25F * (squares / sum + sum), (dot(u, u) + dot(v, v) + dot(u - v, u - v)) / 36, area,
                  (u + v) * (1.0F / 3) - weighted});
  }
  touch.point = a.centre + a.turn * touch.point;
  touch.lean = a.turn * touch.lean;
  return touch;
}

HOST_DEVICE Touch solid_touch(const Solid& a, const Solid& b) {
  const FaceGap of_b = widest_face_gap(b, a);
  if (of_b.gap >= 0) return {b.turn * b.hull.faces[of_b.face].normal, -of_b.gap};
  const FaceGap of_a = widest_face_gap(a, b);
  if (of_a.gap >= 0) return {a.turn * a.hull.faces[of_a.face].normal * -1, -of_a.gap};
  // Faces that lie flat on each other overlap alike in many directions. Only a clear lead changes the choice.
  constexpr float kLead = 0.95F;
  const bool is_of_a = of_a.gap > kLead * of_b.gap;
  const float depth = -(is_of_a ? of_a.gap : of_b.gap);
  const Touch edges = crossed_edges(a, b, kLead * depth);
  if (edges.depth < kLead * depth) return edges;
  Touch touch = face_patch(is_of_a ? a : b, is_of_a ? of_a.face : of_b.face, is_of_a ? b : a);
  touch.depth = depth;
  if (is_of_a) touch.normal = touch.normal * -1;
  return touch;
}

// The first is centred on the origin.
HOST_DEVICE Touch any_touch(const Solid& a, const Solid& b) {
  if (a.hull.face_count > 0 && b.hull.face_count > 0) return solid_touch(a, b);
  if (b.hull.face_count > 0) return sphere_touch(a.scale, b);
  if (a.hull.face_count == 0)
    return sphere_touch(a.scale, b.centre * (1 - b.scale / max(length(b.centre), 1e-6F * b.scale)));
  Touch touch = sphere_touch(b.scale, Solid{a.hull, a.turn, b.centre * -1, a.scale});
  touch.normal = touch.normal * -1;
  touch.point = touch.point + b.centre;
  return touch;
}

}  // namespace dynascope::granular
