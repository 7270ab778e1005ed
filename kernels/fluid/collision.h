// The collision of one cell. `Real` is a float, or a pack of floats on the CPU.
//
// The equilibrium is the incompressible one of He and Luo (J. Stat. Phys. 88, 1997), so momentum is velocity and
// pressure is a third of the excess density. Populations are stored minus their weights, so fluid at rest is all zeros
// and no precision is lost to the constant part. A force enters by the exact difference method (Kupershtokh, 2004).
#pragma once

#include "kernels/fluid/stencil.h"

namespace dynascope::fluid {

struct Collision {
  float relaxation_time = 1;  // of the stress, without eddy viscosity
  float even_rate = 1;        // its reciprocal
  float odd_rate = 0;         // 0 makes it equal the first, which is BGK
  float smagorinsky = 0;      // 18 sqrt(2) Cs^2; 0 turns the model off
  bool regularised = false;
  float viscosity = 0;  // the relaxation time has too few digits for it in fast flow
};

// Which terms a kernel is compiled with.
enum class Scheme : std::uint8_t { Laminar, Smagorinsky, Regularised };

HOST_DEVICE Scheme scheme_of(const Collision& collision) {
  if (collision.regularised) return Scheme::Regularised;
  return collision.smagorinsky > 0 ? Scheme::Smagorinsky : Scheme::Laminar;
}

// A force of zero that is known at compile time.
struct NoForce {};
template <class Real>
HOST_DEVICE Vec3<Real> with_force(Vec3<Real> velocity, NoForce /*force*/) {
  return velocity;
}
template <class Real>
HOST_DEVICE Vec3<Real> with_force(Vec3<Real> velocity, Vec3<Real> force) {
  return velocity + force;
}

// Correctly rounded, for a value that is neither tiny nor infinite. That spares a GPU its branch for those.
HOST_DEVICE float square_root(float value) {
#ifdef __CUDA_ARCH__
  float inverse_root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse_root) : "f"(value));
  const float root = value * inverse_root;
  return fmaf(fmaf(-root, root, value), 0.5F * inverse_root, root);
#else
  return sqrtf(value);
#endif
}
template <class Pack>
HOST_DEVICE Pack square_root(Pack pack) {
  Pack roots{};
  for (unsigned lane = 0; lane < sizeof(Pack) / sizeof(float); ++lane) roots[lane] = sqrtf(pack[lane]);
  return roots;
}
HOST_DEVICE float inverse(float value) { return reciprocal(value); }
template <class Pack>
HOST_DEVICE Pack inverse(Pack pack) {
  return 1.0F / pack;
}

template <class Real>
struct Tensor {
  Real xx{}, yy{}, zz{}, xy{}, xz{}, yz{};
};

// The ten moments that a regularised cell consists of.
template <class Real>
struct CellState {
  Real density{};  // minus 1
  Vec3<Real> velocity;
  Tensor<Real> stress;  // the non-equilibrium momentum flux
};

template <int Dimensions, class Real>
struct Moments {
  Real sum[kEdges];
  Real difference[kEdges];
  Real density;
  Vec3<Real> velocity;

  HOST_DEVICE explicit Moments(const Real (&f)[kDirections]) {
    UNROLL
    for (int k = 0; k < kEdgesIn<Dimensions>; ++k) {
      sum[k] = f[forward(k)] + f[backward(k)];
      difference[k] = f[forward(k)] - f[backward(k)];
    }
    const Real(&s)[kEdges] = sum;
    const Real(&d)[kEdges] = difference;
    density = (f[0] + (s[0] + s[1])) + (s[2] + s[3]);
    velocity.x = d[0] + (d[2] + d[3]);
    velocity.y = d[1] + (d[2] - d[3]);
    if constexpr (Dimensions == 3) {
      density = density + (s[4] + (s[5] + s[6]) + (s[7] + s[8]));
      velocity = {velocity.x + (d[5] + d[6]), velocity.y + (d[7] + d[8]), d[4] + (d[5] - d[6]) + (d[7] - d[8])};
    }
  }

  [[nodiscard]] HOST_DEVICE Tensor<Real> stress() const {
    const Real(&s)[kEdges] = sum;
    const Vec3<Real>& u = velocity;
    const Real pressure = density * (1.0F / 3);
    Tensor<Real> t;
    t.xx = s[0] + (s[2] + s[3]) - pressure - u.x * u.x;
    t.yy = s[1] + (s[2] + s[3]) - pressure - u.y * u.y;
    t.xy = s[2] - s[3] - u.x * u.y;
    if constexpr (Dimensions == 3) {
      t.xx = t.xx + (s[5] + s[6]);
      t.yy = t.yy + (s[7] + s[8]);
      t.zz = s[4] + (s[5] + s[6]) + (s[7] + s[8]) - pressure - u.z * u.z;
      t.xz = s[5] - s[6] - u.x * u.z;
      t.yz = s[7] - s[8] - u.y * u.z;
    }
    return t;
  }
};

// The relaxation rate with Smagorinsky's eddy viscosity added (Hou, Sterling, Chen and Doolen, 1996).
template <class Real>
HOST_DEVICE Real eddy_rate(const Tensor<Real>& t, const Collision& collision) {
  constexpr float kMinSquare = 1e-24F;  // see square_root
  const Real norm = square_root(t.xx * t.xx + t.yy * t.yy + (t.zz * t.zz + kMinSquare) +
                                2.0F * (t.xy * t.xy + t.xz * t.xz + t.yz * t.yz));
  const float tau = collision.relaxation_time;
  return inverse(0.5F * tau + square_root(0.25F * tau * tau + 0.25F * collision.smagorinsky * norm));
}

template <class Real>
HOST_DEVICE Real project_on_edge(int edge, Vec3<Real> u) {
  switch (edge) {
    case 0: return u.x;
    case 1: return u.y;
    case 2: return u.x + u.y;
    case 3: return u.x - u.y;
    case 4: return u.z;
    case 5: return u.x + u.z;
    case 6: return u.x - u.z;
    case 7: return u.y + u.z;
    default: return u.y - u.z;
  }
}

template <class Real>
HOST_DEVICE void set_pair(Real (&f)[kDirections], int edge, Real even, Real odd) {
  f[forward(edge)] = even + odd;
  f[backward(edge)] = even - odd;
}

// Two relaxation times (Ginzburg, Verhaeghe and d'Humieres, Commun. Comput. Phys. 3, 2008).
template <int Dimensions, class Real, class Rate, class Force>
HOST_DEVICE void relax(Real (&f)[kDirections], const Moments<Dimensions, Real>& m, Rate even_rate,
                       const Collision& collision, Force force) {
  constexpr bool kForced = sizeof(Force) > sizeof(NoForce);
  const Rate odd_rate = even_rate * (collision.odd_rate == 0 ? 1.0F : 0.0F) + collision.odd_rate;
  const Rate even_kept = 0.5F - 0.5F * even_rate;
  const Rate odd_kept = 0.5F - 0.5F * odd_rate;
  const Vec3<Real> both = with_force(m.velocity + m.velocity, force);
  Real base = (m.density - 1.5F * dot(m.velocity, m.velocity)) * even_rate;
  if constexpr (kForced) base = base - 1.5F * dot(both, force);
  f[0] = (1.0F - even_rate) * f[0] + weight_of(0, Dimensions) * base;
  UNROLL
  for (int k = 0; k < kEdgesIn<Dimensions>; ++k) {
    const float w = weight_of(forward(k), Dimensions);
    const Real along = project_on_edge(k, m.velocity);
    Real even = even_kept * m.sum[k] + (w * base + (4.5F * w * even_rate) * (along * along));
    Real odd = odd_kept * m.difference[k] + (3 * w * odd_rate) * along;
    if constexpr (kForced) {
      const Real forcing = 3 * w * project_on_edge(k, force);
      even = even + 1.5F * forcing * project_on_edge(k, both);
      odd = odd + forcing;
    }
    set_pair(f, k, even, odd);
  }
}

// The moments that the four diagonal populations in the plane of axes a and b carry.
template <class Real>
struct PlaneMoments {
  Real aabb, ab, abb, aab;

  // From the velocity (u, v), the pressure, the momentum fluxes along a and b and the shear stress, with no central
  // moment beyond the second.
  HOST_DEVICE PlaneMoments(Real u, Real v, Real pressure, Real aa, Real bb, Real stress_ab) {
    const Real shear = 2.0F * stress_ab;
    ab = u * v + stress_ab;
    abb = u * (bb + 1.0F / 3) + v * shear;
    aab = v * (aa + 1.0F / 3) + u * shear;
    aabb = (pressure + aa + bb) * (1.0F / 3) + aa * bb + 2.0F * shear * (u * v);
  }

  HOST_DEVICE void store(Real (&f)[kDirections], int first_edge) const {
    set_pair(f, first_edge, 0.25F * (aabb + ab), 0.25F * (abb + aab));
    set_pair(f, first_edge + 1, 0.25F * (aabb - ab), 0.25F * (abb - aab));
  }
};

// The populations that have these moments, and the higher ones that those imply (recursive regularisation:
// Malaspinas, 2015). Without the higher moments even a uniform wind is unstable at low viscosity.
template <int Dimensions, class Real>
HOST_DEVICE void reconstruct(const CellState<Real>& state, Real (&f)[kDirections]) {
  const Vec3<Real>& u = state.velocity;
  const Real pressure = state.density * (1.0F / 3);
  const Vec3<Real> flux{u.x * u.x + state.stress.xx, u.y * u.y + state.stress.yy, u.z * u.z + state.stress.zz};
  const PlaneMoments<Real> xy(u.x, u.y, pressure, flux.x, flux.y, state.stress.xy);
  xy.store(f, 2);
  Real even_x = pressure + flux.x - xy.aabb;
  Real even_y = pressure + flux.y - xy.aabb;
  Real odd_x = u.x - xy.abb;
  Real odd_y = u.y - xy.aab;
  Real others = xy.aabb;
  if constexpr (Dimensions == 3) {
    const PlaneMoments<Real> xz(u.x, u.z, pressure, flux.x, flux.z, state.stress.xz);
    const PlaneMoments<Real> yz(u.y, u.z, pressure, flux.y, flux.z, state.stress.yz);
    xz.store(f, 5);
    yz.store(f, 7);
    even_x = even_x - xz.aabb;
    even_y = even_y - yz.aabb;
    odd_x = odd_x - xz.abb;
    odd_y = odd_y - yz.abb;
    others = others + (pressure + flux.z);
    set_pair(f, 4, 0.5F * (pressure + flux.z - (xz.aabb + yz.aabb)), 0.5F * (u.z - (xz.aab + yz.aab)));
  }
  set_pair(f, 0, 0.5F * even_x, 0.5F * odd_x);
  set_pair(f, 1, 0.5F * even_y, 0.5F * odd_y);
  f[0] = state.density - (even_x + even_y + others);
}

// The moments after a regularised collision. Dropping the stress's trace adds bulk viscosity, which damps sound and
// leaves the flow alone. Of Smagorinsky's eddy viscosity and a given one, which adds `*eddy_time` to the relaxation
// time, the larger counts.
template <int Dimensions, class Real, class Force>
HOST_DEVICE CellState<Real> regularised(const Moments<Dimensions, Real>& m, const Collision& collision, Force force,
                                        const Real* eddy_time = nullptr) {
  const Tensor<Real> t = m.stress();
  Real kept = Real{} + (1.0F - collision.even_rate);
  if (collision.smagorinsky > 0) kept = 1.0F - eddy_rate(t, collision);
  if (eddy_time != nullptr) {
    const Real with_given = 1.0F - inverse(collision.relaxation_time + *eddy_time);
    kept = with_given > kept ? with_given : kept;
  }
  const Real mean = (t.xx + t.yy + t.zz) * (1.0F / Dimensions);
  CellState<Real> after{m.density, with_force(m.velocity, force), {}};
  after.stress.xx = kept * (t.xx - mean);
  after.stress.yy = kept * (t.yy - mean);
  after.stress.xy = kept * t.xy;
  if constexpr (Dimensions == 3) {
    after.stress.zz = kept * (t.zz - mean);
    after.stress.xz = kept * t.xz;
    after.stress.yz = kept * t.yz;
  }
  return after;
}

// Returns the momentum before the collision.
template <int Dimensions, Scheme Model, class Real, class Force>
HOST_DEVICE Vec3<Real> collide(Real (&f)[kDirections], const Collision& collision, Force force) {
  const Moments<Dimensions, Real> m(f);
  if constexpr (Model == Scheme::Regularised) {
    reconstruct<Dimensions>(regularised(m, collision, force), f);
  } else if constexpr (Model == Scheme::Smagorinsky) {
    relax(f, m, eddy_rate(m.stress(), collision), collision, force);
  } else {
    relax(f, m, collision.even_rate, collision, force);
  }
  return m.velocity;
}

// The same, with the terms chosen at run time.
template <int Dimensions, class Real, class Force>
HOST_DEVICE Vec3<Real> collide_with(Scheme scheme, Real (&f)[kDirections], const Collision& collision, Force force) {
  if (scheme == Scheme::Regularised) return collide<Dimensions, Scheme::Regularised>(f, collision, force);
  if (scheme == Scheme::Smagorinsky) return collide<Dimensions, Scheme::Smagorinsky>(f, collision, force);
  return collide<Dimensions, Scheme::Laminar>(f, collision, force);
}

HOST_DEVICE float equilibrium(int direction, int dimensions, float density, Float3 velocity) {
  const float along = dot(velocity_of(direction).as<float>(), velocity);
  return weight_of(direction, dimensions) *
         (density + 3 * along + 4.5F * along * along - 1.5F * dot(velocity, velocity));
}

}  // namespace dynascope::fluid
