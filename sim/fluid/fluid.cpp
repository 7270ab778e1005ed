#include "sim/fluid/fluid.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "kernels/fluid/lattice.h"
#include "sim/fluid/body.h"
#include "sim/fluid/shapes.h"
#include "sim/io/mesh_reader.h"
#include "sim/io/text.h"

namespace dynascope::fluid {
namespace {

constexpr double kLatticeSpeed = 0.08;  // Mach 0.14: compressibility errors of about 1%
constexpr double kDivergedSpeed = 0.5;  // cells per step; sound travels at 0.577
constexpr double kMagic = 3.0 / 16;     // TRT's product that puts a straight wall exactly half-way
constexpr double kLongestOddTime = 20;  // beyond it TRT's odd modes go undamped
constexpr Index kReviewEvery = 100;

Faces faces_of(const Settings& settings) {
  using enum Boundary;
  static const std::map<std::string, std::pair<Boundary, Boundary>> kinds = {
      {"tunnel", {Moving, Outlet}}, {"periodic", {Periodic, Periodic}}, {"wall", {Wall, Wall}}, {"open", {Open, Open}},
      {"lid", {Wall, Moving}},      {"road", {Moving, Open}},           {"floor", {Wall, Open}}};
  Faces faces;
  for (int axis = 0; axis < settings.integer("dimensions"); ++axis) {
    std::tie(faces.low[axis], faces.high[axis]) = kinds.at(settings.word(std::string("boundary.") + "xyz"[axis]));
  }
  return faces;
}

std::optional<Body> body_of(const Setup& setup, const Domain& domain) {
  Mesh mesh =
      setup.input ? parse_mesh(*setup.input->bytes, setup.input->path) : stock_shape(setup.settings.word("body.shape"));
  if (mesh.triangles.empty()) return std::nullopt;
  return Body(std::move(mesh), setup.settings, domain);
}

class Fluid : public Simulation {
 public:
  Fluid(Executor& executor, const Setup& setup)
      : settings_(setup.settings),
        domain_(settings_),
        body_(body_of(setup, domain_)),
        from_file_(setup.input.has_value()),
        lattice_(executor, domain_.cells, faces_of(settings_)),
        scale_speed_(speed()),
        velocity_(executor),
        scratch_(executor) {
    place_body();
    clock_.set_time_step(wanted_time_step());
    convert_to_lattice();
    const std::string& start = settings_.word("start");
    const auto wind = static_cast<float>(speed() / unit_speed());
    lattice_.start(start == "wind" ? wind : 0, start == "vortex" ? wind : 0);
  }

  void advance(Index most) override {
    const Index steps = std::min(most, kReviewEvery - clock_.step % kReviewEvery);
    lattice_.advance(steps);
    clock_.step += steps;
    // After the wind has dropped, the time step lengthens only as fast as the old flow dies away.
    if (clock_.step % kReviewEvery == 0 && scale_speed_ > speed()) {
      scale_speed_ = std::clamp(top_speed(lattice_.summary()) / 1.5, speed(), scale_speed_);
      follow_time_step();
    }
    velocity_is_current_ = false;
  }

  void apply(const Settings& settings) override {
    const Settings before = std::exchange(settings_, settings);
    const auto differs = [&](const char* key) { return before[key] != settings_[key]; };
    if (differs("body.pitch") || differs("body.yaw") || differs("body.position")) place_body();
    scale_speed_ = std::max(scale_speed_, speed());
    follow_time_step();
    velocity_is_current_ = false;
  }

  void paint(const Stroke& stroke) override {
    lattice_.draw(stroke.capsules(grid()), stroke.value >= 0.5);
    velocity_is_current_ = false;
  }

  void list_state(StateVisitor& visitor) override {
    visitor.value("scale_speed", scale_speed_);
    lattice_.list_state(visitor);
    convert_to_lattice();
  }

  std::optional<std::string> fault() override {
    const FlowSummary summary = lattice_.summary();
    if (summary.top_speed_squared <= kDivergedSpeed * kDivergedSpeed) return std::nullopt;
    const Double3 at = (summary.fastest.as<double>() + Double3{0.5, 0.5, 0.5}) * domain_.spacing;
    const std::string what = summary.top_speed_squared > 1
                                 ? "the flow speed ran away"
                                 : fmt::format("near ({:.3g}, {:.3g}, {:.3g}) m the flow reached {:.3g} m/s", at.x,
                                               at.y, at.z, top_speed(summary));
    return fmt::format(
        "{}, past the lattice's limit of {:.3g} m/s ({} cells per step). The relaxation time is {:.6g}. {}", what,
        kDivergedSpeed * unit_speed(), kDivergedSpeed, relaxation_time(), cure());
  }

  std::vector<double> metrics() override {
    const FlowSummary summary = lattice_.summary();
    const auto cells = static_cast<double>(std::max<Index>(lattice_.fluid_cells(), 1));
    const double density = settings_.number("density");
    const double unit_pressure = density * unit_speed() * unit_speed();
    Double3 force{kUndefined, kUndefined, kUndefined};
    if (has_solids() && clock_.step > 0)
      force = lattice_.body_force() * (unit_pressure * domain_.spacing * domain_.spacing);
    const double lift = domain_.flat ? force.y : force.z;
    const double reference_force =
        reference_area() > 0 ? density * speed() * speed() * reference_area() / 2 : kUndefined;
    return {force.x / reference_force,
            lift / reference_force,
            force.x,
            lift,
            domain_.flat ? kUndefined : force.y,
            unit_pressure * summary.speed_squared / cells / 2,
            unit_speed() * summary.streamwise / cells,
            top_speed(summary),
            reynolds()};
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Int3 cells = domain_.cells;
    std::vector<Derived> rows = {{"Reynolds number", format_number(reynolds())},
                                 {"Grid", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
                                 {"Cell size", format_number(domain_.spacing) + " m"},
                                 {"Stable step", format_number(clock_.time_step) + " s"},
                                 {"Lattice speed", format_number(speed() / unit_speed(), 3)},
                                 {"Relaxation time", format_number(relaxation_time(), 7)}};
    if (!body_) return rows;
    const Double3 size = body_->size();
    rows.push_back({"Body", fmt::format("{:.3g} × {:.3g} × {:.3g} m", size.x, size.y, size.z)});
    if (from_file_) rows.push_back({"One unit of the file", format_number(body_->scale()) + " m"});
    rows.push_back({"Reference area", format_number(reference_area()) + " m²"});
    rows.push_back({"Blockage", format_number(100 * blockage(), 2) + "%"});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found;
    if (relaxation_time() < 0.503 && settings_.number("smagorinsky") == 0) {
      found.push_back(fmt::format("The relaxation time, {:.6g}, is so near 0.5 that the run may diverge. {}.",
                                  relaxation_time(), cure()));
    }
    if (!body_) return found;
    if (lattice_.drawn() != nullptr) found.emplace_back("Drag and lift include the force on the drawn obstacles.");
    if (blockage() > 0.1) {
      found.push_back(fmt::format("The body blocks {:.0f}% of the tunnel, which raises its drag. Lower body.length.",
                                  100 * blockage()));
    }
    if (const double cells = body_->length() / domain_.spacing; cells < 4) {
      found.push_back(fmt::format(
          "The body is only {} cells long, so the flow barely meets it. Raise body.length or the resolution.",
          format_number(cells, 2)));
    }
    // A laminar boundary layer is about length / sqrt(Re) thick.
    if (const double across = body_->length() / domain_.spacing / std::sqrt(reynolds()); across < 0.5) {
      found.emplace_back("The boundary layer is thinner than a cell, so drag and lift are only indicative.");
    }
    return found;
  }

  [[nodiscard]] Box bounds() const override { return {{}, domain_.size()}; }
  [[nodiscard]] bool offers(const std::string& output) const override {
    if (output == "drawn") return lattice_.drawn() != nullptr;
    return output == "solid" ? has_solids() : body_ || output != "body";
  }
  std::shared_ptr<const Mesh> mesh(const std::string& /*name*/) override { return placed_; }

  FieldView field(const std::string& name) override {
    if (name == "drawn") return {grid(), {lattice_.drawn(), 1}};
    if (name == "velocity") return {grid(), {&velocity()->x, 3}};
    const int components = name == "vorticity" ? 3 : 1;
    scratch_.grow_to(cell_count(domain_.cells) * components);
    float* out = scratch_.data();
    const auto spacing = static_cast<float>(domain_.spacing);
    if (name == "vorticity") lattice_.write_vorticity(velocity(), spacing, reinterpret_cast<Float3*>(out));
    if (name == "q_criterion") lattice_.write_q_criterion(velocity(), spacing, out);
    if (name == "solid") lattice_.write_solid(out);
    if (name == "pressure") {
      lattice_.write_pressure(out, static_cast<float>(settings_.number("density") * unit_speed() * unit_speed()));
    }
    return {grid(), {out, components}};
  }

 private:
  [[nodiscard]] GridShape grid() const {
    return {domain_.cells, Double3{0.5, 0.5, 0.5} * domain_.spacing, domain_.spacing};
  }
  [[nodiscard]] bool has_solids() const { return body_ || lattice_.drawn() != nullptr; }
  [[nodiscard]] double speed() const { return settings_.number("speed"); }
  [[nodiscard]] double reference_length() const { return body_ ? body_->length() : domain_.size().y; }
  [[nodiscard]] double viscosity() const {
    const double wanted = settings_.number("reynolds");
    return wanted > 0 ? speed() * reference_length() / std::max(wanted, 1e-6) : settings_.number("viscosity");
  }
  [[nodiscard]] double reynolds() const { return speed() * reference_length() / viscosity(); }
  [[nodiscard]] double frontal_area() const { return body_ ? body_->frontal_area() : 0; }
  [[nodiscard]] double blockage() const { return frontal_area() / (domain_.size().y * domain_.size().z); }
  [[nodiscard]] double reference_area() const {
    const double given = settings_.number("body.reference_area");
    if (given > 0 || !body_) return given;
    // A sheet seen edge on has no frontal area.
    return frontal_area() > 0 ? frontal_area() : body_->surface_area();
  }

  // One cell per step, in m/s.
  [[nodiscard]] double unit_speed() const { return domain_.spacing / clock_.time_step; }
  [[nodiscard]] double top_speed(const FlowSummary& summary) const {
    return unit_speed() * std::sqrt(double{summary.top_speed_squared});
  }
  [[nodiscard]] double relaxation_time() const { return 0.5 + 3 * viscosity() / (unit_speed() * domain_.spacing); }

  [[nodiscard]] double wanted_time_step() const {
    const double h = domain_.spacing;
    if (const double given = settings_.number("lattice_speed"); given > 0)
      return std::max(given, 1e-6) * h / scale_speed_;
    // The second bound keeps the relaxation time at or below 1.
    return std::min(kLatticeSpeed * h / scale_speed_, h * h / (6 * viscosity()));
  }

  void follow_time_step() {
    const double wanted = wanted_time_step();
    if (wanted != clock_.time_step) lattice_.scale_flow(static_cast<float>(wanted / clock_.time_step));
    clock_.set_time_step(wanted);
    convert_to_lattice();
  }

  void convert_to_lattice() {
    const std::string& kind = settings_.word("collision");
    const double tau = relaxation_time();
    const double constant = settings_.number("smagorinsky");
    const double odd_time = std::min(0.5 + kMagic / (tau - 0.5), kLongestOddTime);
    lattice_.set_physics(
        {.relaxation_time = static_cast<float>(tau),
         .even_rate = static_cast<float>(1 / tau),
         .odd_rate = kind == "trt" ? static_cast<float>(1 / odd_time) : 0,
         .smagorinsky = static_cast<float>(18 * std::numbers::sqrt2 * constant * constant),
         .force = static_cast<float>(settings_.number("acceleration") * clock_.time_step / unit_speed()),
         .regularised = kind == "regularised"},
        static_cast<float>(speed() / unit_speed()));
  }

  void place_body() {
    if (!body_) return;
    placed_ = std::make_shared<const Mesh>(body_->placed(settings_, domain_));
    lattice_.set_body(lattice_corners(*placed_, domain_.spacing));
  }

  [[nodiscard]] std::string cure() const {
    if (settings_.number("lattice_speed") > kLatticeSpeed)
      return "Lower lattice_speed, or set it to 0 to have it chosen";
    if (settings_.number("acceleration") != 0)
      return "Raise speed to what the body force drives, or lower acceleration";
    if (settings_.number("smagorinsky") < 0.1 || settings_.word("collision") != "regularised") {
      return "Set smagorinsky to 0.12 and collision to regularised, raise the resolution, or lower the Reynolds number";
    }
    return "Set lattice_speed to 0.04, raise smagorinsky, or make the body smaller";
  }

  Float3* velocity() {
    velocity_.grow_to(cell_count(domain_.cells));
    if (!velocity_is_current_) lattice_.write_velocity(velocity_.data(), static_cast<float>(unit_speed()));
    velocity_is_current_ = true;
    return velocity_.data();
  }

  Settings settings_;
  Domain domain_;
  std::optional<Body> body_;
  bool from_file_;
  std::shared_ptr<const Mesh> placed_;
  Lattice lattice_;
  double scale_speed_;  // the speed that the time step is chosen for
  Buffer<Float3> velocity_;
  Buffer<float> scratch_;
  bool velocity_is_current_ = false;
};

double bytes_needed(const Settings& settings) {
  // Two buffers for computing fields, and a copy of all ten components on their way to disk.
  constexpr double kOutputBytes = (6 + 10) * sizeof(float);
  const Int3 cells = Domain(settings).cells;
  return Lattice::bytes_needed(cells) + kOutputBytes * static_cast<double>(cell_count(cells));
}

}  // namespace

SimulationType simulation_type() {
  using enum Output::Type;
  using enum Quantity::Kind;
  return {
      .name = "fluid",
      .time_unit = "s",
      .length_unit = "m",
      .schema = schema(),
      .metrics = {{"drag_coefficient", "Drag coefficient"},
                  {"lift_coefficient", "Lift coefficient"},
                  {"drag", "Drag", "N"},
                  {"lift", "Lift", "N"},
                  {"side_force", "Side force", "N"},
                  {"kinetic_energy", "Mean kinetic energy", "J/m³"},
                  {"mean_velocity", "Mean velocity along x", "m/s"},
                  {"max_speed", "Top speed", "m/s"},
                  {"reynolds", "Reynolds number"}},
      .outputs = {{VectorField, {"velocity", "Speed", "m/s", Magnitude}},
                  {ScalarField, {"pressure", "Pressure", "Pa", Signed, true}},
                  {VectorField, {"vorticity", "Vorticity", "1/s", Magnitude, true}},
                  {ScalarField, {"q_criterion", "Q-criterion", "1/s²", Signed, true}},
                  {ScalarField, {"solid", "Solid cells", "", Magnitude}},
                  {ScalarField, {"drawn", "Drawn obstacles", "", Category}},
                  {Mesh, {"body", "Body"}}},
      .size_key = "resolution",
      .inputs = {{".stl", "fluid/wind-tunnel"}, {".obj", "fluid/wind-tunnel"}, {".ply", "fluid/wind-tunnel"}},
      .replaced_by_input = "body.shape",
      .brush = {{"obstacle"}, "1 draws an obstacle, and 0 erases what was drawn."},
      .bytes_needed = bytes_needed,
      .create = [](Executor& executor, const Setup& setup) { return std::make_unique<Fluid>(executor, setup); },
      .validations = validations(),
      .benchmarks = benchmarks(),
  };
}

}  // namespace dynascope::fluid
