// Creeping flow through a porous sample, run until its permeability has settled.
//
// The flow is linear in what drives it, so the lattice has a viscosity and a force of its own, chosen to settle soon,
// and the fields are scaled to the user's.
#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/fluid/fields.h"
#include "sim/fluid/fluid.h"
#include "sim/fluid/pore_space.h"
#include "sim/io/text.h"

namespace dynascope::fluid {
namespace {

constexpr Index kReviewEvery = 100;
constexpr Index kMostSteps = 500'000;
constexpr double kPoreReynolds = 0.02;
constexpr double kDarcy = 9.869233e-13;  // m^2

double bytes_for(const Settings& settings, const Grid& grid) {
  // The sample, its cut links, and the lists for a fifth of the cells.
  constexpr double kSampleBytesPerCell = 8 + 28;
  return Lattice::bytes_needed(grid, storage_of(settings)) +
         kSampleBytesPerCell * static_cast<double>(cell_count(grid.cells)) +
         Fields::bytes_needed(thinning_of(settings, grid.cells), false);
}

PoreSpace fitting_sample(const Executor& executor, const Setup& setup) {
  return pore_space_of(setup, [&](const Grid& grid) {
    const double needed = bytes_for(setup.settings, grid);
    const auto room = static_cast<double>(free_memory(executor.backend()));
    if (needed <= room) return;
    throw TooLargeError(
        fmt::format("the scan of {} x {} x {} voxels needs {} of memory, and {} is free. A cube of {:.0f} would fit",
                    grid.cells.x, grid.cells.y, grid.cells.z, format_bytes(needed), format_bytes(room),
                    std::cbrt(0.9 * room / needed * static_cast<double>(cell_count(grid.cells)))));
  });
}

class PorousRun : public Simulation {
 public:
  PorousRun(Executor& executor, const Setup& setup)
      : settings_(setup.settings),
        space_(fitting_sample(executor, setup)),
        lattice_(executor, space_.domain.grid, storage_of(settings_)),
        fields_(lattice_, space_.domain.spacing, thinning_of(settings_, lattice_.cells())),
        viscosity_(lattice_viscosity()),
        force_(kPoreReynolds * viscosity_ * viscosity_ / std::pow(space_.hydraulic_radius, 3)) {
    lattice_.set_drawing(std::exchange(space_.solid, {}));
    clock_.is_finished = space_.open_cells == 0;
    convert_to_lattice();
  }

  void advance(Index most) override {
    const Index steps = std::min(most, kReviewEvery - clock_.step % kReviewEvery);
    lattice_.advance(steps);
    clock_.step += steps;
    fields_.forget_velocity();
    if (clock_.step % kReviewEvery == 0 && space_.open_cells > 0) review();
  }

  void apply(const Settings& settings) override {
    settings_ = settings;
    convert_to_lattice();
  }

  void list_state(StateVisitor& visitor) override {
    visitor.value("force", force_);
    visitor.value("flux", flux_);
    visitor.value("flux_change", change_);
    visitor.value("error_left", error_left_);
    visitor.value("calm_reviews", calm_reviews_);
    lattice_.list_state(visitor);
    convert_to_lattice();
  }

  std::optional<std::string> fault() override {
    if (lattice_.summary().top_speed_squared < 0.2) return std::nullopt;
    return "the flow speed ran away. Set relaxation_time to 0 to have it chosen, and collision to trt";
  }

  std::vector<double> metrics() override {
    const FlowSummary summary = lattice_.summary();
    const double h = space_.domain.spacing;
    const double permeability = viscosity_ * summary.streamwise / (force_ * cells()) * h * h;
    return {permeability,
            permeability / kDarcy,
            space_.porosity,
            static_cast<double>(space_.open_cells) / cells(),
            summary.streamwise > 0 && clock_.step > 0 ? summary.speed / summary.streamwise : kUndefined,
            unit_speed() * summary.streamwise / cells(),
            error_left_};
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Int3 n = lattice_.cells();
    return {{"Grid", fmt::format("{} × {} × {}", n.x, n.y, n.z)},
            {"Voxel size", format_number(space_.domain.spacing) + " m"},
            {"Hydraulic radius", format_number(space_.hydraulic_radius, 3) + " voxels"},
            {"Relaxation time", format_number(0.5 + 3 * viscosity_)}};
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = space_.warnings;
    if (space_.open_cells > 0 && space_.hydraulic_radius < 1)
      found.emplace_back("The pores are only two or three voxels wide, so the permeability is doubtful.");
    if (clock_.step >= kMostSteps && calm_reviews_ < kCalmReviews)
      found.push_back(
          fmt::format("The flow had not settled after {} steps. Raise tolerance, or set storage = fp32.", kMostSteps));
    return found;
  }

  [[nodiscard]] Box bounds() const override { return {{}, space_.domain.size()}; }
  [[nodiscard]] bool offers(const std::string& output) const override {
    return output == "velocity" || output == "pressure" || output == "solid";
  }
  FieldView field(const std::string& name) override {
    return fields_.field(
        name, {unit_speed(), settings_.number("pressure_gradient") * space_.domain.spacing / force_, force_});
  }

 private:
  static constexpr Index kCalmReviews = 3;

  [[nodiscard]] double cells() const { return static_cast<double>(cell_count(lattice_.cells())); }
  [[nodiscard]] double unit_speed() const {
    const double h = space_.domain.spacing;
    return settings_.number("pressure_gradient") * h * h /
           (settings_.number("density") * settings_.number("viscosity")) * viscosity_ / force_;
  }

  [[nodiscard]] double lattice_viscosity() const {
    if (const double given = settings_.number("relaxation_time"); given > 0) return std::max(given - 0.5, 0.01) / 3;
    // Only TRT puts walls in the same place at every viscosity. The others match it at one.
    if (is_regularised(settings_)) return 0.125;
    if (settings_.word("collision") == "bgk") return std::sqrt(3.0) / 12;
    // Momentum crosses a pore sooner with more of it, and pressure crosses the sample sooner with less.
    return std::clamp(space_.hydraulic_radius * space_.hydraulic_radius / lattice_.cells().x, 0.02, 0.5);
  }

  void review() {
    // Where a few pores are far wider than the rest, the force was set too high for creeping flow.
    const double top = std::sqrt(double{lattice_.summary().top_speed_squared});
    if (top * space_.hydraulic_radius / viscosity_ > 25 * kPoreReynolds && top < 0.4) {
      lattice_.scale_flow(0.2F);
      force_ *= 0.2;
    }
    const double scale = 0.1 * viscosity_ / (force_ * space_.hydraulic_radius * space_.hydraulic_radius);
    const double flux = reduce_flow(lattice_.executor(), lattice_.reader(), SumFlowExactly{ static_cast<float>(scale)})
                            .streamwise.value();
    const double change = flux - std::exchange(flux_, flux);
    // If each change is this part of the one before, the rest of them add up to the error.
    const double ratio = change_ != 0 ? std::clamp(std::abs(change / change_), 0.5, 0.98) : 0.98;
    change_ = change;
    error_left_ = flux != 0 ? std::abs(change / flux) * ratio / (1 - ratio) : kUndefined;
    calm_reviews_ = error_left_ < settings_.number("tolerance") ? calm_reviews_ + 1 : 0;
    convert_to_lattice();
  }

  void convert_to_lattice() {
    const double h = space_.domain.spacing;
    clock_.set_time_step(viscosity_ * h * h / settings_.number("viscosity"));
    if (!(error_left_ < settings_.number("tolerance"))) calm_reviews_ = 0;
    clock_.is_finished = space_.open_cells == 0 || calm_reviews_ >= kCalmReviews || clock_.step >= kMostSteps;
    lattice_.set_physics(collision_of(settings_, 0.5 + 3 * viscosity_, 0), {}, {.force = static_cast<float>(force_)});
    fields_.forget_velocity();
  }

  Settings settings_;
  PoreSpace space_;
  Lattice lattice_;
  Fields fields_;
  double viscosity_;  // the lattice's
  double force_;
  double flux_ = 0;
  double change_ = 0;
  double error_left_ = kUndefined;
  Index calm_reviews_ = 0;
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
          {"remaining_change", "Relative change still to come"}};
}

double porous_bytes_needed(const Settings& settings) {
  const int side = settings.integer("resolution");
  return bytes_for(settings, porous_grid(settings, {side, side, side}));
}

}  // namespace dynascope::fluid
