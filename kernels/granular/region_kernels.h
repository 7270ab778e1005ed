// The grains whose centres lie in a region, to measure or to remove.
#pragma once

#include "kernels/granular/grains.h"
#include "kernels/mesh/rigid_motion.h"

namespace dynascope::granular {

// A box about its frame's origin, or the cylinder along z or the ellipsoid within that box.
struct Region {
  enum class Form : std::uint8_t { Box, Cylinder, Sphere };
  Pose pose;
  Double3 size;
  Form form = Form::Box;

  [[nodiscard]] HOST_DEVICE bool contains(Double3 position) const {
    const Double3 p = pose.to_local(position) * 2;
    if (!(std::fabs(p.x) < size.x && std::fabs(p.y) < size.y && std::fabs(p.z) < size.z)) return false;
    const Double3 scaled{p.x / size.x, p.y / size.y, form == Form::Sphere ? p.z / size.z : 0};
    return form == Form::Box || dot(scaled, scaled) < 1;
  }
};

// The mass is in fixed point, so that it does not depend on the order of adding.
struct Amount {
  Index count = 0;
  Index mass = 0;

  HOST_DEVICE void merge(const Amount& other) {
    count += other.count;
    mass += other.mass;
  }
};

struct WeighGrains {
  using Result = Amount;
  const Spin* spins;
  double per_mass;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    result.merge({1, static_cast<Index>(spins[i].mass * per_mass)});
  }
};

struct MarkRemoved {
  using Result = Amount;
  Grains grains;
  Region region;
  double per_mass;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (grains.tags[i].fate != Fate::Stays || !region.contains(grains.box.position(grains.positions[i]))) return;
    grains.tags[i].fate = Fate::Removed;
    result.merge({1, static_cast<Index>(grains.spins[i].mass * per_mass)});
  }
};

struct ReadMeter {
  struct Result {
    double mass = 0;
    Double3 momentum;

    HOST_DEVICE void merge(const Result& other) {
      mass += other.mass;
      momentum = momentum + other.momentum;
    }
  };
  Grains grains;
  Region region;
  RigidVelocity<double> velocity;  // the region's own, which the momentum is relative to

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Double3 p = grains.box.position(grains.positions[i]);
    const double mass = grains.spins[i].mass;
    if (region.contains(p)) result.merge({mass, (grains.motions[i].velocity.as<double>() - velocity.at(p)) * mass});
  }
};

}  // namespace dynascope::granular
