#include "sim/models/reaction/reaction.h"

#include <fmt/format.h>

#include "kernels/core/launch.h"
#include "kernels/core/runtime_module.h"
#include "kernels/reaction/blow_up_locator.h"
#include "sim/base/cell_mask.h"
#include "sim/base/text.h"
#include "sim/models/reaction/domain.h"
#include "sim/models/reaction/mask.h"
#include "sim/models/reaction/model.h"
#include "sim/models/reaction/ready.h"
#include "sim/models/reaction/regions.h"
#include "sim/models/reaction/solver_inputs.h"
#include "sim/models/reaction/space_time.h"

namespace dynascope::reaction {
namespace {

// A line is drawn in a frame of this height, as a fraction of its length.
constexpr double kLineFrame = 0.6;

constexpr const char* kUseRungeKutta = "This scheme makes undamped waves grow at any time step. Set scheme to rk4";

bool is_pattern(const std::optional<Input>& input) { return input && extension_of(input->path) == ".vti"; }

std::vector<double> mask_of(const Setup& setup, const Domain& domain) {
  std::vector<double> mask;
  if (setup.input && !is_pattern(setup.input))
    mask = read_mask(*setup.input, domain, setup.settings.word("mask_keeps") == "inside");
  mark_objects(setup, domain, mask);
  return mask;
}

// The equations, made ready for one grid and method.
struct Compiled {
  struct Comparison {
    std::unique_ptr<Pass> exact;
    std::unique_ptr<Pass> error;
  };

  Compiled(Fields& fields, const Model& model, const Method& how)
      : system(model.system),
        exact(model.exact),
        method(how),
        stepper(fields, system, method),
        probe(fields, system, method.discretisation) {
    Graph formulas = system.formulas;
    for (int s = 0; s < fields.species(); ++s) {
      if (exact[s] == kNoNode) continue;
      const int error = formulas.make(Op::Absolute, formulas.make(Op::Subtract, formulas.read(s), exact[s]));
      comparisons[s] = {fields.prepare_formula(formulas, exact[s], method.discretisation, s),
                        fields.prepare_formula(formulas, error, method.discretisation, s)};
    }
  }

  System system;
  std::vector<int> exact;
  Method method;
  Stepper stepper;
  StiffnessProbe probe;
  std::map<int, Comparison> comparisons;
};

class Reaction : public Simulation {
 public:
  Reaction(Executor& executor, const Setup& setup)
      : executor_(executor),
        model_(parse_model(setup.settings.word("equations"))),
        domain_(setup.settings, model_.species),
        from_pattern_(is_pattern(setup.input)),
        fields_(executor, domain_.grid, domain_.orders, domain_.history, setup.seed, mask_of(setup, domain_)),
        control_(fields_),
        blow_up_locator_(fields_),
        scratch_(executor, domain_.grid),
        narrowed_(executor),
        beyond_mask_(executor) {
    select_scheme(setup.settings, model_);
    clock_.set_time_step(options_.given > 0 ? options_.given : options_.target.longest);
    if (!setup.resumes) make_initial_state(setup);
    control_.begin(compiled_->stepper, compiled_->probe, options_, clock_);
    if (domain_.dimensions() == 1) space_time_.emplace(executor, domain_.shape, fields_.species());
    record_line();
    if (executor.on_gpu() && executor.batcher() == nullptr)
      compiler_waking_ = wake_runtime_compiler(gpu_info().compute_capability);
  }

  void advance(Index most) override {
    const Index check = control_.next_check(clock_);
    Index steps = std::min(most, check - clock_.step);
    if (space_time_) steps = std::clamp<Index>(space_time_->steps_to_next_row(clock_), 1, steps);
    compiled_->stepper.advance(control_.scheme(), clock_, steps, control_.stiffness(), control_.residues());
    if (clock_.step == check) {
      control_.check(compiled_->stepper, compiled_->probe, clock_);
      if (!control_.has_blown_up()) blow_up_locator_.mark(clock_, true);
    }
    record_line();
  }

  [[nodiscard]] Index stride() const override { return main_pass().steps_in_pass(kRareReviews); }
  [[nodiscard]] bool is_batched() const override {
    return compiled_->stepper.prepare(options_.first_scheme()).writes_sample();
  }
  // A first-order scheme's steps change too little for an overshoot to matter.
  [[nodiscard]] const char* landing_key() const override {
    return options_.has_trials() && control_.scheme() == Scheme::RungeKutta ? "step.lands_at" : nullptr;
  }

  void reserve(Index steps) override {
    const auto species = static_cast<double>(fractional_species());
    if (domain_.history != HistoryKind::Full || species == 0) return;
    const double plane = species * static_cast<double>(domain_.grid.plane_bytes());
    const auto room = static_cast<double>(free_memory(executor_.backend()));
    if (const double needed = plane * static_cast<double>(clock_.step + steps); needed > 0.9 * room) {
      throw TooLargeError(fmt::format(
          "history = full needs {} of {}memory for {} steps of {}, and {} is free. Set history = fast, which needs {} "
          "however long the run, and agrees to about 1e-5{}",
          format_bytes(needed), executor_.on_gpu() ? "GPU " : "",
          format_number(static_cast<double>(clock_.step + steps)), format_number(clock_.time_step), format_bytes(room),
          format_bytes(plane * History::planes_needed(HistoryKind::Fast, 0)),
          steps > 10'000'000 && control_.scheme() == Scheme::Euler ? ". For far fewer steps, set scheme = implicit"
                                                                   : ""));
    }
    for (int s = 0; s < fields_.species(); ++s) {
      if (History* history = fields_.history(s)) history->ensure_capacity(steps);
    }
  }

  void apply(const Settings& settings) override {
    select_scheme(settings, parse_model(settings.word("equations")));
    control_.begin(compiled_->stepper, compiled_->probe, options_, clock_);
    blow_up_locator_.mark(clock_, !control_.has_blown_up());
  }

  void paint(const Stroke& stroke) override {
    for (const Capsule& capsule : stroke.capsules(domain_.shape))
      fields_.paint(species_named(stroke.target), capsule, stroke.value);
    check_changed_state();
  }

  [[nodiscard]] std::vector<Writable> writable() const override {
    std::vector<Writable> all;
    for (const std::string& name : model_.species) {
      Writable& field = all.emplace_back(writable_field(name, domain_.shape.points));
      field.element = domain_.grid.precision == Precision::Single ? Element::Float32 : Element::Float64;
      field.high = kBlowUpThreshold;
      field.low = -kBlowUpThreshold;
    }
    return all;
  }

  void write(const std::string& name, const void* values) override {
    fields_.assign_plane(species_named(name), values);
    check_changed_state();
  }

  void list_state(StateVisitor& visitor) override {
    fields_.list_state(visitor, model_.species);
    control_.list_state(visitor);
    if (space_time_) space_time_->list_state(visitor);
    if (visitor.overwrites()) blow_up_locator_.mark(clock_, true);
  }

  [[nodiscard]] bool suspects_fault() const override { return control_.has_blown_up(); }

  std::optional<std::string> fault() override {
    const std::optional<BlowUp> seen = control_.blow_up(clock_);
    if (!seen) return std::nullopt;
    const Clock first = blow_up_locator_.first_diverged(clock_, compiled_->stepper, control_);
    const BlowUp found = control_.blow_up(first).value_or(*seen);
    const std::string what = fmt::format("at step {} (t = {}), {} is undefined or past {:g} near {}", first.step,
                                         format_number(first.time()), model_.species[found.species], kBlowUpThreshold,
                                         domain_.place_of(found.cell));
    const double safe = control_.safe_step();
    if (options_.given > safe) {
      return fmt::format("{}. The time step is {}, and {} is safe: set time_step to that, or to 0 to have it chosen",
                         what, format_number(options_.given), format_number(safe));
    }
    if (amplifies_waves()) return fmt::format("{}. {}", what, kUseRungeKutta);
    return fmt::format(
        "{}. The step seemed stable, so the equations themselves may blow up there, or leave a function's range. To "
        "find out, try a safe step such as time_step = {}",
        what, format_number(std::min(safe, options_.given > 0 ? options_.given : safe) / 10, 2));
  }

  std::vector<double> metrics() override {
    std::vector<double> values;
    for (int s = 0; s < fields_.species(); ++s) {
      const Extremes<double> extremes = control_.extremes(clock_)[s];
      const MeanAndDeviation spread = fields_.mean_and_deviation(fields_.plane(s), (extremes.low + extremes.high) / 2);
      values.insert(values.end(), {spread.mean, spread.deviation, extremes.low, extremes.high});
    }
    if (!compiled_->comparisons.empty()) values.push_back(0);
    for (auto& [species, comparison] : compiled_->comparisons) {
      const Extremes<double> errors = fields_.extremes(evaluated(*comparison.error));
      values.back() = errors.first_diverged != kNoCell ? kUndefined : std::max(values.back(), errors.high);
    }
    values.push_back(clock_.time_step);
    return values;
  }

  [[nodiscard]] Changes chosen() const override { return {{"time_step", clock_.time_step}}; }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Int3 points = domain_.shape.points;
    std::vector<int> sides = {points.x, points.y, points.z};
    sides.resize(domain_.dimensions());
    std::vector<Derived> rows = {
        {"Grid", fmt::format("{}", fmt::join(sides, " × "))},
        {"Cell size", format_number(domain_.shape.spacing)},
        {"Scheme", settings_.schema()["scheme"].choices[1 + static_cast<int>(control_.scheme())]},
        {"Time step", format_number(clock_.time_step)},
        {"Stable up to about", control_.stable_step() < 1e20 ? format_number(control_.stable_step(), 2) : "any"},
        {"Kernel", main_pass().implementation()},
        {"Steps in a pass", std::to_string(stride())}};
    if (control_.scheme() == Scheme::Implicit) rows.push_back({"Iterations in a step", std::to_string(iterations())});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found;
    if (options_.given == 0 && 1e4 * control_.stiff_step() < control_.first_step())
      found.emplace_back(
          "The rates grow so steeply that the time step is under a ten-thousandth of what the starting state needs, "
          "and time moves slowly. The equations are very stiff, or may be blowing up.");
    if (options_.given > 1.05 * control_.stable_step()) {
      found.push_back(fmt::format("time_step = {} is above the stable limit, about {}. Set it to 0 to have it chosen.",
                                  format_number(options_.given), format_number(control_.stable_step(), 2)));
    }
    if (control_.scheme() == Scheme::Implicit && iterations() == ImplicitSolve::kMaxIterations) {
      found.emplace_back(
          "The step is too long for the implicit solve to converge, so diffusion is too slow. Lower time_step.");
    }
    if (control_.scheme() == Scheme::Euler && options_.given == 0 && fractional_species() > 0 &&
        control_.chosen_step() < 1e-6 * options_.target.longest) {
      found.emplace_back("At this order the explicit step is so short that time barely moves. Set scheme to implicit.");
    }
    if (amplifies_waves()) found.push_back(fmt::format("{}.", kUseRungeKutta));
    if (settings_.flag("map.on") && std::ssize(axes_) < std::min(domain_.dimensions(), 2)) {
      found.emplace_back("The map leaves an axis out. Give map.x and map.y two different parameters.");
    }
    if (executor_.on_gpu() && !has_runtime_compiler(gpu_info().compute_capability)) {
      found.emplace_back(
          "No NVRTC for this GPU was found, so typed equations are interpreted, slowly. Install a recent CUDA "
          "Toolkit.");
    }
    for (int s = 0; s < fields_.species() && !from_pattern_; ++s) {
      if (std::ranges::count(model_.starts, s, &Model::Start::species) > 0) continue;
      found.push_back(
          fmt::format("{0} starts at 0. To change that, add a line {0}(0) = ... to the equations.", model_.species[s]));
    }
    return found;
  }

  [[nodiscard]] Box bounds() const override {
    return {{}, domain_.dimensions() == 1 ? Double3{1, kLineFrame, 0} * domain_.size.x : domain_.size};
  }
  [[nodiscard]] bool offers(const std::string& output) const override {
    return output != "mask" || fields_.mask() != nullptr;
  }
  [[nodiscard]] std::vector<ParameterAxis> parameter_axes() const override { return axes_; }

  FieldView field(const std::string& name) override {
    if (name == "mask") return view_of(fields_.mask());
    if (!name.ends_with("_exact")) return view_of(fields_.plane(species_named(name)));
    return view_of(evaluated(*compiled_->comparisons.at(species_named(name.substr(0, name.rfind('_')))).exact));
  }

  const std::uint8_t* excluded_cells(const std::string& name, std::span<const Box> /*boxes*/) override {
    if (fields_.mask() == nullptr || name == "mask") return nullptr;
    if (beyond_mask_.data() == nullptr) beyond_mask_.mark(field("mask"), 0);
    return beyond_mask_.data();
  }

  [[nodiscard]] Int3 periodic_axes(const std::string& name) const override {
    const auto species = std::ranges::find(model_.species, name);
    const auto& boundaries =
        domain_.grid.layout.boundaries[species == model_.species.end() ? 0 : species - model_.species.begin()];
    return {boundaries[0] == Boundary::Periodic, boundaries[2] == Boundary::Periodic,
            boundaries[4] == Boundary::Periodic};
  }

  SpaceTimeView space_time(const std::string& name) override {
    return space_time_->view(species_named(name.substr(0, name.rfind("_space_time"))));
  }

 private:
  static constexpr Index kRareReviews = 200;

  [[nodiscard]] int species_named(const std::string& name) const {
    return static_cast<int>(std::ranges::find(model_.species, name) - model_.species.begin());
  }
  [[nodiscard]] Index fractional_species() const {
    return std::ranges::count_if(domain_.orders, [](double order) { return order < 1; });
  }
  [[nodiscard]] const Pass& main_pass() const { return compiled_->stepper.prepare(control_.scheme()); }
  [[nodiscard]] bool amplifies_waves() const {
    return control_.scheme() != Scheme::RungeKutta && control_.stiffness().undamped_frequency > 0;
  }
  [[nodiscard]] int iterations() const {
    return ImplicitSolve::iterations_for(control_.stiffness(), fields_, clock_.time_step);
  }

  void check_changed_state() {
    control_.check_after_stroke(compiled_->stepper, compiled_->probe, clock_);
    blow_up_locator_.mark(clock_, !control_.has_blown_up());
  }

  // Whatever can fail comes first.
  void select_scheme(const Settings& settings, Model model) {
    if (const double given = settings.number("time_step"); given > 0 && given < 1e-100) {
      throw InputError(fmt::format("time_step = {} is too short. Use 0, or at least 1e-100", given));
    }
    std::vector<ParameterAxis> axes = axes_of(settings);
    const Method method = method_of(settings, model, axes, fields_.mask() != nullptr);
    const StepOptions options = step_options_of(settings, model, domain_);
    const bool is_same = compiled_ && compiled_->system == model.system && compiled_->exact == model.exact &&
                         compiled_->method == method;
    auto fresh = is_same ? nullptr : std::make_unique<Compiled>(fields_, model, method);
    (fresh ? fresh : compiled_)->stepper.prepare(options.first_scheme());
    if (fresh) compiled_ = std::move(fresh);
    options_ = options;
    settings_ = settings;
    model_ = std::move(model);
    axes_ = std::move(axes);
    fields_.set_values(variables_of(settings_, model_, axes_, domain_), boundary_values(settings_, model_.species));
  }

  void make_initial_state(const Setup& setup) {
    if (from_pattern_) {
      const ReadyPattern pattern = parse_ready_pattern(*setup.input->bytes, setup.input->path);
      const auto planes = pattern.initial_state(domain_.shape.points, setup.seed, model_.parameters);
      for (int s = 0; s < std::min<Index>(fields_.species(), std::ssize(planes)); ++s) fields_.assign(s, planes[s]);
    }
    for (const Model::Start& start : model_.starts) {
      const auto pass = fields_.prepare_formula(model_.system.formulas, start.formula, compiled_->method.discretisation,
                                                start.species);
      fields_.assign(start.species, *pass, clock_);
    }
    for (const auto& [label, species, value] : own_starts(setup.settings, model_)) {
      Graph formula;
      const int is_within = formula.make(Op::Equal, formula.read(fields_.species()), formula.constant(label));
      const int start = formula.make(Op::Select, is_within, formula.constant(value), formula.read(species));
      fields_.assign(species, *fields_.prepare_formula(formula, start, compiled_->method.discretisation, species),
                     clock_);
    }
    if (const std::optional<BlowUp> found = control_.blow_up(clock_)) {
      throw InputError(
          fmt::format("the initial state of {0} is undefined or past {1:g} near {2}. Change {0}(0) in the equations",
                      model_.species[found->species], kBlowUpThreshold, domain_.place_of(found->cell)));
    }
  }

  const void* evaluated(Pass& formula) {
    scratch_.grow_to(1);
    fields_.evaluate(formula, clock_, scratch_[0]);
    return scratch_[0];
  }

  FieldView view_of(const void* plane) {
    const Slab own = domain_.grid.own(executor_);
    if (domain_.grid.precision == Precision::Single)
      return {domain_.shape, {static_cast<const float*>(plane), 1}, nullptr, own};
    const auto* precise = static_cast<const double*>(plane);
    if (narrowed_.size() == 0) narrowed_ = layered_buffer<float>(executor_, domain_.grid.count(), own, 0);
    for_each(executor_, own.count(), ConvertToFloat{precise + own.first_cell(), narrowed_.data() + own.first_cell()});
    return {domain_.shape, {narrowed_.data(), 1}, precise, own};
  }

  void record_line() {
    if (space_time_)
      space_time_->record(clock_, [this](int species) { return view_of(fields_.plane(species)).samples.values; });
  }

  Executor& executor_;
  Settings settings_;
  StepOptions options_;
  Model model_;
  Domain domain_;
  bool from_pattern_;
  std::vector<ParameterAxis> axes_;
  Fields fields_;
  std::unique_ptr<Compiled> compiled_;
  StepControl control_;
  BlowUpLocator blow_up_locator_;
  std::optional<SpaceTime> space_time_;
  Planes scratch_;
  Buffer<float> narrowed_;
  CellMask beyond_mask_;
  std::future<void> compiler_waking_;
};

}  // namespace

const char* prevents_split(const Settings& settings) {
  const Domain domain(settings, parse_model(settings.word("equations")).species);
  if (domain.dimensions() == 1) return "dimensions = 1";
  return std::ranges::min(domain.orders) < 1 ? "a fractional order" : nullptr;
}

double bytes_needed(const Settings& settings) {
  const Model model = parse_model(settings.word("equations"));
  const Domain domain(settings, model.species);
  // A mask, a formula's values, the same in FP32, and a copy of the mask on its way to disk.
  double planes = 4;
  const StepOptions options = step_options_of(settings, model, domain);
  const bool chooses_scheme = !options.target.scheme && options.has_trials();
  for (std::size_t s = 0; s < model.species.size(); ++s) {
    // The state twice over, and its copies on their way to disk.
    planes += 3 + Stepper::planes_per_species(chooses_scheme ? Scheme::Implicit : options.first_scheme()) +
              (model.exact[s] != kNoNode ? 1 : 0);
    if (options.has_trials()) planes += ErrorControl::kPlanesPerSpecies;
    if (BlowUpLocator::is_possible(domain.grid, domain.orders)) ++planes;
    if (domain.orders[s] < 1) planes += History::planes_needed(domain.history, 0);
  }
  const double rows = domain.dimensions() == 1 ? 2.0 * SpaceTime::kRows * static_cast<double>(model.species.size()) : 0;
  return planes * static_cast<double>(domain.grid.stride()) * (domain.grid.precision == Precision::Single ? 4 : 8) +
         rows * std::min(domain.shape.points.x, SpaceTime::kMaxColumns) * sizeof(float);
}

std::unique_ptr<Simulation> create(Executor& executor, const Setup& setup) {
  return std::make_unique<Reaction>(executor, setup);
}

}  // namespace dynascope::reaction
