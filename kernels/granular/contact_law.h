// The force and torque at one contact: Hertz-Mindlin or a linear spring, with a dashpot, Coulomb friction, resistance
// to rolling and twisting, and cohesion.
#pragma once

#include "kernels/granular/narrow_phase.h"

namespace dynascope::granular {

// For one pair of materials.
struct alignas(16) ContactLaw {
  int is_hertz;
  float normal;   // Hertz: 2 E*. Linear: the stiffness
  float shear;    // Hertz: 8 G*. Linear: the stiffness
  float damping;  // the damping coefficient over sqrt(mass x stiffness)
  float friction;
  float rolling;
  float cohesion;  // per unit area

  [[nodiscard]] HOST_DEVICE float stiffness_factor(float radius, float depth) const {
    return is_hertz != 0 ? sqrtf(radius * depth) : 1;
  }
  [[nodiscard]] HOST_DEVICE float elastic_force(float stiffness, float depth) const {
    return stiffness * depth * (is_hertz != 0 ? 2.0F / 3 : 1);
  }
};

struct ContactState {
  Float3 normal;
  float depth;
  float depth_gain;
  float mean_square_radius;
  float radius;     // the pair's effective radius
  float mass;       // the pair's reduced mass
  Float3 velocity;  // of the first body's surface relative to the second's
  Float3 spin;
};

struct ContactResponse {
  Float3 force;
  Float3 couple;
  float normal_force;  // without cohesion
  float slip;          // the speed of sliding; 0 while it sticks
};

// Limits the sum of a spring and its dashpot. A spring that alone exceeds the limit is truncated to it.
HOST_DEVICE Float3 coulomb_limit(Float3& spring, Float3 dashpot, float limit, bool& slips) {
  const Float3 total = spring + dashpot;
  slips = dot(total, total) > limit * limit;
  if (!slips) return total;
  const float squared = dot(spring, spring);
  if (squared > limit * limit) return spring = spring * (limit / sqrtf(squared));
  return total * (limit / length(total));
}

// Rolling is model C of Ai, Chen, Rotter and Ooi (2011). A patch also resists twisting, and damps rocking.
HOST_DEVICE Float3 rolling_resistance(const ContactLaw& law, const ContactState& m, float stiffness, float normal_force,
                                      Float3& couple, float dt) {
  const Float3 twist = m.normal * dot(m.spin, m.normal);
  const Float3 roll = m.spin - twist;
  const float arm = law.rolling * m.radius;
  const float dashpot = law.damping * sqrtf(m.mass * stiffness);
  Float3 twisted = m.normal * dot(couple, m.normal);
  Float3 rolled = couple - twisted - roll * (2.25F * stiffness * arm * arm * dt);
  twisted = twisted - twist * (0.5F * stiffness * m.mean_square_radius * dt);
  bool slips = false;
  const Float3 total = coulomb_limit(rolled, roll * (-dashpot * arm * m.radius), arm * normal_force, slips) +
                       coulomb_limit(twisted, twist * (-0.3F * dashpot * m.mean_square_radius),
                                     law.friction * normal_force * sqrtf(m.mean_square_radius), slips);
  couple = rolled + twisted;
  Float3 none;
  return total + coulomb_limit(none, roll * (-1.5F * dashpot * m.mean_square_radius),
                               normal_force * sqrtf(m.mean_square_radius), slips);
}

// `shear` and `couple` are the contact's history: its tangential and rotational springs. A null `couple` means no
// resistance to rotation.
HOST_DEVICE ContactResponse evaluate_contact(const ContactLaw& law, const ContactState& m, Float3& shear,
                                             Float3* couple, float dt) {
  const float stiffness_factor = law.stiffness_factor(m.radius, m.depth);
  const float stiffness = law.normal * stiffness_factor * m.depth_gain * m.depth_gain;
  const float closing = -dot(m.velocity, m.normal);
  const float dashpot = law.damping * sqrtf(m.mass * stiffness);
  // Damping starts abruptly, so in a contact's first step it is integrated over the contact's true age.
  float share = 1;
  if (m.depth < closing * dt) {
    const float age = m.depth / (closing * dt);
    share = (age + 0.5F) * (law.is_hertz != 0 ? 0.8F * sqrtf(sqrtf(1 + 0.5F / max(age, 1e-6F))) : 1);
  }
  // Velocities lag by half a step, which the divisor corrects. Without cohesion the force is never attractive.
  const float normal_force =
      max(m.depth_gain * law.elastic_force(law.normal * stiffness_factor, m.depth) + share * dashpot * closing, 0.0F) *
      m.mass / (m.mass + 0.5F * dashpot * dt);

  const Float3 sliding = m.velocity + m.normal * closing;
  shear = shear - m.normal * dot(shear, m.normal);
  // An unloading Hertz contact scales its shear force with its radius, or it would create energy (Thornton, Cummins and
  // Cleary, 2011). Small vibrations are excluded, since they would let a pile creep.
  if (law.is_hertz != 0 && -closing * dt > 0.005F * m.depth) shear = shear * sqrtf(m.depth / (m.depth - closing * dt));
  shear = shear - sliding * (law.shear * stiffness_factor * m.depth_gain * dt);
  bool slips = false;
  const Float3 friction = coulomb_limit(shear, sliding * (-0.3F * dashpot), law.friction * normal_force, slips);
  const float cohesive_force = law.cohesion * 3.14159265F * m.radius * m.depth;
  return {m.normal * (normal_force - cohesive_force) + friction,
          couple != nullptr ? rolling_resistance(law, m, stiffness, normal_force, *couple, dt) : Float3{}, normal_force,
          slips ? length(sliding) : 0};
}

}  // namespace dynascope::granular
