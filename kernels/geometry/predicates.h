// Exact geometric tests. Each is first computed in doubles beside a bound on its rounding error (after Shewchuk, 1997),
// and again with no rounding only if that leaves its sign in doubt.
//
// The bounds assume that every operation is rounded on its own, which is why contraction is off in both compilers.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/geometry/exact_polynomial.h"

namespace dynascope::geometry {

struct alignas(16) Point {
  double x;
  double y;

  friend HOST_DEVICE bool operator==(Point a, Point b) { return a.x == b.x && a.y == b.y; }
  friend HOST_DEVICE bool operator<(Point a, Point b) { return a.x < b.x || (a.x == b.x && a.y < b.y); }
};

HOST_DEVICE Point project_xy(Double3 p) { return {p.x, p.y}; }

// The nearest value that the predicates allow, for one that is not too large.
HOST_DEVICE double as_coordinate(double value) { return std::fabs(value) < kSmallestCoordinate ? 0 : value; }

namespace exact {

constexpr double kRoundoff = 0x1p-53;

// A computed value, and the sum of the magnitudes of its terms.
struct Estimate {
  double value;
  double size;

  [[nodiscard]] HOST_DEVICE bool is_certain(double roundoffs) const {
    return std::fabs(value) >= roundoffs * kRoundoff * size;
  }
  [[nodiscard]] HOST_DEVICE int sign() const { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }
};

HOST_DEVICE Estimate sum_of(double a, double b) { return {a + b, std::fabs(a) + std::fabs(b)}; }

// By Knuth's error-free sum.
HOST_DEVICE bool subtracts_exactly(double a, double b) {
  const double difference = a - b;
  const double b_part = a - difference;
  return (a - (difference + b_part)) + (b_part - b) == 0;
}

HOST_DEVICE_COLD int cross_sign(Point a, Point b, Point c, Point d) {
  const double factors[8][2] = {{b.x, d.y},  {-b.x, c.y}, {-a.x, d.y}, {a.x, c.y},
                                {-b.y, d.x}, {b.y, c.x},  {a.y, d.x},  {-a.y, c.x}};
  ExactPolynomial sum;
  for (const auto& term : factors) sum.add(term[0], term[1]);
  return sum.sign();
}

// Of the determinant whose rows are (x, y, z, 1) or, if `Lifted`, (x, y, x² + y², 1).
template <bool Lifted>
HOST_DEVICE_COLD int determinant_sign(Double3 a, Double3 b, Double3 c, Double3 d) {
  Double3 rows[4] = {a, b, c, d};
  // Neighbours usually subtract exactly, and then three quarters of the terms are zero.
  bool can_shift = true;
  for (const Double3& row : rows)
    can_shift &= subtracts_exactly(row.x, d.x) && subtracts_exactly(row.y, d.y) && subtracts_exactly(row.z, d.z);
  for (Double3& row : rows) row = can_shift ? row - d : row;
  const int used = can_shift ? 3 : 4;
  ExactPolynomial sum;
  for (int i = 0; i < used; ++i) {
    for (int j = 0; j < used; ++j) {
      for (int k = 0; k < used; ++k) {
        const int last = 6 - i - j - k;
        const int parity = (j - i) * (k - i) * (k - j) * (last - i) * (last - j) * (last - k);
        if (parity == 0) continue;
        const double x = parity > 0 ? rows[i].x : -rows[i].x;
        if constexpr (Lifted) {
          for (int axis = 0; axis < 2; ++axis) sum.add(x, rows[j].y, rows[k][axis], rows[k][axis]);
        } else {
          sum.add(x, rows[j].y, rows[k].z);
        }
      }
    }
  }
  return sum.sign();
}

}  // namespace exact

// The sign of (b - a) x (d - c).
HOST_DEVICE int cross_sign(Point a, Point b, Point c, Point d) {
  const exact::Estimate cross = exact::sum_of((b.x - a.x) * (d.y - c.y), (a.y - b.y) * (d.x - c.x));
  if (cross.is_certain(4)) return cross.sign();
  return b == d && a == c ? 0 : exact::cross_sign(a, b, c, d);
}

// Positive if c is to the left of the line from a to b.
HOST_DEVICE int orientation(Point a, Point b, Point c) { return cross_sign(a, b, a, c); }

// Positive if d is inside the circle through the anticlockwise triangle abc.
//
// It is the sine of the sum of the angles at c and d (Cline and Renka, 1984). In this form the terms are exactly zero
// when ab is the diagonal of an upright rectangle, so a grid seldom needs the slow path.
HOST_DEVICE int in_circle_sign(Point a, Point b, Point c, Point d) {
  const Point ca{a.x - c.x, a.y - c.y};
  const Point cb{b.x - c.x, b.y - c.y};
  const Point da{a.x - d.x, a.y - d.y};
  const Point db{b.x - d.x, b.y - d.y};
  const exact::Estimate sine_c = exact::sum_of(ca.x * cb.y, -ca.y * cb.x);
  const exact::Estimate cosine_c = exact::sum_of(ca.x * cb.x, ca.y * cb.y);
  const exact::Estimate sine_d = exact::sum_of(db.x * da.y, -db.y * da.x);
  const exact::Estimate cosine_d = exact::sum_of(da.x * db.x, da.y * db.y);
  const exact::Estimate sine{sine_c.value * cosine_d.value + cosine_c.value * sine_d.value,
                             sine_c.size * cosine_d.size + cosine_c.size * sine_d.size};
  if (sine.is_certain(12)) return -sine.sign();
  return exact::determinant_sign<true>({a.x, a.y}, {b.x, b.y}, {c.x, c.y}, {d.x, d.y});
}

// Whether the edge ab, with c on its left and d on its right, must be flipped to cd. A tie is broken symbolically: the
// last of the four points, by x and then y, counts as outside the others' circle (Devillers and Teillaud, 2011).
HOST_DEVICE bool is_illegal(Point a, Point b, Point c, Point d) {
  const int side = in_circle_sign(a, b, c, d);
  return side != 0 ? side > 0 : max(c, d) < max(a, b);
}

struct Height {
  int sign;
  double estimate;  // six times the tetrahedron's volume
};

// Positive if p is on the side from which abc looks anticlockwise.
HOST_DEVICE Height height_above(Double3 a, Double3 b, Double3 c, Double3 p) {
  const Double3 u = b - a;
  const Double3 v = c - a;
  const Double3 w = p - a;
  const exact::Estimate x = exact::sum_of(u.y * v.z, -u.z * v.y);
  const exact::Estimate y = exact::sum_of(u.z * v.x, -u.x * v.z);
  const exact::Estimate z = exact::sum_of(u.x * v.y, -u.y * v.x);
  const exact::Estimate volume{w.x * x.value + w.y * y.value + w.z * z.value,
                               std::fabs(w.x) * x.size + std::fabs(w.y) * y.size + std::fabs(w.z) * z.size};
  return {volume.is_certain(8) ? volume.sign() : -exact::determinant_sign<false>(a, b, c, p), volume.value};
}

}  // namespace dynascope::geometry
