#include "sim/models/granular/granular.h"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/error.h"
#include "kernels/core/extent.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/assembly.h"
#include "sim/models/granular/configuration.h"
#include "sim/models/granular/surface_outputs.h"
#include "sim/models/granular/zones.h"

namespace dynascope::granular {
namespace {

// Steps between updates of the inlets, the gates, the flow meter and the pressure map.
constexpr Index kUpdateInterval = 100;
// The discharge rate is averaged over this many updates.
constexpr std::size_t kReadings = 21;
// In the order of GrainVector.
constexpr std::array kVectors = {"positions", "velocities", "forces"};

class Granular : public Simulation {
 public:
  Granular(Executor& executor, const Setup& setup, Container container)
      : executor_(executor),
        settings_(setup.settings),
        seed_(setup.seed),
        began_with_sources_(!setup.first_settings.objects_in_use("source").empty()),
        walls_(setup, container),
        configuration_(setup, std::move(container), walls_),
        zones_(setup.settings, configuration_, walls_),
        system_(executor, configuration_.system()),
        interior_(executor, configuration_.container().interior.is_inside),
        pressures_(executor, system_.facet_count()),
        surfaces_(executor),
        rows_(executor) {
    pressures_.fill_bytes(0);
    // Slower than a grain that falls by its own diameter, so that dragging a wall does not crush the grains.
    walls_.set_glide_speed(std::sqrt(9.81 * configuration_.diameter()));
    apply(setup.settings);
    if (!setup.resumes) fill();
  }

  void advance(Index max_steps) override {
    const Index steps = std::min(max_steps, kUpdateInterval - clock_.step % kUpdateInterval);
    system_.advance(steps, walls_.advance(clock_, steps));
    clock_.step += steps;
    if (clock_.step % kUpdateInterval == 0) do_periodic_work();
  }

  void apply(const Settings& settings) override {
    const double speed_before = object_speed_;
    try {
      walls_.apply(settings, clock_.time());
      zones_.apply(settings);
      object_speed_ = std::max(object_speed_, walls_.top_speed(clock_.time(), next_update_time()));
      inlets_ = inlets_of(settings);
      set_physics(settings);
    } catch (const InputError&) {
      if (clock_.time_step == 0) throw;
      object_speed_ = speed_before;
      apply(Settings(settings_));
      throw;
    }
    const bool base_changed = settings.number("rough") != settings_.number("rough");
    settings_ = settings;
    place_walls();
    if (base_changed) fix_rough_base();
  }

  [[nodiscard]] std::vector<Writable> writable() const override {
    std::vector<Writable> all;
    all.reserve(kVectors.size());
    for (const char* name : kVectors)
      all.push_back({name,
                     {system_.count(), 3},
                     "a row for each grain, in the order of their ids",
                     Element::Float64,
                     -1e12,
                     1e12});
    return all;
  }

  const void* read(const std::string& name) override {
    system_.read(vector_named(name), rows_.resize(system_.count()));
    return rows_.data();
  }

  void write(const std::string& name, const void* values) override {
    if (system_.count() == 0) return;
    const auto* rows = static_cast<const Double3*>(values);
    if (vector_named(name) == GrainVector::Position)
      check_within_domain(reduce(executor_, system_.count(), FindExtent{rows}));
    system_.assign(vector_named(name), rows);
    if (vector_named(name) != GrainVector::Velocity) return;
    object_speed_ = std::max<double>(object_speed_, monitor().max_speed);
    set_physics(settings_);
  }

  void list_state(StateVisitor& visitor) override {
    visitor.host_array("meter", &readings_[0].time, 2 * kReadings);
    visitor.value("owed", pending_);
    visitor.array("pressures", pressures_.data(), pressures_.size());
    system_.list_inventory(visitor);
    walls_.list_state(visitor, system_.wall_travel());
    visitor.optional_value("object_speed", object_speed_);
    zones_.list_state(visitor);
    if (visitor.overwrites()) {
      set_physics(settings_);
      // The gate is restored before the grains, or it would count as having just closed on them.
      const double travel = system_.wall_travel();
      place_walls();
      system_.wall_travel() = travel;
    }
    system_.list_state(visitor);
  }

  void take_over(Executor& executor, Simulation& previous) override {
    Simulation::take_over(executor, previous);
    const auto& old = dynamic_cast<Granular&>(previous);
    const std::vector<int> facets = system_.take_over_walls(old.system_, walls_.indices_in(old.walls_));
    pressures_.assign(renumbered(old.pressures_.to_host(), facets, system_.facet_count()));
    zones_.start_new_tallies(last_update_time());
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
    const std::vector<WallLoad> loads = system_.wall_loads();
    std::size_t wall = 0;
    for (const Object& object : settings_.objects_in_use()) {
      if (object.role->metrics.empty()) continue;
      std::ranges::copy(object.role->name == "wall" ? walls_.metrics(wall++, loads) : zones_.metrics(object, system_),
                        std::back_inserter(values));
    }
    return values;
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    std::vector<Derived> rows = {{"Diameter", format_number(configuration_.diameter()) + " m"},
                                 {"Grain mass", format_number(configuration_.grain_mass()) + " kg"},
                                 {"Time step", format_number(clock_.time_step) + " s"},
                                 {"Wall facets", std::to_string(system_.facet_count())}};
    const Physics physics = configuration_.physics(settings_, object_speed_);
    rows.push_back(physics.is_hertz ? Derived{"Young's modulus", format_number(physics.materials[0].young, 3) + " Pa"}
                                    : Derived{"Stiffness", format_number(physics.materials[0].stiffness, 3) + " N/m"});
    if (const Container& container = configuration_.container(); container.kind.empty()) {
      const Double3 size = container.mesh_size;
      rows.push_back({"Container", fmt::format("{:.3g} × {:.3g} × {:.3g} m, {}", size.x, size.y, size.z,
                                               interior_.size() > 0 ? "closed" : "open")});
    }
    constexpr std::size_t kMaxRows = 24;
    for (const WallLayout::Wall& wall : walls_.walls()) {
      if (rows.size() >= kMaxRows || settings_.word(wall.object.key("file")).empty()) continue;
      const Double3 size = wall.size;
      rows.push_back(
          {"Size of " + wall.object.name, fmt::format("{:.3g} × {:.3g} × {:.3g} m", size.x, size.y, size.z)});
    }
    if (has_outlet())
      rows.push_back(
          {"Outlet over diameter", format_number(settings_.number("outlet") / configuration_.diameter(), 3)});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = configuration_.warnings(walls_);
    if (system_.inventory().removals.lost > 0)
      found.emplace_back(
          "Grains have been pushed through a wall, and are counted as lost. They are too soft for this load or speed: "
          "raise grain.young, or set it to 0 to have it chosen.");
    if (has_outlet() && settings_.number("outlet") < 2 * configuration_.system().largest)
      found.emplace_back("The largest grains do not fit through the outlet.");
    const bool is_overdue = clock_.step > 10 * kUpdateInterval &&
                            clock_.time() * settings_.integer("count") > 3 * (inlets_.empty() ? 0 : inlets_[0].time);
    if (is_overdue && system_.inventory().inserted == 0 && (zones_.has_sources() || !inlets_.empty()))
      found.emplace_back(zones_.has_sources()
                             ? "No grain has come from a source yet. Walls may block them, or their mass_flow is small."
                             : "Walls block every site of the inlet. Move it with inlet.shift.");
    std::ranges::copy(zones_.warnings(), std::back_inserter(found));
    if (zones_.has_sources() && room() <= 0 && (settings_.word("feed") == "recycle" || zones_.has_unused_source()))
      found.emplace_back(
          "The sources have stopped, since `count` grains are present. Raise count for them to keep their flow.");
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

  SurfaceView surface_by_id(const std::string& name) override {
    return name == "grains" ? surfaces_.grains(system_, settings_.integer("count"), system_.order_by_id())
                            : surface(name);
  }

  Features features(const std::string& name) override {
    return fetch_features(executor_, output_named(outputs(), name), surface(name));
  }

  [[nodiscard]] Changes chosen() const override {
    Changes values{{"time_step", clock_.time_step}};
    const Physics physics = configuration_.physics(settings_, object_speed_);
    for (std::size_t i = 0; const Object& kind : settings_.objects_in_use("grain")) {
      if (i == 0) values.emplace_back(kind.key("diameter"), configuration_.diameter());
      values.emplace_back(kind.key("young"), static_cast<double>(physics.materials[i].young));
      values.emplace_back(kind.key("stiffness"), static_cast<double>(physics.materials[i++].stiffness));
    }
    return values;
  }
  [[nodiscard]] std::vector<Share> shares(const std::string& name) const override {
    std::vector<Share> found;
    for (std::size_t i = 0; name == "walls" && i < walls_.walls().size(); ++i)
      found.push_back({walls_.walls()[i].object.name, system_.first_facet(i + 1) - system_.first_facet(i)});
    return found;
  }
  [[nodiscard]] std::shared_ptr<const Mesh> mesh_of(const Object& object) const override {
    for (const WallLayout::Wall& wall : walls_.walls()) {
      if (wall.object.name == object.name) return std::make_shared<const Mesh>(wall.mesh);
    }
    return nullptr;
  }
  [[nodiscard]] std::map<std::string, Pose> motions() const override { return walls_.kinematics().motions(); }

 private:
  struct Reading {
    double time = 0;
    double mass = 0;
  };

  struct ContainerInlet {
    Inlet sites;
    double time;  // for the whole count
  };

  static GrainVector vector_named(const std::string& name) {
    return static_cast<GrainVector>(std::ranges::find(kVectors, name) - kVectors.begin());
  }

  // With a margin for grains that are just leaving.
  void check_within_domain(const Extent& positions) const {
    const SystemSetup& setup = configuration_.system();
    for (int axis = 0; axis < 3; ++axis) {
      const double outermost =
          positions.low[axis] < setup.low[axis] - setup.largest ? positions.low[axis] : positions.high[axis];
      if (setup.is_periodic[axis] != 0 ||
          (outermost >= setup.low[axis] - setup.largest && outermost <= setup.high[axis] + setup.largest))
        continue;
      throw InputError(
          fmt::format("positions has a grain at {} = {:.6g} m, where {:.6g} to {:.6g} m is expected: the domain",
                      "xyz"[axis], outermost, setup.low[axis], setup.high[axis]));
    }
  }

  [[nodiscard]] double last_update_time() const { return readings_.back().time; }
  [[nodiscard]] double next_update_time() const { return clock_.time_at(clock_.step + kUpdateInterval); }
  [[nodiscard]] bool has_container() const { return !configuration_.container().walls.empty(); }
  [[nodiscard]] std::vector<ContainerInlet> inlets_of(const Settings& settings) const {
    std::vector<ContainerInlet> inlets;
    if (began_with_sources_ || zones_.has_sources()) return inlets;
    for (const Object& inlet : settings.objects_in_use("inlet"))
      inlets.push_back({with_interior(configuration_.inlet(settings, inlet)), settings.number(inlet.key("time"))});
    return inlets;
  }
  [[nodiscard]] bool has_outlet() const { return configuration_.container().has_outlet; }
  [[nodiscard]] Inlet with_interior(Inlet inlet) const {
    inlet.interior = configuration_.container().interior.grid;
    inlet.interior.is_inside = interior_.size() > 0 ? interior_.data() : nullptr;
    return inlet;
  }
  [[nodiscard]] GrainTotals totals() const {
    const auto resting_speed = static_cast<float>(std::sqrt(9.81 * configuration_.diameter()));
    return reduce(executor_, system_.count(),
                  SumGrains{system_.grains(), system_.pair_rows(), system_.wall_contacts(), resting_speed});
  }
  [[nodiscard]] MonitorGrains::Result monitor() const {
    return reduce(executor_, system_.count(),
                  MonitorGrains{system_.grains(), settings_.number("meter"), 1 / system_.mass_unit()});
  }
  [[nodiscard]] double discharged() const {
    return static_cast<double>(monitor().mass_below + system_.inventory().removals.mass) * system_.mass_unit();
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

  // How many more grains may be inserted now.
  [[nodiscard]] Index room() const {
    return settings_.integer("count") -
           (settings_.word("feed") == "recycle" ? system_.count() : system_.inventory().inserted);
  }

  void set_physics(const Settings& settings) {
    const Physics physics = configuration_.physics(settings, object_speed_);
    system_.set_physics(physics);
    clock_.set_time_step(physics.time_step);
  }

  void place_walls() {
    walls_.open_until(last_update_time());
    system_.place_walls(walls_.states());
  }

  void fill() {
    if (!has_container()) return;
    const std::string& feed = settings_.word("feed");
    const Index count = settings_.integer("count");
    const Index placed =
        feed == "pour" ? 0 : system_.feed(with_interior(configuration_.start()), count, false, seed_, 0).count;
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
    if (walls_.open_until(clock_.time())) place_walls();
    // Grains stiffen as a formula or a table speeds a wall up, with some room to spare so that it is seldom.
    if (const double speed = walls_.top_speed(clock_.time(), next_update_time()); speed > object_speed_) {
      object_speed_ = 1.2 * speed;
      set_physics(settings_);
    }
    zones_.update(system_, clock_, elapsed, room(), seed_);
    if (inlets_.empty()) return;

    const auto count = static_cast<double>(settings_.integer("count"));
    const auto missing = static_cast<double>(room());
    const auto& [sites, time] = inlets_[clock_.step / kUpdateInterval % inlets_.size()];
    // Grains that a crowded inlet could not take do not accumulate into a burst.
    pending_ = time > 0 ? std::min(pending_, 1.0) + std::min(count * elapsed / time, count) : count;
    if (const auto wanted = static_cast<Index>(std::min(missing, pending_)); wanted > 0)
      pending_ -= static_cast<double>(system_.feed(sites, wanted, true, seed_, clock_.step).count);
  }

  Executor& executor_;
  Settings settings_;
  std::uint64_t seed_;
  bool began_with_sources_;
  WallLayout walls_;
  Configuration configuration_;
  Zones zones_;
  ParticleSystem system_;
  Buffer<std::uint8_t> interior_;
  std::vector<ContainerInlet> inlets_;
  double pending_ = 0;
  double object_speed_ = 0;  // the most that the grains have been made stiff enough for
  std::array<Reading, kReadings> readings_;
  Buffer<float> pressures_;
  SurfaceOutputs surfaces_;
  Collection<Double3> rows_;
};

double bytes_needed(const Settings& settings) {
  double each = ParticleSystem::kBytesPerSphere;
  for (const Object& kind : settings.objects_in_use("grain")) {
    const std::string prefix = kind.key("");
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
  return {{"present", "Grains present"},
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
}

}  // namespace

SimulationType simulation_type() {
  static const SimulationFactory factory{
      .size_key = "count", .bytes_needed = bytes_needed, .create = [](Executor& executor, const Setup& setup) {
        return std::make_unique<Granular>(executor, setup, container_of(setup));
      }};
  std::vector<InputKind> inputs;
  for (const std::string& extension : mesh_extensions()) inputs.push_back({extension, "granular/pour"});
  return {
      .name = "granular",
      .time_unit = "s",
      .length_unit = "m",
      .schema = schema(),
      .metrics = metrics(),
      .outputs = outputs(),
      .guide = guide(),
      .input = {.kinds = inputs},
      .factory = &factory,
      .needs_rebuild = moves_shared_wall,
  };
}

}  // namespace dynascope::granular
