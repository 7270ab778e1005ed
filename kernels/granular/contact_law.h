// The force and torque at one contact: Hertz-Mindlin or a linear spring, with a dashpot, Coulomb friction, resistance
// to rolling and twisting, and cohesion.
#pragma once

#include "kernels/granular/touch.h"

namespace dynascope::granular {

// For one pair of materials.
struct alignas(16) Law {
  int is_hertz;
  float normal;   // Hertz: 2 E*. Linear: the stiffness
  float shear;    // Hertz: 8 G*. Linear: the stiffness
  float damping;  // the dashpot over sqrt(mass x stiffness)
  float friction;
  float rolling;
  float cohesion;  // per unit area

  [[nodiscard]] HOST_DEVICE float stiffening(float radius, float depth) const {
    return is_hertz != 0 ? sqrtf(radius * depth) : 1;
  }
  [[nodiscard]] HOST_DEVICE float elastic_force(float stiffness, float depth) const {
    return stiffness * depth * (is_hertz != 0 ? 2.0F / 3 : 1);
  }
};

struct Meeting {
  Float3 normal;
  float depth;
  float gain;
  float spread;
  float radius;     // the pair's reduced one
  float mass;       // likewise
  Float3 velocity;  // of the first body's surface over the second's
  Float3 spin;
};

struct Reaction {
  Float3 force;
  Float3 couple;
  float pressing;  // the normal force
  float slip;      // the speed of sliding; 0 while it sticks
};

// Cuts a spring and its dashpot down to a limit. At the limit the spring carries all of it.
HOST_DEVICE Float3 limited(Float3& spring, Float3 dashpot, float limit, bool& slips) {
  const Float3 total = spring + dashpot;
  slips = dot(total, total) > limit * limit;
  if (!slips) return total;
  const float squared = dot(spring, spring);
  if (squared > limit * limit) return spring = spring * (limit / sqrtf(squared));
  return total * (limit / length(total));
}

// Rolling is model C of Ai, Chen, Rotter and Ooi (2011). A patch also resists twisting, and damps rocking.
HOST_DEVICE Float3 resist_turning(const Law& law, const Meeting& m, float stiffness, float pressing, Float3& couple,
                                  float dt) {
  const Float3 twist = m.normal * dot(m.spin, m.normal);
  const Float3 roll = m.spin - twist;
  const float arm = law.rolling * m.radius;
  const float dashpot = law.damping * sqrtf(m.mass * stiffness);
  Float3 twisted = m.normal * dot(couple, m.normal);
  Float3 rolled = couple - twisted - roll * (2.25F * stiffness * arm * arm * dt);
  twisted = twisted - twist * (0.5F * stiffness * m.spread * dt);
  bool slips = false;
  const Float3 total =
      limited(rolled, roll * (-dashpot * arm * m.radius), arm * pressing, slips) +
      limited(twisted, twist * (-0.3F * dashpot * m.spread), law.friction * pressing * sqrtf(m.spread), slips);
  couple = rolled + twisted;
  Float3 none;
  return total + limited(none, roll * (-1.5F * dashpot * m.spread), pressing * sqrtf(m.spread), slips);
}

// `shear` and `couple` are the springs that the contact remembers. With no `couple`, it turns freely.
HOST_DEVICE Reaction react(const Law& law, const Meeting& m, Float3& shear, Float3* couple, float dt) {
  const float stiffening = law.stiffening(m.radius, m.depth);
  const float stiffness = law.normal * stiffening * m.gain * m.gain;
  const float closing = -dot(m.velocity, m.normal);
  const float dashpot = law.damping * sqrtf(m.mass * stiffness);
  // The dashpot sets in abruptly, so its first step takes its integral over the time that the contact has really had.
  float share = 1;
  if (m.depth < closing * dt) {
    const float age = m.depth / (closing * dt);
    share = (age + 0.5F) * (law.is_hertz != 0 ? 0.8F * sqrtf(sqrtf(1 + 0.5F / max(age, 1e-6F))) : 1);
  }
  // Velocities are half a step old, and the divisor brings that up to date. A dry contact never pulls.
  const float pressing =
      max(m.gain * law.elastic_force(law.normal * stiffening, m.depth) + share * dashpot * closing, 0.0F) * m.mass /
      (m.mass + 0.5F * dashpot * dt);

  const Float3 sliding = m.velocity + m.normal * closing;
  shear = shear - m.normal * dot(shear, m.normal);
  // A shrinking Hertz contact sheds shear with its area, or it would make energy (Thornton, Cummins and Cleary, 2011).
  // Mere trembling is left out, since that would let a pile creep.
  if (law.is_hertz != 0 && -closing * dt > 0.005F * m.depth) shear = shear * sqrtf(m.depth / (m.depth - closing * dt));
  shear = shear - sliding * (law.shear * stiffening * m.gain * dt);
  bool slips = false;
  const Float3 friction = limited(shear, sliding * (-0.3F * dashpot), law.friction * pressing, slips);
  const float sticking = law.cohesion * 3.14159265F * m.radius * m.depth;
  return {m.normal * (pressing - sticking) + friction,
          couple != nullptr ? resist_turning(law, m, stiffness, pressing, *couple, dt) : Float3{}, pressing,
          slips ? length(sliding) : 0};
}

}  // namespace dynascope::granular
