// Flow in a tunnel or a box.
#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/models/fluid/advice.h"
#include "sim/models/fluid/block_fields.h"
#include "sim/models/fluid/body_surface.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/given_fields.h"
#include "sim/models/fluid/inlet_turbulence.h"
#include "sim/models/fluid/loads.h"
#include "sim/models/fluid/memory_needs.h"
#include "sim/models/fluid/opening_lines.h"
#include "sim/models/fluid/opening_sites.h"
#include "sim/models/fluid/placed_meshes.h"
#include "sim/models/fluid/porous_zones.h"
#include "sim/models/fluid/references.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/settling.h"
#include "sim/models/fluid/smoke.h"
#include "sim/models/fluid/smooth_start.h"

namespace dynascope::fluid {
namespace {

constexpr double kDivergedSpeed = 0.5;  // cells per step; sound travels at 0.577
// The flow may be this many times as fast as the speed that its time step is chosen for.
constexpr double kSpeedMargin = 1.5;
constexpr Index kCheckInterval = 100;
constexpr Index kAverageInterval = 16;

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

class FlowRun : public Simulation {
 public:
  FlowRun(Executor& executor, const Setup& setup)
      : settings_(setup.settings),
        arrangement_(arranged_to_fit(executor, setup)),
        domain_(arrangement_.domain),
        refined_(executor, domain_.root_grid(), arrangement_.blocks, domain_.storage),
        lattice_(refined_.root()),
        objects_(arrangement_, settings_, refined_),
        openings_(arrangement_.openings, arrangement_.root, settings_, lattice_, objects_.is_moving()),
        species_(setup, arrangement_, objects_, refined_),
        loads_(refined_, arrangement_, objects_),
        meshes_(executor, objects_),
        fields_(refined_, domain_, settings_),
        smoke_(refined_, domain_, settings_),
        gusts_(executor, settings_, arrangement_, setup.seed),
        porous_(setup, domain_, refined_),
        scale_speed_(scales().fastest_speed()),
        start_(scales()) {
    clock_.set_time_step(scales().time_step_for(scale_speed_));
    convert_to_lattice();
    const std::string& start = settings_.word("start");
    refined_.start(start == "wind" ? scales().wind() : Wind{}, start == "vortex" ? scales().wind().speed : 0,
                   start_.steps() > 0);
    species_.start(scales(), static_cast<std::uint32_t>(setup.seed));
    if (start == "vortex") decay_.interval = std::max(domain_.grid.cells.y * 2 / 5, 8);
    sample_energy();
    follow_walls();
  }

  void advance(Index max_steps) override {
    const double time_step = clock_.time_step;
    for (Index i = 0; i < max_steps && clock_.time_step == time_step; ++i) {
      const bool is_hotter = species_.before_step(clock_);
      const bool moves = objects_.is_moving();
      if (moves) {
        objects_.step(clock_, scales().fastest_speed());
        if (objects_.is_in_transition()) restart_means();
      }
      if (!gusts_.empty()) send_gusts();
      refined_.step();
      ++clock_.step;
      if (clock_.step <= start_.steps()) convert_to_lattice();
      if (loads_.has_bodies()) loads_.filter().after_step(moves);
      do_periodic_work();
      if (is_hotter) follow_speeds();
      follow_walls();
    }
    fields_.invalidate_velocity();
  }

  void apply(const Settings& settings) override {
    const auto is_passive = [&](const Parameter& parameter) {
      const std::string& key = parameter.key;
      return (key.starts_with("smoke.") || key.ends_with(".reference") || key.ends_with(".reference_area")) &&
             settings[key] != settings_[key];
    };
    const bool changes_flow = std::ranges::none_of(settings_.schema().parameters(), is_passive);
    if (changes_flow) openings_.check(settings, root_clock());
    species_.check(settings);
    objects_.apply(settings, clock_);
    species_.apply(settings);
    if (changes_flow) openings_.apply(settings, root_clock());
    settings_ = settings;
    follow_speeds();
    follow_walls();
    if (changes_flow) restart_averages();
  }

  void paint(const Stroke& stroke) override {
    const std::vector<Capsule> capsules = stroke.capsules({domain_.grid.cells, domain_.in_metres({}), domain_.spacing});
    if (stroke.target == "obstacle") {
      refined_.draw(capsules, stroke.value >= 0.5);
      restart_averages();
    } else {
      species_.paint(capsules, stroke.value);
    }
  }

  [[nodiscard]] std::vector<Writable> writable() const override {
    const Int3 cells = lattice_.cells();
    std::vector<Writable> all = {writable_field("velocity", cells, true), writable_field("pressure", cells)};
    for (const std::string& name : species_names(settings_)) all.push_back(writable_field(name, cells));
    if (refined_.is_refined())
      all[0].refusal = "the grid is refined. Set levels = 1 and far_field = off, and remove any refine object";
    for (Writable& field : all) field.refusal = all[0].refusal;
    return all;
  }

  void write(const std::string& name, const void* values) override {
    const auto* given = static_cast<const float*>(values);
    scale_speed_ = std::max(scale_speed_, speed_implied(lattice_, name, given, units(name)) / kSpeedMargin);
    update_time_step();
    assign_field(lattice_, name, given, units(name));
    follow_walls();
    restart_averages();
    decay_.time = clock_.time();
    sample_energy();
  }

  void list_state(StateVisitor& visitor) override {
    visitor.value("scale_speed", scale_speed_);
    visitor.value("sampled_energy", decay_.energy);
    visitor.value("sampled_time", decay_.time);
    visitor.value("dissipation", decay_.rate);
    if (keeps_mass()) visitor.optional_value("mass_sink", mass_sink_);
    objects_.list_state(visitor);
    refined_.list_state(visitor);
    loads_.list_state(visitor);
    fields_.list_state(visitor);
    smoke_.list_state(visitor);
    openings_.list_state(visitor);
    species_.list_state(visitor);
    settling_.list_state(visitor);
    clock_.is_finished = settling_.is_over();
    convert_to_lattice();
  }

  void take_over(Executor& executor, Simulation& previous) override {
    Simulation::take_over(executor, previous);
    refined_.clear_solids_of(dynamic_cast<FlowRun&>(previous).refined_);
    objects_.settle();
    loads_.filter().clear();
    species_.restart_balance();
  }

  [[nodiscard]] std::string obstacle() const override { return openings_.obstacle(); }

  [[nodiscard]] std::string why_unsettled() const override {
    if (openings_.vary_in_time() || objects_.speeds().varies) return "a formula or a table drives it";
    return openings_.empty() && !loads_.has_walls() ? "it has no wall or inlet to judge that by" : "";
  }

  std::optional<std::string> fault() override {
    const FlowSummary summary = refined_.summary();
    // Moments in 16 bits saturate just below the limit.
    if (summary.max_speed_squared <= 0.999 * kDivergedSpeed * kDivergedSpeed) return std::nullopt;
    const Double3 at = domain_.in_metres(summary.fastest.as<double>());
    const std::string what = summary.max_speed_squared > 1
                                 ? "the flow speed ran away"
                                 : fmt::format("near ({:.3g}, {:.3g}, {:.3g}) m the flow reached {:.3g} m/s", at.x,
                                               at.y, at.z, max_speed(summary));
    return fmt::format(
        "{}, past the lattice's limit of {:.3g} m/s ({} cells per step). The relaxation time is {:.6g}. {}", what,
        kDivergedSpeed * scales().unit_speed(), kDivergedSpeed, scales().relaxation_time(),
        divergence_advice(scales()));
  }

  std::vector<double> metrics() override {
    const Scales s = scales();
    const FlowSummary summary = refined_.summary();
    const bool is_closed = domain_.grid.faces.are_closed();
    Openings::Metrics through = openings_.metrics(root_scales(), root_clock(), s.resolves_walls());
    std::vector<double> values = openings_in(settings_).empty() ? std::vector<double>() : through.totals;
    SpeciesSet::Metrics carried = species_.metrics(scales_at_walls());
    append(values, carried.of_heat);
    Loads::Metrics loads = loads_.metrics(scales_at_walls(), clock_.step > 0);
    append(values, loads.totals);
    append(values, {s.unit_pressure() * summary.speed_squared / fluid_cells() / 2,
                    decay_.rate * settings_.number("density"), s.unit_speed() * summary.streamwise / fluid_cells(),
                    max_speed(summary), is_closed ? excess_mass(summary.density) / fluid_cells() : kUndefined,
                    through.reynolds.value_or(s.reynolds())});
    append(values, loads.errors);
    loads.of_objects.merge(porous_.metrics(s));
    const std::size_t contact_count = 2 * species_names(settings_).size();
    for (const Object& object : settings_.objects_in_use()) {
      std::vector<double>& own = (is_opening(object) ? through.of_objects : loads.of_objects)[object.name];
      // A species has only those, and any other object has them last.
      std::vector<double>& further = carried.of_objects[object.name];
      if (object.role->name != "species") own.resize(object.role->metrics.size(), kUndefined);
      if (object.role->further_metrics != nullptr) further.resize(contact_count, kUndefined);
      append(values, own);
      append(values, further);
    }
    return values;
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    std::vector<Derived> rows = derived_numbers(scales());
    if (openings_.has_guessed_speed(scales()))
      std::erase_if(rows, [](const Derived& row) { return row.label == "Reynolds number"; });
    if (refined_.is_refined())
      rows.push_back({"Refinement", fmt::format("{} levels, {} cells", domain_.levels,
                                                format_number(cells_in(arrangement_.blocks), 3))});
    if (domain_.grid.is_sparse)
      rows.push_back({"Stored", fmt::format("{} cells in and round the fluid",
                                            format_number(static_cast<double>(lattice_.stored().count()), 3))});
    append(rows, openings_.derived());
    append(rows, loads_.derived(scales()));
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = flow_warnings(scales());
    append(found, object_warnings(arrangement_));
    append(found, openings_.warnings());
    append(found, species_warnings(settings_));
    append(found, species_.warnings(settings_));
    if (const double factor = species_.empty() ? 0 : species_.refinement_needed(scales_at_walls()); factor > 1)
      found.push_back(transfer_warning(scales_at_walls(), factor));
    if (settling_.has_given_up())
      found.emplace_back(
          "The means had not settled after a hundred passages of the fluid. Their errors say how near they are.");
    if (arrangement_.main_wall() == nullptr) return found;
    if (lattice_.drawn() != nullptr) found.emplace_back("Drag and lift include the force on the drawn obstacles.");
    if (const Object& first = arrangement_.main_wall()->object();
        std::ranges::count(arrangement_.bodies, false, &Body::is_vessel) > 1 && scales().has_wind() &&
        settings_.number(first.key("reference_area")) == 0) {
      found.push_back(fmt::format("The coefficients divide the force on all walls by the area of {} alone. Set {}.",
                                  first.name, first.key("reference_area")));
    }
    append(found, body_warnings(scales_at_walls()));
    return found;
  }

  [[nodiscard]] std::vector<Reference> references() const override {
    const Body* wall = arrangement_.main_wall();
    return (wall != nullptr && wall->is_from_file()) || lattice_.drawn() != nullptr ? std::vector<Reference>()
                                                                                    : references_for(scales());
  }

  [[nodiscard]] Box bounds() const override { return domain_.shown(); }

  [[nodiscard]] bool offers(const std::string& output) const override {
    if (output == "body") return objects_.parts() > 0;
    if (output == "walls") return arrangement_.main_wall() != nullptr;
    if (output == "surface") return objects_.parts() > 0 && lattice_.own().is_whole();
    if (output == "solid" || output == "loads") return loads_.has_bodies();
    if (output == "blocks") return refined_.is_refined();
    if (output == "drawn") return lattice_.drawn() != nullptr;
    if (output == "vorticity_z") return domain_.is_2d();
    if (output == "temperature") return scales().has_heat();
    if (output == "dye") return settings_.word("scalar") == "dye";
    if (output == "smoke") return settings_.integer("smoke.nozzles") > 0;
    return fields_.has_averages() || !(output.starts_with("average_") || output == "turbulent_energy");
  }

  FieldView field(const std::string& name) override { return fields_.field(name, units(name)); }
  FieldView field_or_length(const std::string& name) override {
    return field(name == "vorticity" ? "vorticity_length" : name);
  }
  FieldView field_near(const std::string& name, std::span<const Box> boxes) override {
    return fields_.field(name, units(name), boxes);
  }
  const std::uint8_t* excluded_cells(const std::string& name, std::span<const Box> boxes) override {
    return name == "solid" || name == "drawn" ? nullptr : fields_.excluded_cells(boxes);
  }
  [[nodiscard]] int blocks() const override {
    return refined_.is_refined() ? static_cast<int>(refined_.blocks().size()) : 0;
  }
  [[nodiscard]] int block_holding(const Box& box) const override { return fields_.block_holding(std::array{box}); }
  FieldView field_of_block(const std::string& name, int block) override {
    return fields_.field_of_block(name, units(name), block);
  }
  [[nodiscard]] Int3 periodic_axes(const std::string& /*name*/) const override {
    const Faces& faces = domain_.grid.faces;
    return {faces.periodic(0), faces.periodic(1), faces.periodic(2)};
  }

  std::vector<PlacedMesh> meshes(const std::string& name) override { return meshes_.meshes(name == "body"); }

  SurfaceView surface(const std::string& name) override {
    if (name == "smoke") return smoke_.surface(scales());
    if (name == "blocks") return fields_.outlines();
    if (name == "loads") return loads_.surface(scales());
    if (name == "vessels") return meshes_.vessel_outlines();
    if (name == "openings") {
      if (!opening_lines_)
        opening_lines_.emplace(lattice_.executor(), arrangement_.openings, openings_.grid(), arrangement_.root);
      return opening_lines_->view();
    }
    if (!body_surface_) body_surface_.emplace(lattice_.executor(), objects_, domain_.spacing);
    return body_surface_->surface(refined_, scales(), openings_.gauge(clock_.time()));
  }

  Features features(const std::string& name) override {
    return fetch_features(lattice_.executor(), output_named(outputs(true, true), name), surface(name));
  }

  [[nodiscard]] Changes chosen() const override {
    return {{"resolution", Index{domain_.resolution()}},
            {"levels", Index{domain_.levels}},
            {"lattice_speed", scale_speed_ / scales().unit_speed()}};
  }
  [[nodiscard]] std::vector<Site> sites() const override { return opening_sites(arrangement_.openings, settings_); }
  [[nodiscard]] std::vector<Share> shares(const std::string& name) const override {
    if (name == "vessels") return meshes_.outline_shares();
    return name == "surface" && body_surface_ ? body_surface_->shares() : std::vector<Share>();
  }
  [[nodiscard]] std::shared_ptr<const Mesh> mesh_of(const Object& object) const override {
    for (const OpeningPlace& place : arrangement_.openings.places) {
      if (place.object.name == object.name && (place.is_mouth || place.face >= 0))
        return std::make_shared<const Mesh>(fluid::mesh_of(place.patch));
    }
    return meshes_.mesh_of(object);
  }
  [[nodiscard]] std::optional<Double3> place_of(const Object& object) const override {
    for (const Body& body : arrangement_.bodies) {
      if (body.object().name == object.name && body.is_placed_by_domain(settings_))
        return body.placement(settings_).pose().to_world(body.pivot());
    }
    return std::nullopt;
  }
  [[nodiscard]] std::map<std::string, Pose> motions() const override { return objects_.motions(); }
  [[nodiscard]] std::vector<Arrow> arrows() const override { return meshes_.wind_arrow(scales()); }

 private:
  // The fall in kinetic energy of a flow that starts as a vortex, per unit of mass.
  struct Decay {
    Index interval = 0;
    double energy = 0;
    double time = 0;
    double rate = kUndefined;
  };

  [[nodiscard]] Scales scales_of(const Domain& domain, double time_step) const {
    return {settings_,
            domain,
            arrangement_.main_wall(),
            time_step,
            objects_.speeds(),
            arrangement_.at_start().main_wall(),
            openings_.speeds(),
            species_.heat_span()};
  }
  [[nodiscard]] Scales scales() const { return scales_of(domain_, clock_.time_step); }
  [[nodiscard]] Scales root_scales() const { return scales_of(arrangement_.root, root_clock().time_step); }
  // The root steps with the first of the finest steps that it spans.
  [[nodiscard]] Clock root_clock() const {
    const Index stride = domain_.root_stride();
    const Index base = clock_.base_step / stride;
    return {(clock_.step + stride - 1) / stride, clock_.time_step * static_cast<double>(stride), base,
            clock_.time_at(base * stride)};
  }
  [[nodiscard]] Scales scales_at_walls() const {
    Scales found = scales();
    found.wall_level = level_at_walls(arrangement_, [&](std::size_t body) { return objects_.pose(body); });
    return found;
  }
  [[nodiscard]] double fluid_cells() const { return static_cast<double>(std::max<Index>(lattice_.fluid_cells(), 1)); }
  [[nodiscard]] bool keeps_mass() const { return domain_.grid.faces.are_closed() && !arrangement_.bodies.empty(); }
  [[nodiscard]] double excess_mass(double density_sum) const {
    return density_sum + lattice_.walls().delayed_mass() - lattice_.walls().openings().admitted();
  }
  [[nodiscard]] double max_speed(const FlowSummary& summary) const {
    return scales().unit_speed() * std::sqrt(double{summary.max_speed_squared});
  }

  [[nodiscard]] Fields::Units units(const std::string& field = "") const {
    const SpeciesSet::Units own = species_.units_of(field, settings_).value_or(SpeciesSet::Units{});
    return {scales().unit_speed(),
            scales().unit_pressure(),
            openings_.gauge(clock_.time()),
            own.species,
            own.offset,
            own.scale,
            own.in_solids};
  }

  void do_periodic_work() {
    const auto is_due = [&](Index interval) { return interval > 0 && clock_.step % interval == 0; };
    const int stride = domain_.root_stride();
    if (is_due(loads_.interval()) && loads_.has_bodies()) loads_.sample(clock_.time(), scales());
    if (is_due(Smoke::kTick)) smoke_.tick(clock_.step, settings_);
    if (is_due(decay_.interval)) sample_energy();
    if (is_due(kAverageInterval) && settings_.flag("average") && clock_.time() >= settings_.number("average_from"))
      fields_.add_to_averages(units());
    // Cells that a wall uncovers do not get quite the mass of those that it covers, so the pressure would drift.
    if (is_due(kCheckInterval * stride) && keeps_mass()) {
      const bool leaks = objects_.is_moving() || refined_.is_refined();
      // Keeping half of the last halves the excess that a steady leak leaves.
      mass_sink_ = leaks ? mass_sink_ / 2 +
                               excess_mass(reduce_flow(lattice_.executor(), lattice_.reader(), SumDensity{}).value()) /
                                   kCheckInterval
                         : 0;
      lattice_.set_mass_sink(static_cast<float>(mass_sink_));
    }
    if (!openings_.empty()) follow_openings(is_due(Openings::kTick * stride), is_due(kCheckInterval * stride));
    if (is_due(Settling::kInterval) && clock_.step > 2 * std::max(start_.steps(), openings_.start_steps() * stride) &&
        why_unsettled().empty()) {
      settling_.judge(scales(), clock_, loads_, openings_, species_);
      clock_.is_finished = settling_.is_over();
    }
    // After the wind has dropped, the time step lengthens only as fast as the old flow dies away.
    if (is_due(kCheckInterval) && scale_speed_ > scales().fastest_speed()) {
      const double top = max_speed(refined_.summary());
      scale_speed_ = std::clamp(top / kSpeedMargin, scales().fastest_speed(), scale_speed_);
      update_time_step();
    }
  }

  void follow_openings(bool ticks, bool checks) {
    if (ticks) openings_.tick(root_scales(), root_clock());
    if (checks) {
      // The cells that a flow needs shrink with the root of its speed.
      double top = 0;
      double need = 0;
      for (const RefinedLattice::Block& block : refined_.blocks()) {
        const double speed = max_speed(refined_.summary(block));
        top = std::max(top, speed);
        need = std::max(need, block.region.stride() * std::sqrt(speed));
      }
      openings_.note_top_speed(top, top > 0 ? need / std::sqrt(top) : 1, root_scales(), root_clock());
    }
    if (ticks || checks) follow_speeds();
  }

  void sample_energy() {
    if (decay_.interval == 0) return;
    const double scale = 0.5 * scales().unit_speed() / scale_speed_;
    const auto sums = reduce_flow(lattice_.executor(), lattice_.reader(), SumEnergy{static_cast<float>(scale)});
    const double energy = 2 * scale_speed_ * scale_speed_ * sums.value() / fluid_cells();
    if (clock_.time() > decay_.time) decay_.rate = (decay_.energy - energy) / (clock_.time() - decay_.time);
    decay_.energy = energy;
    decay_.time = clock_.time();
  }

  void restart_means() {
    loads_.restart(clock_.time());
    openings_.restart_means(clock_.time());
    species_.restart_means(clock_.time());
    settling_.restart();
    clock_.is_finished = false;
  }

  void restart_averages() {
    restart_means();
    species_.restart_balance();
    fields_.restart_averages();
    fields_.invalidate_velocity();
  }

  // Shortens the time step before a wall would outrun it.
  void follow_walls() {
    while (objects_.allow_next_step(clock_)) follow_speeds();
  }

  void follow_speeds() {
    scale_speed_ = std::max(scale_speed_, scales().fastest_speed());
    update_time_step();
  }

  void update_time_step() {
    const double wanted = scales().time_step_for(scale_speed_);
    if (wanted != clock_.time_step) {
      refined_.scale_flow(static_cast<float>(wanted / clock_.time_step));
      loads_.filter().drop_block();
    }
    clock_.set_time_step(wanted);
    convert_to_lattice();
    fields_.invalidate_velocity();
  }

  void send_gusts() { refined_.set_gusts(gusts_.at(clock_.time() * settings_.number("speed") / domain_.spacing)); }

  void convert_to_lattice() {
    const Scales s = scales();
    const Wind wind = start_.wind(s.wind(), clock_.step);
    refined_.set_physics(s.collision(), wind, s.body_force());
    send_gusts();
    refined_.set_turbulence(s.turbulence(), s.vreman_constant());
    lattice_.set_mass_sink(static_cast<float>(mass_sink_));
    refined_.set_transpiration(start_.transpiration(wind, clock_.step));
    openings_.send(root_scales(), root_clock());
    porous_.send(s);
    species_.send(s);
  }

  Settings settings_;
  Arrangement arrangement_;
  const Domain& domain_;
  RefinedLattice refined_;
  Lattice& lattice_;  // the root
  ObjectSet objects_;
  Openings openings_;
  SpeciesSet species_;
  Loads loads_;
  PlacedMeshes meshes_;
  BlockFields fields_;
  Smoke smoke_;
  InletTurbulence gusts_;
  PorousZones porous_;
  std::optional<BodySurface> body_surface_;
  double scale_speed_;  // the speed that the time step is chosen for
  double mass_sink_ = 0;
  SmoothStart start_;
  Decay decay_;
  Settling settling_;
  std::optional<OpeningLines> opening_lines_;
};

}  // namespace

std::unique_ptr<Simulation> make_flow(Executor& executor, const Setup& setup) {
  return std::make_unique<FlowRun>(executor, setup);
}

std::vector<Quantity> flow_metrics(bool with_heat, bool with_openings) {
  std::vector<Quantity> all = with_openings ? through_flow_metrics() : std::vector<Quantity>();
  if (with_heat) append(all, heat_metrics());
  append(all, load_metrics());
  append(all, {{"kinetic_energy", "Mean kinetic energy", "J/m³"},
               {"dissipation", "Dissipation", "W/m³"},
               {"mean_velocity", "Mean velocity along x", "m/s"},
               {"max_speed", "Top speed", "m/s"},
               {"excess_mass", "Relative excess of mass"},
               {"reynolds", "Reynolds number"}});
  append(all, load_error_metrics());
  return all;
}

}  // namespace dynascope::fluid
