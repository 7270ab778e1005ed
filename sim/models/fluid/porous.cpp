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

PoreSpace fitting_space(const Executor& executor, const Settings& settings, const PoreSample& sample, int axis) {
  PoreSpace space(sample, axis);
  const Int3 n = space.cells;
  const double needed = bytes_for(settings, n, static_cast<double>(space.open_cells));
  const auto available = static_cast<double>(free_memory(executor.backend()));
  if (needed <= available) return space;
  throw TooLargeError(
      fmt::format("the sample of {} x {} x {} voxels needs {} of memory, and {} is free. A cube of {:.0f} would fit",
                  n.x, n.y, n.z, format_bytes(needed), format_bytes(available),
                  std::cbrt(0.9 * available / needed * static_cast<double>(cell_count(n)))));
}

std::vector<int> flow_axes(const Settings& settings, const PoreSample& sample) {
  const std::string& axis = settings.word("flow_axis");
  if (axis != "x" && axis != "y" && sample.cells.x == 1 && sample.cells.z > 1)
    throw InputError("the scan is one voxel thick along x. Store it as an x-y slice");
  if (axis == "all") return sample.cells.z > 1 ? std::vector{0, 1, 2} : std::vector{0, 1};
  if (axis == "z" && sample.cells.z == 1) throw InputError("the scan is one slice, so flow_axis cannot be z");
  return {axis[0] - 'x'};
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

// The flow along one axis of the sample.
struct AxialFlow {
  AxialFlow(Executor& executor, const Settings& settings, const PoreSample& sample, int along)
      : axis(along),
        space(fitting_space(executor, settings, sample, along)),
        viscosity(lattice_viscosity(settings, space)),
        force(static_cast<float>(kPoreReynolds * viscosity * viscosity / std::pow(space.hydraulic_radius, 3))),
        lattice(executor, space.cells, sample.has_walls, std::exchange(space.numbers, {}), space.open_cells, force) {}

  [[nodiscard]] double sum_scale() const { return space.hydraulic_radius / (kPoreReynolds * viscosity); }
  [[nodiscard]] SumPores::Result sums() const { return lattice.sums(static_cast<float>(sum_scale())); }
  // The tensor's column, in the sample's axes and in voxels squared.
  [[nodiscard]] Double3 permeability(const SumPores::Result& found) const {
    const Double3 sum{found.velocity[0].value(), found.velocity[1].value(), found.velocity[2].value()};
    return swapped_with_x(sum, axis) *
           (viscosity / force / (sum_scale() * static_cast<double>(cell_count(space.cells))));
  }

  int axis;
  PoreSpace space;
  double viscosity;  // the lattice's
  float force;
  PoreLattice lattice;
};

class PorousRun : public Simulation {
 public:
  PorousRun(Executor& executor, const Setup& setup)
      : executor_(executor),
        settings_(setup.settings),
        sample_(pore_sample_of(setup)),
        axes_(flow_axes(settings_, sample_)),
        scratch_(executor),
        solids_(executor) {
    take_turn();
    apply_settings();
  }

  void advance(Index max_steps) override {
    const Index steps = std::min(max_steps, kConvergenceInterval - clock_.step % kConvergenceInterval);
    flow_->lattice.advance(steps, trt_collision(0.5 + 3 * flow_->viscosity));
    clock_.step += steps;
    if (clock_.step % kConvergenceInterval == 0 && flow_->space.open_cells > 0) check_convergence();
  }

  void apply(const Settings& settings) override {
    settings_ = settings;
    apply_settings();
  }

  void list_state(StateVisitor& visitor) override {
    if (axes_.size() > 1) {
      visitor.value("turn", turn_);
      visitor.value("turn_began", first_step_);
      visitor.host_array("permeabilities", &columns_[0].x, 9);
      turn_ = std::clamp<Index>(turn_, 0, std::ssize(axes_) - 1);
      if (flow_->axis != axes_[turn_]) take_turn();
    }
    visitor.value("flux", flux_);
    visitor.value("flux_change", change_);
    visitor.value("error_left", remaining_error_);
    visitor.value("calm_reviews", converged_checks_);
    flow_->lattice.list_state(visitor);
    update_finished();
  }

  std::optional<std::string> fault() override {
    if (flow_->sums().diverged_cells == 0) return std::nullopt;
    return "the flow speed ran away. Set relaxation_time to 0 to have it chosen";
  }

  std::vector<double> metrics() override {
    const SumPores::Result found = flow_->sums();
    std::array<Double3, 3> tensor = columns_;
    tensor[flow_->axis] = present_column(found);
    double in_voxels = 0;
    for (const int axis : axes_) in_voxels += tensor[axis][axis] / static_cast<double>(axes_.size());
    const double unit = sample_.has_size ? sample_.spacing * sample_.spacing : kUndefined;
    const auto cells = static_cast<double>(cell_count(sample_.cells));
    const double porosity = static_cast<double>(sample_.pores) / cells;
    const double streamwise = found.velocity[0].value();
    const double diffusivity = settings_.flag("diffusion") && clock_.is_finished ? mean_diffusivity() : kUndefined;
    std::vector<double> values = {
        in_voxels * unit,
        in_voxels * unit / kDarcy,
        porosity,
        static_cast<double>(flow_->space.open_cells) / cells,
        streamwise > 0 && clock_.step > first_step_ ? found.speed.value() / streamwise : kUndefined,
        tensor[flow_->axis][flow_->axis] * unit * drive(),
        remaining_error_,
        in_voxels,
        diffusivity > 0 ? porosity / diffusivity : kUndefined,
        diffusivity > 0 ? 1 / diffusivity : kUndefined};
    for (int i = 0; i < 9; ++i) {
      // Between walls, no flow can cross the sample.
      const bool is_given = i / 3 == i % 3 || (!sample_.has_walls && sample_.cells[i / 3] > 1);
      values.push_back(is_given ? tensor[i % 3][i / 3] * (sample_.has_size ? unit : 1) : kUndefined);
    }
    return values;
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    std::vector<Derived> rows = {
        {"Grid", fmt::format("{} × {} × {}", sample_.cells.x, sample_.cells.y, sample_.cells.z)},
        {"Voxel size", sample_.has_size ? format_number(sample_.spacing) + " m" : "not given"},
        {"Hydraulic radius", format_number(flow_->space.hydraulic_radius, 3) + " voxels"},
        {"Relaxation time", format_number(0.5 + 3 * flow_->viscosity)}};
    if (!sample_.pore_phase.empty()) rows.insert(rows.begin(), {"Pore phase", sample_.pore_phase});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = sample_.warnings;
    for (const int axis : axes_) {
      if (axis == flow_->axis ? flow_->space.open_cells == 0 : columns_[axis][axis] == 0)
        found.push_back(
            fmt::format("There is no path through the sample along {}, so its permeability is 0.", "xyz"[axis]));
    }
    if (flow_->space.open_cells > 0 && flow_->space.hydraulic_radius < 1)
      found.emplace_back("The pores are only a few voxels wide, so the permeability is doubtful.");
    if (is_at_limit() && converged_checks_ < kConvergedChecks)
      found.push_back(fmt::format("The flow had not settled after {} steps. Raise tolerance.", kMaxSteps));
    return found;
  }

  [[nodiscard]] Changes chosen() const override {
    Changes values{{"relaxation_time", 0.5 + 3 * flow_->viscosity}};
    if (sample_.has_size) values.emplace_back("voxel_size", sample_.spacing);
    return values;
  }

  [[nodiscard]] const SimulationType* own_type() const override {
    return sample_.has_size ? nullptr : &porous_type_in_voxels(settings_);
  }
  [[nodiscard]] Box bounds() const override { return {{}, sample_.cells.as<double>() * sample_.spacing}; }
  [[nodiscard]] bool offers(const std::string& output) const override {
    const std::string suffix = sample_.has_size ? "" : "_voxels";
    return output == "solid" || output == "velocity" + suffix || output == "pressure" + suffix;
  }

  [[nodiscard]] Int3 periodic_axes(const std::string& /*name*/) const override {
    return swapped_with_x(Int3{0, !sample_.has_walls, !sample_.has_walls}, flow_->axis);
  }

  const std::uint8_t* excluded_cells(const std::string& name, std::span<const Box> /*boxes*/) override {
    if (name == "solid") return nullptr;
    if (std::exchange(solids_axis_, flow_->axis) != flow_->axis) solids_.mark(field("solid"), 1);
    return solids_.data();
  }

  FieldView field(const std::string& name) override {
    using enum WritePoreField::Field;
    const Subsampling subsampling = subsampling_of(settings_, sample_.cells);
    const auto wanted = name.starts_with("velocity") ? Velocity : name.starts_with("pressure") ? Pressure : Solid;
    const int components = wanted == Velocity ? 3 : 1;
    double scale = (wanted == Velocity ? flow_->viscosity : 1) / flow_->force;
    if (sample_.has_size)
      scale *=
          sample_.spacing * (wanted == Velocity ? drive() * sample_.spacing : settings_.number("pressure_gradient"));
    scratch_.reserve_uninitialised(cell_count(subsampling.points()) * components);
    flow_->lattice.write(wanted, subsampling, flow_->axis, static_cast<float>(scale), scratch_.data());
    return {field_grid(subsampling, sample_.spacing), {scratch_.data(), components}};
  }

 private:
  [[nodiscard]] bool is_at_limit() const { return clock_.step - first_step_ >= kMaxSteps; }
  // The pressure gradient over the dynamic viscosity.
  [[nodiscard]] double drive() const {
    return settings_.number("pressure_gradient") / (settings_.number("density") * settings_.number("viscosity"));
  }
  // Undefined if the step limit was reached with over 1% of estimated error.
  [[nodiscard]] Double3 present_column(const SumPores::Result& found) const {
    const bool is_unconverged = is_at_limit() && remaining_error_ > std::max(settings_.number("tolerance"), 0.01);
    return flow_->permeability(found) * (is_unconverged ? kUndefined : 1);
  }

  void take_turn() {
    flow_.reset();
    flow_ = std::make_unique<AxialFlow>(executor_, settings_, sample_, axes_[turn_]);
  }

  double mean_diffusivity() {
    if (diffusivity_) return *diffusivity_;
    double sum = 0;
    for (const int axis : axes_)
      sum += axis == flow_->axis ? flow_->lattice.diffusivity()
                                 : AxialFlow(executor_, settings_, sample_, axis).lattice.diffusivity();
    return diffusivity_.emplace(sum / static_cast<double>(axes_.size()));
  }

  void check_convergence() {
    const double flux = flow_->sums().velocity[0].value();
    const double change = flux - std::exchange(flux_, flux);
    // The remaining error is estimated as a geometric series with this ratio.
    const double ratio = change_ != 0 ? std::clamp(std::abs(change / change_), 0.5, 0.98) : 0.98;
    change_ = change;
    remaining_error_ = flux != 0 ? std::abs(change / flux) * ratio / (1 - ratio) : kUndefined;
    ++converged_checks_;
    apply_settings();
  }

  void apply_settings() {
    for (update_finished(); has_settled() && !clock_.is_finished; update_finished()) {
      columns_[flow_->axis] = present_column(flow_->sums());
      ++turn_;
      take_turn();
      first_step_ = clock_.step;
      flux_ = change_ = 0;
      remaining_error_ = kUndefined;
    }
    // With no size there are no seconds, and time counts steps.
    clock_.set_time_step(
        sample_.has_size ? flow_->viscosity * sample_.spacing * sample_.spacing / settings_.number("viscosity") : 1);
  }

  [[nodiscard]] bool has_settled() const {
    return flow_->space.open_cells == 0 || converged_checks_ >= kConvergedChecks || is_at_limit();
  }

  void update_finished() {
    if (!(remaining_error_ < settings_.number("tolerance"))) converged_checks_ = 0;
    clock_.is_finished = has_settled() && turn_ + 1 == std::ssize(axes_);
  }

  static constexpr Double3 kNoColumn{kUndefined, kUndefined, kUndefined};

  Executor& executor_;
  Settings settings_;
  PoreSample sample_;
  std::vector<int> axes_;
  Index turn_ = 0;        // among them
  Index first_step_ = 0;  // of this turn
  std::unique_ptr<AxialFlow> flow_;
  std::array<Double3, 3> columns_{kNoColumn, kNoColumn, kNoColumn};  // of the axes that have had their turn
  std::optional<double> diffusivity_;
  int solids_axis_ = -1;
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

std::vector<Quantity> porous_metrics(bool has_size) {
  std::vector<Quantity> all = {{"permeability", "Permeability", "m²"},
                               {"permeability_darcy", "Permeability in darcies", "D"},
                               {"porosity", "Porosity"},
                               {"connected_porosity", "Connected porosity"},
                               {"tortuosity", "Tortuosity"},
                               {"superficial_velocity", "Superficial velocity", "m/s"},
                               {"remaining_change", "Relative change still to come"},
                               {"permeability_voxels", "Permeability in voxels", "voxel²"},
                               {"diffusive_tortuosity", "Diffusive tortuosity"},
                               {"formation_factor", "Formation factor"}};
  for (int i = 0; i < 9; ++i) {
    const std::string axes{"xyz"[i / 3], "xyz"[i % 3]};
    all.push_back({fmt::format("permeability_{}{}", has_size ? "" : "voxels_", axes), "Permeability, " + axes,
                   has_size ? "m²" : "voxel²"});
  }
  return all;
}

double porous_bytes_needed(const Settings& settings) {
  const int side = resolution_of(settings);
  return bytes_for(settings, {side, side, side}, settings.number("grains.porosity") * std::pow(side, 3));
}

}  // namespace dynascope::fluid
