#include "sim/models/angiogenesis/angiogenesis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/angiogenesis/continuum.h"
#include "kernels/angiogenesis/vessels.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/network/vessel_reader.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/roles.h"
#include "sim/scene/registry.h"

namespace dynascope::angiogenesis {
namespace {

// The time step is chosen again after this many steps.
constexpr Index kStepCheckInterval = 50;

float model_length(double micrometres) { return static_cast<float>(micrometres / kTissueSize); }
float model_time(double days) { return static_cast<float>(days / kTimeUnit); }

bool is_hybrid(const Settings& settings) { return settings.word("model") == "hybrid"; }

Grid grid_of(const Settings& settings) {
  const int side = settings.integer("resolution");
  const Int3 cells{side, side, settings.integer("dimensions") == 3 ? side : 1};
  if (is_hybrid(settings)) return {cells, 1.0F / static_cast<float>(side - 1), 0};
  return {cells, 1.0F / static_cast<float>(side), 0.5F};
}

Coefficients coefficients_of(const Settings& s) {
  return {s.single("motility"),
          s.single("chemotaxis"),
          s.single("saturation"),
          s.single("haptotaxis"),
          s.single("fibronectin_production"),
          s.single("fibronectin_uptake"),
          s.single("growth_factor_uptake")};
}

Tumours tumours_of(const Settings& settings) {
  Tumours tumours{.reach = model_length(settings.number("growth_factor_reach"))};
  for (const Object& tumour : settings.objects_in_use("tumour")) {
    Double3 centre = settings.vector(tumour.key("position")) * (1 / kTissueSize);
    if (settings.integer("dimensions") == 2) centre.z = 0;
    tumours.list.push_back({centre.as<float>(), model_length(settings.number(tumour.key("radius"))),
                            settings.word(tumour.key("shape")) == "plane"});
  }
  return tumours;
}

std::shared_ptr<const Mesh> tumour_surfaces(const Tumours& tumours, bool flat) {
  // In 2D they are thin plates, lying on the tissue.
  constexpr double kPlate = 4;
  auto mesh = std::make_shared<Mesh>();
  for (const Tumour& tumour : tumours.list) {
    const Double3 centre = tumour.centre.as<double>() * kTissueSize;
    const double radius = tumour.radius * kTissueSize;
    if (tumour.plane) {
      mesh->add_box({{std::max(centre.x - radius, 0.0), 0, 0},
                     {std::min(centre.x + radius, kTissueSize), kTissueSize, flat ? kPlate : kTissueSize}});
    } else if (flat) {
      mesh->add_cylinder(centre, {0, 0, kPlate}, radius);
    } else {
      mesh->add_sphere(centre, radius);
    }
  }
  mesh->weld();
  return mesh;
}

// What the two forms share: the tissue, the tumours and the choice of time step.
class Angiogenesis : public Simulation {
 public:
  Angiogenesis(Executor& executor, const Settings& settings)
      : settings_(settings),
        tissue_(executor, grid_of(settings), tumours_of(settings)),
        surfaces_(tumour_surfaces(tissue_.tumours, is_flat())) {}

  void advance(Index most) final {
    const Index steps = std::min(most, kStepCheckInterval - clock_.step % kStepCheckInterval);
    take_steps(steps);
    clock_.step += steps;
    if (clock_.step % kStepCheckInterval == 0) choose_time_step();
  }

  void apply(const Settings& settings) final {
    settings_ = settings;
    if (const Tumours moved = tumours_of(settings); !(moved == tissue_.tumours)) {
      tissue_.move_tumours(moved);
      surfaces_ = tumour_surfaces(moved, is_flat());
    }
    choose_time_step();
  }

  // The growth factor is that of the old tumours, until `apply` changes it.
  void take_over(Executor& executor, Simulation& previous) final {
    tissue_.move_tumours(dynamic_cast<Angiogenesis&>(previous).tissue_.tumours);
    Simulation::take_over(executor, previous);
  }

  [[nodiscard]] std::vector<Derived> derived() const final {
    const Int3 cells = tissue_.grid.cells;
    return {
        {"Grid", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
        {"Spacing", format_number(spacing()) + " µm"},
        {"Stable step", format_number(clock_.time_step) + " days"},
        {"Motility", format_number(settings_.number("motility") * kTissueSize * kTissueSize / kTimeUnit) + " µm²/day"}};
  }

  [[nodiscard]] std::vector<std::string> warnings() const final { return unused_objects(settings_); }
  [[nodiscard]] bool offers(const std::string& output) const override {
    return output != "tumours" || !tissue_.tumours.list.empty();
  }

  [[nodiscard]] Box bounds() const final { return {{}, {kTissueSize, kTissueSize, is_flat() ? 0 : kTissueSize}}; }
  std::vector<PlacedMesh> meshes(const std::string& /*name*/) override { return {{surfaces_}}; }
  FieldView field(const std::string& name) final { return view_of(*state_fields().at(name)); }

  [[nodiscard]] std::vector<Writable> writable() const final {
    std::vector<Writable> all;
    for (const auto& [name, values] : state_fields())
      all.emplace_back(writable_field(name, tissue_.grid.cells)).low = 0;
    return all;
  }
  void write(const std::string& name, const void* values) final {
    tissue_.executor.copy(state_fields().at(name)->data(), values, cell_count(tissue_.grid.cells) * sizeof(float));
    choose_time_step();
  }

 protected:
  using StateFields = std::map<std::string, const Buffer<float>*>;
  [[nodiscard]] virtual StateFields state_fields() const {
    return {{"growth_factor", &tissue_.growth_factor}, {"fibronectin", &tissue_.fibronectin}};
  }
  virtual void take_steps(Index steps) = 0;
  // Measures the state, and returns the longest stable step in the model's time unit.
  virtual double measure() = 0;

  void choose_time_step() { clock_.set_time_step(std::min(settings_.number("max_time_step"), measure() * kTimeUnit)); }

  [[nodiscard]] bool is_flat() const { return tissue_.grid.dimensions() == 2; }
  [[nodiscard]] double spacing() const { return kTissueSize / (tissue_.grid.cells.x - (is_hybrid(settings_) ? 1 : 0)); }
  [[nodiscard]] FieldView view_of(const Buffer<float>& values) const {
    const double first = tissue_.grid.offset * spacing();
    return {{tissue_.grid.cells, {first, first, is_flat() ? 0 : first}, spacing()}, {values.data(), 1}};
  }

  Settings settings_;
  Tissue tissue_;
  std::shared_ptr<const Mesh> surfaces_;
};

class ContinuumForm : public Angiogenesis {
 public:
  ContinuumForm(Executor& executor, const Settings& settings)
      : Angiogenesis(executor, settings), continuum_(tissue_, settings.integer("clusters")) {
    choose_time_step();
  }

  void list_state(StateVisitor& visitor) override {
    visitor.value("arrival_time", arrival_time_);
    visitor.value("surveyed_time", measured_time_);
    visitor.value("surveyed_share", measured_share_);
    tissue_.list_state(visitor);
    continuum_.list_state(visitor);
  }

  std::vector<double> metrics() override {
    const DensityStatistics now = continuum_.measure(coefficients_of(settings_));
    const double total = now.total.value();
    const double arrival = arrival_given(now.arrived.value() / total);
    return {now.depth.value() / total,
            kUndefined,
            kUndefined,
            kUndefined,
            kUndefined,
            arrival >= 0 ? arrival : kUndefined,
            now.arrived.value() / total,
            total / static_cast<double>(cell_count(tissue_.grid.cells))};
  }

  [[nodiscard]] bool offers(const std::string& output) const override {
    return output != "vessels" && output != "parent_vessels" && Angiogenesis::offers(output);
  }

 private:
  [[nodiscard]] StateFields state_fields() const override {
    StateFields all = Angiogenesis::state_fields();
    all["cell_density"] = &continuum_.density();
    return all;
  }

  void take_steps(Index steps) override {
    continuum_.advance(coefficients_of(settings_), clock_.time_step / kTimeUnit, steps);
  }

  double measure() override {
    const DensityStatistics now = continuum_.measure(coefficients_of(settings_));
    const double share = now.arrived.value() / now.total.value();
    arrival_time_ = arrival_given(share);
    measured_time_ = clock_.time();
    measured_share_ = share;
    return continuum_.stable_step(coefficients_of(settings_), now);
  }

  // When half the cells had passed the nearest tumour's edge, interpolated since the step was last chosen; negative if
  // not yet.
  [[nodiscard]] double arrival_given(double share) const {
    if (arrival_time_ >= 0 || !(share >= 0.5)) return arrival_time_;
    return measured_time_ + (clock_.time() - measured_time_) * (0.5 - measured_share_) / (share - measured_share_);
  }

  Continuum continuum_;
  double arrival_time_ = -1;
  double measured_time_ = 0;
  double measured_share_ = 0;
};

// The height of each parent vessel, in nodes.
std::vector<int> vessel_heights(const Settings& settings, Int3 cells) {
  const int count = std::min(settings.integer("parent_vessels"), cells.z);
  std::vector<int> heights(count);
  for (int i = 0; i < count; ++i) heights[i] = (2 * i + 1) * cells.z / (2 * count);
  return heights;
}

std::vector<Int3> first_sprouts(const Setup& setup, Int3 cells) {
  constexpr std::array kPaperSites = {0.17, 0.3, 0.5, 0.65, 0.84};
  const std::vector<int> heights = vessel_heights(setup.settings, cells);
  const int count = setup.settings.integer("sprouts");
  std::vector<Int3> roots;
  for (const int z : heights) {
    for (int i = 0; i < count; ++i) {
      const double jitter = draw(setup.seed, Stream::SproutSite, z, i).uniform(0);
      const double y = count == 5 && heights.size() == 1 ? kPaperSites[i] : (i + 0.2 + 0.6 * jitter) / count;
      const Int3 root{0, static_cast<int>(std::lround(y * (cells.y - 1))), z};
      if (roots.empty() || !(roots.back() == root)) roots.push_back(root);
    }
  }
  return roots;
}

class HybridForm : public Angiogenesis {
 public:
  HybridForm(Executor& executor, const Setup& setup)
      : Angiogenesis(executor, setup.settings),
        vessels_(tissue_, first_sprouts(setup, tissue_.grid.cells), setup.seed) {
    const std::vector<int> heights = vessel_heights(settings_, tissue_.grid.cells);
    const double radius = std::min(30.0, kTissueSize / 5 / static_cast<double>(heights.size()));
    auto parents = std::make_shared<Mesh>();
    for (const int z : heights)
      parents->add_cylinder({0, kTissueSize / 2, z * spacing()}, {0, kTissueSize / 2, 0}, radius);
    parents->weld();
    parent_vessels_ = parents;
    choose_time_step();
  }

  [[nodiscard]] bool is_batched() const override { return tissue_.executor.batcher() != nullptr; }

  void list_state(StateVisitor& visitor) override {
    tissue_.list_state(visitor);
    vessels_.list_state(visitor);
  }

  std::vector<double> metrics() override {
    const TipStatistics tips = vessels_.measure(coefficients_of(settings_));
    const Counts counts = vessels_.counts();
    // The model's n is 1 at a live tip. A tip that has reached a tumour stays counted there; one that has fused does
    // not.
    const int counted = tips.growing + tips.arrived;
    return {counted > 0 ? static_cast<double>(tips.depth) * spacing() / kTissueSize / counted : kUndefined,
            static_cast<double>(tips.growing),
            static_cast<double>(vessels_.branchings()),
            static_cast<double>(tips.fused),
            counts.segments * spacing(),
            tips.arrived > 0 ? tips.first_arrival * kTimeUnit : kUndefined,
            static_cast<double>(tips.arrived) / counts.sprouts,
            kUndefined};
  }

  [[nodiscard]] bool offers(const std::string& output) const override {
    return output != "cell_density" && Angiogenesis::offers(output);
  }
  std::vector<PlacedMesh> meshes(const std::string& name) override {
    return {{name == "parent_vessels" ? parent_vessels_ : surfaces_}};
  }

  NetworkView network(const std::string& /*name*/) override {
    const NodeArrays nodes =
        vessels_.node_attributes(kTissueSize, kTimeUnit, model_time(clock_.time()), settings_.single("tip_radius"));
    return {{},
            vessels_.counts().nodes,
            vessels_.counts().segments,
            nodes.balls,
            nodes.parent,
            vessels_.segments().data(),
            {nodes.age, nodes.growth_factor, nodes.sprout}};
  }

 private:
  void take_steps(Index steps) override {
    const Rules rules{model_time(settings_.number("branching_age")),
                      settings_.single("branching"),
                      settings_.flag("anastomosis"),
                      settings_.flag("proliferation"),
                      model_time(settings_.number("proliferation_start")),
                      model_time(settings_.number("division_time"))};
    const Clock model_clock{clock_.step, clock_.time_step / kTimeUnit, clock_.base_step, clock_.base_time / kTimeUnit};
    const std::optional<TipStatistics> measured =
        vessels_.advance(coefficients_of(settings_), rules, model_clock, steps);
    if ((clock_.step + steps) % kStepCheckInterval == 0) due_statistics_ = measured;
  }

  double measure() override {
    const std::optional<TipStatistics> known = std::exchange(due_statistics_, {});
    return Vessels::stable_step(known ? *known : vessels_.measure(coefficients_of(settings_)));
  }

  Vessels vessels_;
  std::optional<TipStatistics> due_statistics_;
  std::shared_ptr<const Mesh> parent_vessels_;
};

std::unique_ptr<Simulation> create(Executor& executor, const Setup& setup) {
  if (setup.input)
    throw InputError(setup.input->path.filename().string() + " is a network, which needs model = coupled");
  if (is_hybrid(setup.settings)) return std::make_unique<HybridForm>(executor, setup);
  return std::make_unique<ContinuumForm>(executor, setup.settings);
}

// The solver's arrays, and a copy of each field on its way to disk.
double bytes_needed(const Settings& settings) {
  return static_cast<double>(cell_count(grid_of(settings).cells)) * sizeof(float) *
         (is_hybrid(settings) ? 3 + 2 : 6 + 3);
}

const SimulationType& specialised(const Settings& settings) {
  const SimulationType& classic = find_simulation("angiogenesis");
  return is_coupled(settings) ? coupled_type(classic, settings) : classic;
}

constexpr const char* kPresetForNetworks = "angiogenesis/perfusion";

void adopt_input(Scene& scene) {
  if (is_coupled(scene.parameters)) return;
  // A scene file that is being read has no view yet, and its own parameters follow.
  if (scene.view.layers.empty()) return scene.parameters.set("model", "coupled");
  Scene suited = load_preset(kPresetForNetworks);
  suited.input = scene.input;
  scene = std::move(suited);
}

Guide guide() {
  return {.subject = "Tumours and vessels",
          .main_keys = {{"", {"schedule", "resolution"}},
                        {"tumour", {"at", "radius"}},
                        {"drug", {"action", "dose", "doses", "half_life"}}},
          .zones = {"implant"},
          .purposes = {{.label = "Blood flow and oxygen in these vessels",
                        .help = "A network of segments with their radii.",
                        .extensions = {".vtp", ".csv"},
                        .suits = [](const Path& file) { return extension_of(file) == ".vtp" || holds_vessels(file); },
                        .preset = kPresetForNetworks,
                        .keys = {"input.unit"}}}};
}

}  // namespace

SimulationType simulation_type() {
  using enum Output::Type;
  using enum Quantity::Kind;
  static const SimulationFactory factory{
      .size_key = "resolution", .bytes_needed = bytes_needed, .create = create, .batches = true};
  return {
      .name = "angiogenesis",
      .time_unit = "days",
      .length_unit = "µm",
      .schema = schema(),
      .metrics = {{"mean_depth", "Mean depth"},
                  {"tips", "Live tips"},
                  {"branchings", "Branchings"},
                  {"fusions", "Fusions"},
                  {"vessel_length", "Vessel length", "µm"},
                  {"arrival_time", "Arrival time", "days"},
                  {"arrived_fraction", "Arrived fraction"},
                  {"mean_density", "Mean cell density"}},
      .outputs =
          {{ScalarField, {"growth_factor", "Growth factor"}},
           {ScalarField, {"fibronectin", "Fibronectin"}},
           {ScalarField, {"cell_density", "Cell density", "", Magnitude, true}},
           {Network,
            {"vessels", "Vessels"},
            {{"age", "Vessel age", "days"}, {"growth_factor", "Growth factor"}, {"sprout", "Sprout", "", Category}}},
           {Mesh, {"tumours", "Tumours"}},
           {Mesh, {"parent_vessels", "Parent vessels"}}},
      .guide = guide(),
      .input = {.kinds = {{".vtp", kPresetForNetworks},
                          {".csv", kPresetForNetworks, holds_vessels, read_vessel_files},
                          {kFramesExtension, kPresetForNetworks, [](const Path& /*archive*/) { return false; },
                           read_vessel_files}},
                .replaced_key = "network",
                .adopt = adopt_input},
      .factory = &factory,
      .specialised = specialised,
  };
}

}  // namespace dynascope::angiogenesis
