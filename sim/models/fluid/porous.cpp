// Creeping flow through a porous sample, run until its permeability has settled.
//
// The flow is linear in the driving force, so the lattice's viscosity and force are chosen for fast convergence, and
// the fields are rescaled to the user's values.
#include <fmt/format.h>

#include "kernels/core/error.h"
#include "kernels/fluid/pore_lattice.h"
#include "sim/base/cell_mask.h"
#include "sim/base/text.h"
#include "sim/models/fluid/domain.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/pore_space.h"

namespace dynascope::fluid {
namespace {

constexpr Index kConvergenceInterval = 100;
constexpr Index kMaxSteps = 500'000;
constexpr Index kConvergedChecks = 3;
constexpr double kPoreReynolds = 1e-5;   // populations are stored minus their weights, so slow flow stays precise
constexpr double kDarcy = 9.869233e-13;  // m^2

double bytes_for(const Settings& settings, Int3 cells, double pores) {
  // One field being computed, and a copy of all five components for export.
  constexpr double kBytesPerPoint = (3 + 5) * sizeof(float);
  return PoreLattice::bytes_needed(cells, pores) +
         kBytesPerPoint * static_cast<double>(cell_count(subsampling_of(settings, cells).points()));
}

PoreSpace fitting_sample(const Executor& executor, const Setup& setup) {
  PoreSpace space = pore_space_of(setup);
  const Int3 n = space.cells;
  const double needed = bytes_for(setup.settings, n, static_cast<double>(space.open_cells));
  const auto available = static_cast<double>(free_memory(executor.backend()));
  if (needed <= available) return space;
  throw TooLargeError(
      fmt::format("the sample of {} x {} x {} voxels needs {} of memory, and {} is free. A cube of {:.0f} would fit",
                  n.x, n.y, n.z, format_bytes(needed), format_bytes(available),
                  std::cbrt(0.9 * available / needed * static_cast<double>(cell_count(n)))));
}

double lattice_viscosity(const Settings& settings, const PoreSpace& space) {
  const double given = settings.number("relaxation_time");
  if (given >= 0.51) return (given - 0.5) / 3;
  if (given > 0)
    throw InputError(
        fmt::format("relaxation_time = {} cannot be stable. Use 0.51 or more, or 0 to have it chosen", given));
  // A higher viscosity speeds up diffusion across a pore, and a lower one speeds up pressure across the sample.
  return std::clamp(2 * space.hydraulic_radius * space.hydraulic_radius / space.cells.x, 0.02, 0.5);
}

class PorousRun : public Simulation {
 public:
  PorousRun(Executor& executor, const Setup& setup)
      : settings_(setup.settings),
        space_(fitting_sample(executor, setup)),
        viscosity_(lattice_viscosity(settings_, space_)),
        force_(static_cast<float>(kPoreReynolds * viscosity_ * viscosity_ / std::pow(space_.hydraulic_radius, 3))),
        lattice_(executor, space_.cells, space_.has_walls, std::exchange(space_.numbers, {}), space_.open_cells,
                 force_),
        scratch_(executor),
        solids_(executor) {
    apply_settings();
  }

  void advance(Index max_steps) override {
    const Index steps = std::min(max_steps, kConvergenceInterval - clock_.step % kConvergenceInterval);
    lattice_.advance(steps, trt_collision(0.5 + 3 * viscosity_));
    clock_.step += steps;
    if (clock_.step % kConvergenceInterval == 0 && space_.open_cells > 0) check_convergence();
  }

  void apply(const Settings& settings) override {
    settings_ = settings;
    apply_settings();
  }

  void list_state(StateVisitor& visitor) override {
    visitor.value("flux", flux_);
    visitor.value("flux_change", change_);
    visitor.value("error_left", remaining_error_);
    visitor.value("calm_reviews", converged_checks_);
    lattice_.list_state(visitor);
    update_finished();
  }

  std::optional<std::string> fault() override {
    if (sums().diverged_cells == 0) return std::nullopt;
    return "the flow speed ran away. Set relaxation_time to 0 to have it chosen";
  }

  std::vector<double> metrics() override {
    const SumPores::Result found = sums();
    const auto cells = static_cast<double>(cell_count(space_.cells));
    const double superficial = found.streamwise.value() / (sum_scale() * cells);
    const double in_voxels = is_unconverged() ? kUndefined : viscosity_ * superficial / force_;
    const double permeability = space_.has_size ? in_voxels * space_.spacing * space_.spacing : kUndefined;
    return {permeability,
            permeability / kDarcy,
            space_.porosity,
            static_cast<double>(space_.open_cells) / cells,
            superficial > 0 && clock_.step > 0 ? found.speed.value() / found.streamwise.value() : kUndefined,
            space_.has_size && !is_unconverged() ? unit_speed() * superficial : kUndefined,
            remaining_error_,
            in_voxels};
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    std::vector<Derived> rows = {{"Grid", fmt::format("{} × {} × {}", space_.cells.x, space_.cells.y, space_.cells.z)},
                                 {"Voxel size", space_.has_size ? format_number(space_.spacing) + " m" : "not given"},
                                 {"Hydraulic radius", format_number(space_.hydraulic_radius, 3) + " voxels"},
                                 {"Relaxation time", format_number(0.5 + 3 * viscosity_)}};
    if (!space_.pore_phase.empty()) rows.insert(rows.begin(), {"Pore phase", space_.pore_phase});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = space_.warnings;
    if (space_.open_cells > 0 && space_.hydraulic_radius < 1)
      found.emplace_back("The pores are only a few voxels wide, so the permeability is doubtful.");
    if (clock_.step >= kMaxSteps && converged_checks_ < kConvergedChecks)
      found.push_back(fmt::format("The flow had not settled after {} steps. Raise tolerance.", kMaxSteps));
    return found;
  }

  [[nodiscard]] const SimulationType* own_type() const override {
    return space_.has_size ? nullptr : &porous_type_in_voxels(settings_);
  }
  [[nodiscard]] Box bounds() const override { return {{}, space_.cells.as<double>() * space_.spacing}; }
  [[nodiscard]] bool offers(const std::string& output) const override {
    const std::string suffix = space_.has_size ? "" : "_voxels";
    return output == "solid" || output == "velocity" + suffix || output == "pressure" + suffix;
  }

  [[nodiscard]] Int3 periodic_axes(const std::string& /*name*/) const override {
    return {0, !space_.has_walls, !space_.has_walls};
  }

  const std::uint8_t* excluded_cells(const std::string& name) override {
    if (name == "solid") return nullptr;
    if (solids_.data() == nullptr) solids_.mark(field("solid"), 1);
    return solids_.data();
  }

  FieldView field(const std::string& name) override {
    using enum WritePoreField::Field;
    const Subsampling subsampling = subsampling_of(settings_, space_.cells);
    const auto wanted = name.starts_with("velocity") ? Velocity : name.starts_with("pressure") ? Pressure : Solid;
    const int components = wanted == Velocity ? 3 : 1;
    double scale = wanted == Velocity ? unit_speed() : settings_.number("pressure_gradient") * space_.spacing / force_;
    if (!space_.has_size) scale = (wanted == Velocity ? viscosity_ : 1) / force_;
    scratch_.reserve_uninitialised(cell_count(subsampling.points()) * components);
    lattice_.write(wanted, subsampling, static_cast<float>(scale), scratch_.data());
    return {field_grid(subsampling, space_.spacing), {scratch_.data(), components}};
  }

 private:
  // The step limit was reached with over 1% of estimated error.
  [[nodiscard]] bool is_unconverged() const {
    return clock_.step >= kMaxSteps && remaining_error_ > std::max(settings_.number("tolerance"), 0.01);
  }
  [[nodiscard]] double sum_scale() const { return space_.hydraulic_radius / (kPoreReynolds * viscosity_); }
  [[nodiscard]] SumPores::Result sums() const { return lattice_.sums(static_cast<float>(sum_scale())); }
  [[nodiscard]] double unit_speed() const {
    const double dynamic_viscosity = settings_.number("density") * settings_.number("viscosity");
    return settings_.number("pressure_gradient") * space_.spacing * space_.spacing / dynamic_viscosity * viscosity_ /
           force_;
  }

  void check_convergence() {
    const double flux = sums().streamwise.value();
    const double change = flux - std::exchange(flux_, flux);
    // The remaining error is estimated as a geometric series with this ratio.
    const double ratio = change_ != 0 ? std::clamp(std::abs(change / change_), 0.5, 0.98) : 0.98;
    change_ = change;
    remaining_error_ = flux != 0 ? std::abs(change / flux) * ratio / (1 - ratio) : kUndefined;
    ++converged_checks_;
    apply_settings();
  }

  void apply_settings() {
    // With no size there are no seconds, and time counts steps.
    clock_.set_time_step(space_.has_size ? viscosity_ * space_.spacing * space_.spacing / settings_.number("viscosity")
                                         : 1);
    update_finished();
  }

  void update_finished() {
    if (!(remaining_error_ < settings_.number("tolerance"))) converged_checks_ = 0;
    clock_.is_finished = space_.open_cells == 0 || converged_checks_ >= kConvergedChecks || clock_.step >= kMaxSteps;
  }

  Settings settings_;
  PoreSpace space_;
  double viscosity_;  // the lattice's
  float force_;
  PoreLattice lattice_;
  Buffer<float> scratch_;
  CellMask solids_;
  double flux_ = 0;
  double change_ = 0;
  double remaining_error_ = kUndefined;
  Index converged_checks_ = 0;
};

}  // namespace

std::unique_ptr<Simulation> make_porous(Executor& executor, const Setup& setup) {
  return std::make_unique<PorousRun>(executor, setup);
}

std::vector<Quantity> porous_metrics() {
  return {{"permeability", "Permeability", "m²"},
          {"permeability_darcy", "Permeability in darcies", "D"},
          {"porosity", "Porosity"},
          {"connected_porosity", "Connected porosity"},
          {"tortuosity", "Tortuosity"},
          {"superficial_velocity", "Superficial velocity", "m/s"},
          {"remaining_change", "Relative change still to come"},
          {"permeability_voxels", "Permeability in voxels", "voxel²"}};
}

double porous_bytes_needed(const Settings& settings) {
  const int side = resolution_of(settings);
  return bytes_for(settings, {side, side, side}, settings.number("grains.porosity") * std::pow(side, 3));
}

}  // namespace dynascope::fluid
