#include "sim/models/granular/granular.h"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/models/granular/configuration.h"
#include "sim/models/granular/surface_outputs.h"

namespace dynascope::granular {
namespace {

// Steps between updates of the inlet, the gate, the flow meter and the pressure map.
constexpr Index kUpdateInterval = 100;
// The discharge rate is averaged over this many updates.
constexpr std::size_t kReadings = 21;

class Granular : public Simulation {
 public:
  Granular(Executor& executor, const Setup& setup)
      : executor_(executor),
        settings_(setup.settings),
        seed_(setup.seed),
        configuration_(setup),
        system_(executor, configuration_.system()),
        interior_(executor, configuration_.container().interior.is_inside),
        pressures_(executor, system_.facet_count()),
        surfaces_(executor) {
    pressures_.fill_bytes(0);
    apply(setup.settings);
    if (!setup.resumes) fill();
  }

  void advance(Index max_steps) override {
    const Index steps = std::min(max_steps, kUpdateInterval - clock_.step % kUpdateInterval);
    system_.advance(steps);
    clock_.step += steps;
    if (clock_.step % kUpdateInterval == 0) do_periodic_work();
  }

  void apply(const Settings& settings) override {
    const Physics physics = configuration_.physics(settings, last_update_time());
    if (settings.word("feed") != "once") inlet_ = with_interior(configuration_.inlet(settings));
    const bool base_changed = settings.number("rough") != settings_.number("rough");
    settings_ = settings;
    system_.set_physics(physics);
    if (base_changed) fix_rough_base();
    clock_.set_time_step(physics.time_step);
  }

  void list_state(StateVisitor& visitor) override {
    visitor.host_array("meter", &readings_[0].time, 2 * kReadings);
    visitor.value("owed", pending_);
    visitor.array("pressures", pressures_.data(), pressures_.size());
    // The gate is restored before the grains, or it would count as having just closed on them.
    if (visitor.overwrites()) system_.set_physics(configuration_.physics(settings_, last_update_time()));
    system_.list_state(visitor);
  }

  std::optional<std::string> fault() override {
    const double speed = monitor().max_speed;
    const double limit = configuration_.system().smallest / clock_.time_step;
    if (speed <= limit) return std::nullopt;
    return fmt::format(
        "a grain reached {} m/s, past the limit of {:.3g} m/s, which is its own radius in a step. Raise grain.young, "
        "or lower time_step or cohesion",
        std::isfinite(speed) ? format_number(speed, 3) : "no end of", limit);
  }

  std::vector<double> metrics() override {
    const GrainTotals all = totals();
    const Inventory& inventory = system_.inventory();
    const Double3 centre = all.moment * (1 / all.mass);
    const Reading& last = readings_.back();
    std::vector<double> values = {static_cast<double>(system_.count()),
                                  static_cast<double>(inventory.inserted),
                                  static_cast<double>(inventory.removals.removed),
                                  static_cast<double>(inventory.removals.lost),
                                  last.time > 0 ? (last.mass - readings_[0].mass) / (last.time - readings_[0].time) : 0,
                                  discharged(),
                                  all.mass,
                                  all.kinetic,
                                  all.rotational,
                                  -dot(all.moment, gravity_of(settings_)),
                                  static_cast<double>(all.contacts) / static_cast<double>(all.count),
                                  packing_fraction(all, centre),
                                  repose_angle(all, centre)};
    for (std::size_t wall = 0; wall < kWallNames.size(); ++wall) {
      for (const Double3 v : {all.wall_forces[wall], all.wall_torques[wall]})
        values.insert(values.end(), {v.x, v.y, v.z});
    }
    for (const char* meter : kMeterNames) std::ranges::copy(read_meter(meter), std::back_inserter(values));
    return values;
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    std::vector<Derived> rows = {{"Diameter", format_number(configuration_.diameter()) + " m"},
                                 {"Grain mass", format_number(configuration_.grain_mass()) + " kg"},
                                 {"Time step", format_number(clock_.time_step) + " s"},
                                 {"Wall facets", std::to_string(system_.facet_count())}};
    const Physics physics = configuration_.physics(settings_, last_update_time());
    rows.push_back(physics.is_hertz ? Derived{"Young's modulus", format_number(physics.materials[0].young, 3) + " Pa"}
                                    : Derived{"Stiffness", format_number(physics.materials[0].stiffness, 3) + " N/m"});
    if (const Container& container = configuration_.container(); container.kind.empty()) {
      const Double3 size = container.mesh_size;
      rows.push_back({"Container", fmt::format("{:.3g} × {:.3g} × {:.3g} m, {}", size.x, size.y, size.z,
                                               interior_.size() > 0 ? "closed" : "open")});
    }
    if (has_outlet())
      rows.push_back(
          {"Outlet over diameter", format_number(settings_.number("outlet") / configuration_.diameter(), 3)});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = configuration_.container().warnings;
    if (system_.inventory().removals.lost > 0)
      found.emplace_back(
          "Grains have been pushed through a wall, and are counted as lost. They are too soft for this load or speed: "
          "raise grain.young, or set it to 0 to have it chosen.");
    if (has_outlet() && settings_.number("outlet") < 2 * configuration_.system().largest)
      found.emplace_back("The largest grains do not fit through the outlet.");
    const bool is_overdue = clock_.step > 10 * kUpdateInterval &&
                            clock_.time() * settings_.integer("count") > 3 * settings_.number("inlet.time");
    if (is_overdue && system_.inventory().inserted == 0)
      found.emplace_back("Walls block every site of the inlet. Move it with inlet.shift.");
    if (clock_.time() > 0.5 && clock_.step < kUpdateInterval && system_.inventory().inserted == 0)
      found.push_back(
          fmt::format("Nothing is poured before step {}, and grains {:.3g} m across take long steps. Check "
                      "input.unit, or run for longer.",
                      kUpdateInterval, configuration_.diameter()));
    return found;
  }

  [[nodiscard]] Box bounds() const override { return configuration_.container().domain; }
  [[nodiscard]] bool offers(const std::string& output) const override {
    return output != "contacts" || settings_.integer("count") <= SurfaceOutputs::kMaxWithContacts;
  }

  SurfaceView surface(const std::string& name) override {
    if (name == "grains") return surfaces_.grains(system_, settings_.integer("count"));
    if (name == "walls") return surfaces_.walls(system_, pressures_.data());
    return surfaces_.contacts(system_, settings_.number("chains") * 9.81 * configuration_.grain_mass());
  }

  Features features(const std::string& name) override {
    return fetch_features(executor_, output_named(outputs(), name), surface(name));
  }

 private:
  struct Reading {
    double time = 0;
    double mass = 0;
  };

  [[nodiscard]] double last_update_time() const { return readings_.back().time; }
  [[nodiscard]] bool has_outlet() const { return configuration_.container().has_outlet; }
  [[nodiscard]] Inlet with_interior(Inlet inlet) const {
    inlet.interior = configuration_.container().interior.grid;
    inlet.interior.is_inside = interior_.size() > 0 ? interior_.data() : nullptr;
    return inlet;
  }
  [[nodiscard]] GrainTotals totals() const {
    const auto resting_speed = static_cast<float>(std::sqrt(9.81 * configuration_.diameter()));
    return reduce(
        executor_, system_.count(),
        SumGrains{system_.grains(), system_.pair_rows(), system_.wall_contacts(), system_.walls(), resting_speed});
  }
  [[nodiscard]] MonitorGrains::Result monitor() const {
    return reduce(executor_, system_.count(),
                  MonitorGrains{system_.grains(), settings_.number("meter"), 1 / system_.mass_unit()});
  }
  [[nodiscard]] double discharged() const {
    return static_cast<double>(monitor().mass_below + system_.inventory().removals.mass) * system_.mass_unit();
  }

  // The mass in a box, and its flow along each axis: the mean over all cuts across the box.
  [[nodiscard]] std::array<double, 4> read_meter(const std::string& name) const {
    const Double3 size = settings_.vector(name + ".size");
    if (size.x * size.y * size.z == 0) return {kUndefined, kUndefined, kUndefined, kUndefined};
    const auto [mass, momentum] =
        reduce(executor_, system_.count(), ReadMeter{system_.grains(), settings_.vector(name + ".centre"), size});
    return {mass, momentum.x / size.x, momentum.y / size.y, momentum.z / size.z};
  }

  // About the centre of mass, out to a little more than a standard deviation.
  [[nodiscard]] double packing_fraction(const GrainTotals& all, Double3 centre) const {
    Double3 reach;
    for (int axis = 0; axis < 3; ++axis)
      reach[axis] = 1.2 * std::sqrt(all.second_moment[axis] / all.mass - centre[axis] * centre[axis]);
    return all.count < 20
               ? kUndefined
               : reduce(executor_, system_.count(), SumSolidFraction{system_.grains(), centre, reach}).volume;
  }

  // A cone's centre of mass is a quarter of the way up, and half of the way out on average. A drum's lies square to
  // its free surface.
  [[nodiscard]] double repose_angle(const GrainTotals& all, Double3 centre) const {
    const std::string& kind = configuration_.container().kind;
    if (kind == "drum") return std::atan2(std::abs(centre.x), -centre.z) * 180 / std::numbers::pi;
    return kind == "table" || kind == "column"
               ? std::atan2(2 * all.piled_moment.z, all.piled_moment.x) * 180 / std::numbers::pi
               : kUndefined;
  }

  void fill() {
    const std::string& feed = settings_.word("feed");
    const Index count = settings_.integer("count");
    const Index placed =
        feed == "pour" ? 0 : system_.feed(with_interior(configuration_.start()), count, false, seed_, 0);
    if (feed == "once" && placed < count) {
      throw InputError(
          fmt::format("count = {} is overfull: {} grains fit at the start without overlap. Lower count, fill or "
                      "grain.diameter, or set feed = fill",
                      count, placed));
    }
    if (settings_.number("rough") > 0) fix_rough_base();
  }

  void fix_rough_base() {
    const double layers = settings_.is_active(settings_.schema()["rough"]) ? settings_.number("rough") : 0;
    system_.fix_below(layers > 0 ? configuration_.container().start.box.low.z + layers * configuration_.diameter()
                                 : -HUGE_VAL);
  }

  void do_periodic_work() {
    const double elapsed = clock_.time() - last_update_time();
    for_each(executor_, system_.facet_count(),
             AveragePressure{system_.walls().facets, system_.loads(), pressures_.data(),
                             static_cast<float>(system_.impulse_unit() / elapsed), 0.1F});
    std::ranges::rotate(readings_, readings_.begin() + 1);
    readings_.back() = {clock_.time(), discharged()};
    system_.set_physics(configuration_.physics(settings_, last_update_time()));

    const auto count = static_cast<double>(settings_.integer("count"));
    const double missing =
        count -
        static_cast<double>(settings_.word("feed") == "recycle" ? system_.count() : system_.inventory().inserted);
    const double time = settings_.number("inlet.time");
    // Grains that a crowded inlet could not take do not accumulate into a burst.
    pending_ = time > 0 ? std::min(pending_, 1.0) + std::min(count * elapsed / time, count) : count;
    if (const auto wanted = static_cast<Index>(std::min(missing, pending_)); wanted > 0)
      pending_ -= static_cast<double>(system_.feed(inlet_, wanted, true, seed_, clock_.step));
  }

  Executor& executor_;
  Settings settings_;
  std::uint64_t seed_;
  Configuration configuration_;
  ParticleSystem system_;
  Buffer<std::uint8_t> interior_;
  Inlet inlet_{};
  double pending_ = 0;
  std::array<Reading, kReadings> readings_;
  Buffer<float> pressures_;
  SurfaceOutputs surfaces_;
};

double bytes_needed(const Settings& settings) {
  double each = ParticleSystem::kBytesPerSphere;
  for (int kind = 0; kind < settings.integer("kinds"); ++kind) {
    const std::string prefix = kKindKeys.at(kind);
    if (settings.number(prefix + "rolling") > 0)
      each = std::max(each, ParticleSystem::kBytesPerSphere + ParticleSystem::kBytesPerCouple);
    if (settings.word(prefix + "shape") != "sphere" || settings.word("input.role") == "grain")
      each = ParticleSystem::kBytesPerPolyhedron;
  }
  if (settings.flag("orientations")) each += 2 * sizeof(GrainOrientation);
  const int count = settings.integer("count");
  return (each + SurfaceOutputs::kBytesPerGrain) * count +
         SurfaceOutputs::kBytesForContacts * std::min(count, SurfaceOutputs::kMaxWithContacts);
}

std::vector<Quantity> metrics() {
  std::vector<Quantity> all = {{"present", "Grains present"},
                               {"inserted", "Inserted"},
                               {"removed", "Removed"},
                               {"lost", "Lost through a wall"},
                               {"discharge_rate", "Discharge rate", "kg/s"},
                               {"discharged", "Discharged", "kg"},
                               {"mass", "Mass present", "kg"},
                               {"kinetic_energy", "Kinetic energy", "J"},
                               {"rotational_energy", "Rotational energy", "J"},
                               {"potential_energy", "Potential energy", "J"},
                               {"coordination", "Contacts per grain"},
                               {"packing_fraction", "Packing fraction"},
                               {"repose_angle", "Angle of repose", "°"}};
  for (const std::string wall : kWallNames) {
    for (const auto& [load, unit] : {std::pair("force", "N"), {"torque", "N m"}}) {
      for (const char axis : {'x', 'y', 'z'})
        all.push_back(
            {fmt::format("{}_{}_{}", wall, load, axis), fmt::format("On the {}: {} {}", wall, load, axis), unit});
    }
  }
  for (const std::string meter : kMeterNames) {
    all.push_back({meter + "_mass", fmt::format("In meter {}: mass", meter.back()), "kg"});
    for (const char axis : {'x', 'y', 'z'})
      all.push_back({fmt::format("{}_flow_{}", meter, axis),
                     fmt::format("Through meter {}: flow along {}", meter.back(), axis), "kg/s"});
  }
  return all;
}

}  // namespace

SimulationType simulation_type() {
  static const SimulationFactory factory{
      .size_key = "count", .bytes_needed = bytes_needed, .create = [](Executor& executor, const Setup& setup) {
        return std::make_unique<Granular>(executor, setup);
      }};
  return {
      .name = "granular",
      .time_unit = "s",
      .length_unit = "m",
      .schema = schema(),
      .metrics = metrics(),
      .outputs = outputs(),
      .input = {.kinds = {{".stl", "granular/pour"}, {".obj", "granular/pour"}, {".ply", "granular/pour"}}},
      .factory = &factory,
  };
}

}  // namespace dynascope::granular
