// The collision of one cell, in lattice units. `Real` is a float, or a pack of floats on the CPU.
//
// The equilibrium is the incompressible one of He and Luo (J. Stat. Phys. 88, 1997), so momentum is velocity and
// pressure is a third of the excess density.
#pragma once

#include "kernels/fluid/d3q19.h"

namespace dynascope::fluid {

struct Collision {
  float relaxation_time = 1;  // of the stress, without eddy viscosity
  float even_rate = 1;        // its reciprocal
  float odd_rate = 0;         // TRT's second rate; 0 makes it follow the first, which is BGK
  float smagorinsky = 0;      // 18 sqrt(2) Cs^2; 0 turns the model off
  float force = 0;            // along x
  bool regularised = false;
};

// Which terms a kernel is compiled with.
enum class Scheme : std::uint8_t { Laminar, Eddy, Regularised };

inline Scheme scheme_of(const Collision& collision) {
  if (collision.regularised) return Scheme::Regularised;
  return collision.smagorinsky > 0 ? Scheme::Eddy : Scheme::Laminar;
}

HOST_DEVICE float square_root(float value) { return sqrtf(value); }
template <class Pack>
HOST_DEVICE Pack square_root(Pack pack) {
  Pack roots{};
  for (unsigned lane = 0; lane < sizeof(Pack) / sizeof(float); ++lane) roots[lane] = sqrtf(pack[lane]);
  return roots;
}

template <class Real>
struct Moments {
  Real sum[kEdges];
  Real difference[kEdges];
  Real density;  // less 1
  Real x, y, z;

  HOST_DEVICE explicit Moments(const Real (&f)[kDirections]) {
    UNROLL
    for (int k = 0; k < kEdges; ++k) {
      sum[k] = f[forward(k)] + f[backward(k)];
      difference[k] = f[forward(k)] - f[backward(k)];
    }
    const Real(&s)[kEdges] = sum;
    const Real(&d)[kEdges] = difference;
    density = ((f[0] + s[0]) + (s[1] + s[2])) + ((s[3] + s[4]) + (s[5] + s[6])) + (s[7] + s[8]);
    x = d[0] + (d[3] + d[4]) + (d[5] + d[6]);
    y = d[1] + (d[3] - d[4]) + (d[7] + d[8]);
    z = d[2] + (d[5] - d[6]) + (d[7] - d[8]);
  }
};

template <class Real>
struct Tensor {
  Real xx, yy, zz, xy, xz, yz;
};

// The part of the momentum flux that the equilibrium lacks.
template <class Real>
HOST_DEVICE Tensor<Real> viscous_stress(const Moments<Real>& m) {
  const Real(&s)[kEdges] = m.sum;
  const Real pressure = m.density * (1.0F / 3);
  return {s[0] + (s[3] + s[4]) + (s[5] + s[6]) - pressure - m.x * m.x,
          s[1] + (s[3] + s[4]) + (s[7] + s[8]) - pressure - m.y * m.y,
          s[2] + (s[5] + s[6]) + (s[7] + s[8]) - pressure - m.z * m.z,
          s[3] - s[4] - m.x * m.y,
          s[5] - s[6] - m.x * m.z,
          s[7] - s[8] - m.y * m.z};
}

// The relaxation rate with Smagorinsky's eddy viscosity added (Hou, Sterling, Chen and Doolen, 1996).
template <class Real>
HOST_DEVICE Real eddy_rate(const Tensor<Real>& t, const Collision& collision) {
  const Real norm =
      square_root(t.xx * t.xx + t.yy * t.yy + t.zz * t.zz + 2.0F * (t.xy * t.xy + t.xz * t.xz + t.yz * t.yz));
  const float tau = collision.relaxation_time;
  return 2.0F / (tau + square_root(tau * tau + collision.smagorinsky * norm));
}

template <class Real>
HOST_DEVICE void edge_speeds(const Moments<Real>& m, Real (&along)[kEdges]) {
  along[0] = m.x;
  along[1] = m.y;
  along[2] = m.z;
  along[3] = m.x + m.y;
  along[4] = m.x - m.y;
  along[5] = m.x + m.z;
  along[6] = m.x - m.z;
  along[7] = m.y + m.z;
  along[8] = m.y - m.z;
}

template <class Real>
HOST_DEVICE void set_pair(Real (&f)[kDirections], int edge, Real even, Real odd, float force) {
  if (edge_vector(edge).x != 0) odd = odd + 3 * edge_weight(edge) * force;
  f[forward(edge)] = even + odd;
  f[backward(edge)] = even - odd;
}

// Two relaxation times (Ginzburg, Verhaeghe and d'Humieres, Commun. Comput. Phys. 3, 2008).
template <class Real, class Rate>
HOST_DEVICE void relax(Real (&f)[kDirections], const Moments<Real>& m, Rate even_rate, const Collision& collision) {
  const Rate odd_rate = even_rate * (collision.odd_rate == 0 ? 1.0F : 0.0F) + collision.odd_rate;
  const Rate even_kept = 0.5F - 0.5F * even_rate;
  const Rate odd_kept = 0.5F - 0.5F * odd_rate;
  const Real base = (m.density - 1.5F * (m.x * m.x + m.y * m.y + m.z * m.z)) * even_rate;
  Real along[kEdges];
  edge_speeds(m, along);
  f[0] = (1.0F - even_rate) * f[0] + kRestWeight * base;
  UNROLL
  for (int k = 0; k < kEdges; ++k) {
    const float w = edge_weight(k);
    const Real even = even_kept * m.sum[k] + (w * base + (4.5F * w * even_rate) * (along[k] * along[k]));
    const Real odd = odd_kept * m.difference[k] + (3 * w * odd_rate) * along[k];
    set_pair(f, k, even, odd, collision.force);
  }
}

// The moments that the four diagonal populations in the plane of axes a and b carry.
template <class Real>
struct PlaneMoments {
  Real aabb, ab, abb, aab;

  // From the velocity (u, v), the pressure and the stress, with no central moment beyond the second.
  HOST_DEVICE PlaneMoments(Real u, Real v, Real pressure, Real stress_aa, Real stress_bb, Real stress_ab) {
    const Real aa = u * u + stress_aa;
    const Real bb = v * v + stress_bb;
    const Real shear = 2.0F * stress_ab;
    ab = u * v + stress_ab;
    abb = u * (bb + 1.0F / 3) + v * shear;
    aab = v * (aa + 1.0F / 3) + u * shear;
    aabb = (pressure + aa + bb) * (1.0F / 3) + aa * bb + 2.0F * shear * (u * v);
  }

  HOST_DEVICE void store(Real (&f)[kDirections], int first_edge, float force) const {
    set_pair(f, first_edge, 0.25F * (aabb + ab), 0.25F * (abb + aab), force);
    set_pair(f, first_edge + 1, 0.25F * (aabb - ab), 0.25F * (abb - aab), force);
  }
};

// Rebuilds the populations from density, velocity and shear stress alone, with the higher moments that those imply
// (recursive regularisation: Malaspinas, 2015). Without the higher moments even a uniform wind is unstable at low
// viscosity. Dropping the stress's trace adds bulk viscosity, which damps sound and leaves the flow alone.
template <class Real>
HOST_DEVICE void regularise(Real (&f)[kDirections], const Moments<Real>& m, const Collision& collision) {
  const Tensor<Real> before = viscous_stress(m);
  const Real kept = 1.0F - eddy_rate(before, collision);
  const Real mean = (before.xx + before.yy + before.zz) * (1.0F / 3);
  const Tensor<Real> stress{kept * (before.xx - mean), kept * (before.yy - mean), kept * (before.zz - mean),
                            kept * before.xy,          kept * before.xz,          kept * before.yz};
  const Real pressure = m.density * (1.0F / 3);
  const PlaneMoments<Real> xy(m.x, m.y, pressure, stress.xx, stress.yy, stress.xy);
  const PlaneMoments<Real> xz(m.x, m.z, pressure, stress.xx, stress.zz, stress.xz);
  const PlaneMoments<Real> yz(m.y, m.z, pressure, stress.yy, stress.zz, stress.yz);
  const Real along_x = pressure + (m.x * m.x + stress.xx) - (xy.aabb + xz.aabb);
  const Real along_y = pressure + (m.y * m.y + stress.yy) - (xy.aabb + yz.aabb);
  const Real along_z = pressure + (m.z * m.z + stress.zz) - (xz.aabb + yz.aabb);
  f[0] = m.density - (along_x + along_y + along_z) - (xy.aabb + xz.aabb + yz.aabb);
  set_pair(f, 0, 0.5F * along_x, 0.5F * (m.x - (xy.abb + xz.abb)), collision.force);
  set_pair(f, 1, 0.5F * along_y, 0.5F * (m.y - (xy.aab + yz.abb)), collision.force);
  set_pair(f, 2, 0.5F * along_z, 0.5F * (m.z - (xz.aab + yz.aab)), collision.force);
  xy.store(f, 3, collision.force);
  xz.store(f, 5, collision.force);
  yz.store(f, 7, collision.force);
}

template <Scheme Terms, class Real>
HOST_DEVICE void collide(Real (&f)[kDirections], const Collision& collision) {
  const Moments<Real> m(f);
  if constexpr (Terms == Scheme::Regularised) {
    regularise(f, m, collision);
  } else if constexpr (Terms == Scheme::Eddy) {
    relax(f, m, eddy_rate(viscous_stress(m), collision), collision);
  } else {
    relax(f, m, collision.even_rate, collision);
  }
}

HOST_DEVICE float equilibrium(int direction, float density, Float3 velocity) {
  const float along = dot(velocity_of(direction).as<float>(), velocity);
  return weight_of(direction) * (density + 3 * along + 4.5F * along * along - 1.5F * dot(velocity, velocity));
}

}  // namespace dynascope::fluid
