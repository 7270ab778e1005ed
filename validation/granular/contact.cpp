// One or a few grains, against theory and experiment.
#include <fmt/format.h>

#include <numbers>

#include "kernels/granular/particle_system.h"
#include "sim/models/granular/builtin_shapes.h"
#include "sim/models/granular/granular.h"
#include "validation/validation.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;

constexpr double kDegree = pi / 180;
constexpr double kRigid = 1e20;

// Grains of one kind on the plane z = 0, which is cut into `cuts` squares along each side.
class Rig {
 public:
  struct Options {
    std::string shape = "sphere";
    double radius = 0.01;
    double density = 2500;
    Material grain;
    Material wall;
    bool is_hertz = true;
    Double3 gravity;
    double step = kDefaultStep;
    int cuts = 1;
  };

  Rig(Executor& executor, const Options& options)
      : executor_(executor), options_(options), system_(executor, setup(options)) {
    time_step_ = options.step * critical_step(options.is_hertz, options.grain, options.density, options.radius) *
                 (options.shape == "sphere" ? 1 : 0.4);
    system_.set_physics({options.is_hertz, {options.grain}, {options.wall}, options.gravity, time_step_});
  }

  void add(Double3 position, Double3 velocity, Float3 momentum = {}) {
    system_.add(
        std::array{NewGrain{position, static_cast<float>(options_.radius), 0, velocity.as<float>(), {}, momentum}});
  }
  // Returns the time that it really ran for.
  double run(double seconds) {
    const Index steps = std::max<Index>(std::llround(seconds / time_step_), 1);
    system_.advance(steps);
    return static_cast<double>(steps) * time_step_;
  }

  [[nodiscard]] double time_step() const { return time_step_; }
  // These are of the last grain in the bed's order, which is the highest.
  [[nodiscard]] Double3 position() const {
    return or_lost(system_.grains().box.position(last(system_.grains().positions)));
  }
  [[nodiscard]] Double3 velocity() const { return or_lost(last(system_.grains().motions).velocity.as<double>()); }
  [[nodiscard]] Double3 spin() const { return or_lost(last(system_.grains().spins).rate.as<double>()); }
  [[nodiscard]] double mass() const { return last(system_.grains().spins).mass; }
  [[nodiscard]] GrainOrientation orientation() const { return last(system_.grains().orientations); }

 private:
  static SystemSetup setup(const Options& options) {
    const double reach = 12 * options.radius;
    Mesh floor;
    floor.add_surface(options.cuts, options.cuts,
                      [&](double u, double v) { return Double3{2 * u - 1, 2 * v - 1} * reach; });
    floor.weld();
    return {{-reach, -reach, -reach}, {reach, reach, reach}, {}, {builtin_shape(options.shape)},     {options.density},
            options.radius,           options.radius,        8,  {{floor.vertices, floor.triangles}}};
  }
  // A grain that has gone must not pass for one at rest.
  [[nodiscard]] Double3 or_lost(Double3 value) const { return system_.count() == 0 ? value * kUndefined : value; }
  template <class T>
  [[nodiscard]] T last(const T* values) const {
    return system_.count() == 0 ? T{} : downloaded(executor_, values + system_.count() - 1, 1)[0];
  }

  Executor& executor_;
  Options options_;
  ParticleSystem system_;
  double time_step_;
};

// Chung and Ooi's (2011) tests 1 to 3, against Hertz's theory.
std::vector<Check> normal_impacts(Executor& executor) {
  struct Case {
    std::string name;
    bool is_pair;
    double young, poisson, density, radius, speed, time, overlap, force;
  };
  std::vector<Check> checks;
  for (const Case& c :
       std::vector<Case>{{"glass", true, 4.8e10, 0.2, 2800, 0.01, 20, 4.0339e-05, 0.00027411, 10697},
                         {"limestone", true, 2e10, 0.25, 2500, 0.01, 20, 5.4201e-05, 0.0003683, 7108.2},
                         {"aluminium", false, 7e10, 0.3, 2699, 0.1, 0.2, 0.00073166, 4.9717e-05, 11370},
                         {"magnesium", false, 4e10, 0.35, 1800, 0.1, 0.2, 0.00076707, 5.2123e-05, 7232.7},
                         {"alumina", false, 3.8e11, 0.23, 4000, 0.0025, 3.9, 6.1045e-06, 8.0888e-06, 615.35},
                         {"cast iron", false, 1e11, 0.25, 7000, 0.0025, 3.9, 1.2972e-05, 1.7189e-05, 506.76}}) {
    // A step short enough to time the contact to 0.3%.
    Rig rig(executor, {.radius = c.radius,
                       .density = c.density,
                       .grain = {c.young, c.poisson, 0, 1},
                       .wall = {kRigid, 0, 0, 1},
                       .step = 0.01});
    const double touching = c.is_pair ? 6 * c.radius : c.radius;
    const double parties = c.is_pair ? 2 : 1;
    if (c.is_pair) rig.add({0, 0, 4 * c.radius}, {0, 0, c.speed / 2});
    rig.add({0, 0, touching}, {0, 0, -c.speed / parties});
    double time = 0;
    double overlap = 0;
    double force = 0;
    do {
      const double before = rig.velocity().z;
      time += rig.run(0);
      overlap = strict_max(overlap, parties * (touching - rig.position().z));
      force = strict_max(force, rig.mass() * (rig.velocity().z - before) / rig.time_step());
    } while (rig.position().z < touching && time < 2 * c.time);
    checks.insert(checks.end(), {{c.name + ", contact time (s)", time, c.time, 0.005 * c.time},
                                 {c.name + ", greatest overlap (m)", overlap, c.overlap, 0.005 * c.overlap},
                                 {c.name + ", greatest force (N)", force, c.force, 0.005 * c.force}});
  }
  return checks;
}

// At the usual time step, and the worst of several moments of impact within a step.
std::vector<Check> rebounds(Executor& executor) {
  std::vector<Check> checks;
  for (const bool is_hertz : {true, false}) {
    for (const double asked : {0.2, 0.4, 0.6, 0.8, 1.0}) {
      double least = HUGE_VAL;
      double most = -HUGE_VAL;
      for (const double phase : {0.1, 0.4, 0.7}) {
        Rig rig(executor, {.radius = 0.0025,
                           .density = 4000,
                           .grain = {3.8e11, 0.23, 1e8},
                           .wall = {kRigid, 0, 0, asked},
                           .is_hertz = is_hertz});
        rig.add({0, 0, 0.0025 + 3.9 * phase * rig.time_step()}, {0, 0, -3.9});
        rig.run(2e-5);
        least = strict_min(least, rig.velocity().z / 3.9);
        most = strict_max(most, rig.velocity().z / 3.9);
      }
      const double worst = most - asked > asked - least ? most : least;
      checks.push_back({fmt::format("{}, {}", is_hertz ? "Hertz" : "linear", asked), worst, asked, 0.01 * asked});
    }
  }
  return checks;
}

// Kharaz, Gorham and Salman's (2001) experiment: alumina on glass at 3.9 m/s.
std::vector<Check> oblique_impacts(Executor& executor) {
  struct Outcome {
    double tangential, spin, energy;
  };
  const auto strike = [&](double degrees, double restitution) {
    Rig rig(executor,
            {.radius = 0.0025, .density = 4000, .grain = {3.8e11, 0.23}, .wall = {7e10, 0.25, 0, restitution, 0.092}});
    const Double3 velocity = Double3{std::sin(degrees * kDegree), 0, -std::cos(degrees * kDegree)} * 3.9;
    rig.add({0, 0, 0.0025}, velocity);
    rig.run(5e-5);
    const double rim = 0.0025 * rig.spin().y;
    return Outcome{rig.velocity().x / velocity.x, rig.spin().y,
                   (dot(rig.velocity(), rig.velocity()) + 0.4 * rim * rim) / (3.9 * 3.9)};
  };
  std::vector<Check> checks;
  for (const auto& [angle, measured] :
       {std::pair(20.012, 0.59691), {30.127, 0.68756}, {39.382, 0.77148}, {49.694, 0.84761}, {60.02, 0.90142}})
    checks.push_back(
        {fmt::format("tangential restitution at {:.0f}°", angle), strike(angle, 0.98).tangential, measured, 0.03});
  for (const auto& [angle, measured] :
       {std::pair(31.157, 612.88), {39.143, 595.49}, {50.348, 453.21}, {60.328, 382.09}})
    checks.push_back(
        {fmt::format("spin at {:.0f}° (rad/s)", angle), strike(angle, 0.98).spin, measured, 0.1 * measured});
  double gain = 0;
  for (int angle = 1; angle < 89; angle += angle < 30 ? 1 : 6) gain = strict_max(gain, strike(angle, 0.98).energy - 1);
  checks.push_back({"greatest gain of energy at any angle", gain, 0, 0});
  return checks;
}

std::vector<Check> rolling(Executor& executor) {
  std::vector<Check> checks;
  for (const int cuts : {1, 40}) {
    Rig rig(executor, {.grain = {1e8}, .gravity = {0, 0, -9.81}, .cuts = cuts});
    rig.add({-0.1, 0.003, 0.01}, {0.7, 0, 0});
    rig.run(0.25);
    checks.push_back(
        {fmt::format("speed kept, on {} triangles", 2 * cuts * cuts), rig.velocity().x / 0.7, 5.0 / 7, 0.002});
  }
  return checks;
}

// A cube with a friction angle of 20°.
std::vector<Check> block(Executor& executor) {
  const double half_side = 0.01 / std::sqrt(3);
  const double friction = std::tan(20 * kDegree);
  const auto on_slope = [&](double degrees, int cuts) {
    return Rig::Options{.shape = "cube",
                        .grain = {1e7, 0.3, 0, 0.3},
                        .wall = {1e9, 0.3, 0, 0.3, friction},
                        .gravity = Double3{std::sin(degrees * kDegree), 0, -std::cos(degrees * kDegree)} * 9.81,
                        .cuts = cuts};
  };
  std::vector<Check> checks;
  for (const int cuts : {1, 40}) {
    Rig holds(executor, on_slope(19, cuts));
    Rig slides(executor, on_slope(25, cuts));
    for (Rig* rig : {&holds, &slides}) {
      rig->add({-0.1, 0.002, half_side}, {});
      rig->run(0.1);
    }
    const double start = holds.position().x;
    const double speed = slides.velocity().x;
    holds.run(0.3);
    const double seconds = slides.run(0.3);
    const double expected = 9.81 * (std::sin(25 * kDegree) - friction * std::cos(25 * kDegree));
    checks.push_back(
        {fmt::format("creep at 19°, on {} triangles (m)", 2 * cuts * cuts), holds.position().x - start, 0, 1e-6});
    checks.push_back({fmt::format("acceleration at 25°, on {} triangles (m/s²)", 2 * cuts * cuts),
                      (slides.velocity().x - speed) / seconds, expected, 0.01 * expected});
  }
  Rig stack(executor, on_slope(0, 7));
  for (int k = 0; k < 6; ++k) stack.add({0.0005 * (k % 2), 0.0003 * k, (2 * k + 1) * half_side * 1.001}, {});
  stack.run(3.5);
  const Double3 settled = stack.position();
  stack.run(0.5);
  checks.push_back({"height of a stack of six (m)", settled.z, 11 * half_side, 0.01 * 11 * half_side});
  checks.push_back({"its top's drift in 0.5 s (m)", length(stack.position() - settled), 0, 2e-6});
  return checks;
}

// A brick spun near its middle axis tumbles. Its angular momentum is worked out from its spin and exact inertia.
std::vector<Check> free_body(Executor& executor) {
  Rig rig(executor, {.shape = "brick"});
  const Double3 start{1e-7, 4e-6, 1e-7};
  rig.add({0, 0, 0.06}, {}, start.as<float>());
  const Double3 half = Double3{2, 1, 0.65} * (0.01 / length(Double3{2, 1, 0.65}));
  const Double3 inertia =
      Double3{half.y * half.y + half.z * half.z, half.x * half.x + half.z * half.z, half.x * half.x + half.y * half.y} *
      (2500 * 8 * half.x * half.y * half.z / 3);
  const double energy = dot(rig.spin(), start);
  double drift = 0;
  double upright = 1;
  for (int i = 0; i < 20; ++i) {
    rig.run(0.025);
    const Matrix<double> rotation = rig.orientation().rotation.matrix().as<double>();
    const Double3 own = rotation.transpose_times(rig.spin());
    drift =
        strict_max(drift, length(rotation * Double3{inertia.x * own.x, inertia.y * own.y, inertia.z * own.z} - start) /
                              length(start));
    upright = strict_min(upright, rotation.y.y);
  }
  return {{"change of angular momentum", drift, 0, 1e-3},
          {"energy kept", dot(rig.spin(), start) / energy, 1, 1e-3},
          {"its middle axis turns over", upright, -1, 0.1}};
}

}  // namespace

std::vector<Validation> contact_validations() {
  return {{"impact-normal", false, normal_impacts},
          {"impact-rebound", false, rebounds},
          {"impact-oblique", false, oblique_impacts},
          {"rolling", false, rolling},
          {"block", false, block},
          {"free-body", false, free_body}};
}

}  // namespace dynascope::granular
