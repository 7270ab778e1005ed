#include "sim/models/angiogenesis/coupled.h"

#include <fmt/format.h>

#include <mutex>

#include "kernels/core/error.h"
#include "kernels/vasculature/output_kernels.h"
#include "kernels/vasculature/statistics.h"
#include "sim/base/text.h"
#include "sim/models/angiogenesis/coupled_metrics.h"
#include "sim/models/angiogenesis/roles.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

// Past this, the metrics that need the graph on the host would take longer than the steps.
constexpr Index kMaxTubesMeasuredLive = 300'000;

constexpr std::string_view kInBlood = "blood_";

// In the order of TubeAttribute, and then those that are worked out only when they are asked for.
std::vector<Quantity> vessel_attributes(const std::vector<std::string>& drugs) {
  std::vector<Quantity> all = {{.name = "flow", .label = "Blood flow", .unit = "nL/min", .is_logarithmic = true},
                               {"pressure", "Blood pressure", "mmHg"},
                               {"age", "Vessel age", "days"},
                               {"radius", "Radius", "µm"},
                               {.name = "shear", .label = "Wall shear stress", .unit = "Pa", .is_logarithmic = true},
                               {"haematocrit", "Haematocrit"},
                               {"blood_oxygen", "Oxygen in the blood", "mmHg"}};
  for (const std::string& drug : drugs) all.push_back({std::string(kInBlood) + drug, "In the blood: " + drug, "mg/L"});
  std::ranges::copy(VesselGraph::measures(), std::back_inserter(all));
  return all;
}

class CoupledForm : public Simulation {
 public:
  CoupledForm(Executor& executor, const Setup& setup, const InitialCondition& start)
      : executor_(executor),
        settings_(setup.settings),
        origin_(start.origin),
        first_warnings_(start.warnings),
        input_sizes_(start.input_sizes),
        solver_(executor, start, setup),
        balls_(executor),
        parents_(executor),
        segments_(executor),
        attributes_(executor),
        measure_(executor),
        surface_(executor) {
    apply_settings();
  }

  void advance(Index /*most*/) override {
    invalidate();
    solver_.advance(clock_);
    ++clock_.step;
  }

  void apply(const Settings& settings) override {
    solver_.set_parameters(CoupledParameters(settings, grid(), origin_));
    settings_ = settings;
    apply_settings();
  }

  void list_state(StateVisitor& visitor) override {
    if (visitor.overwrites()) invalidate();
    solver_.list_state(visitor);
  }

  std::vector<double> metrics() override {
    if (metrics_.empty()) {
      const bool is_small = solver_.network.tubes.count <= kMaxTubesMeasuredLive;
      metrics_ = measure(solver_, is_small ? &graph() : nullptr, settings_.number("lacunarity_box"));
      metrics_.insert(metrics_.end(), solver_.blood_levels.begin(), solver_.blood_levels.end());
    }
    return metrics_;
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Int3 cells = grid().cells;
    const GrowthFactorParameters& factor = solver_.params.growth_factor;
    std::vector<Derived> rows = {
        {"Grid", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
        {"Spacing", format_number(grid().spacing) + " µm"},
        {"Step", format_number(clock_.time_step) + " days"},
        {"Growth factor's range", format_number(std::sqrt(factor.diffusivity / factor.decay), 3) + " µm"},
        {"Doses in the schedule", std::to_string(solver_.params.schedule.size())}};
    rows.insert(rows.begin(), input_sizes_.begin(), input_sizes_.end());
    if (solver_.params.blood) rows.push_back({"Flow's imbalance", format_number(solver_.imbalance, 2)});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = first_warnings_;
    const Network& network = solver_.network;
    if (solver_.params.blood && network.tubes.count > 0 && measure_network(network, 0).inflow == 0)
      all.emplace_back("No blood flows: no vessel joins an inlet to an outlet at a lower pressure.");
    if (solver_.params.blood && solver_.is_balanced == 0) {
      all.push_back(
          fmt::format("The flows balance only to {} of the inflow. The vessels' resistances are too far apart.",
                      format_number(solver_.imbalance, 2)));
    }
    if (network.tubes.count >= Network::kMaxTubes)
      all.push_back(fmt::format("Sprouting has stopped at the limit of {} segments.", Network::kMaxTubes));
    if (has_tumour() && 2 * TissueStatistics::total(measure_tissue(solver_.tissue, 0).tumour) >
                            static_cast<double>(solver_.tissue.size()))
      all.emplace_back(
          "The tumour fills over half of the tissue, whose faces now hold it back. Raise tissue.size, or with an "
          "input, input.margin.");
    if (!solver_.params.growth && solver_.exposure > 0)
      all.emplace_back("With growth.on = false the tumour does not change, so no drug kills any of it.");
    std::ranges::copy(unused_objects(settings_), std::back_inserter(all));
    for (const Object& implant : settings_.objects_in_use("implant")) {
      const std::string key = implant.key("radius");
      if (settings_.number(key) < 3 * grid().spacing)
        all.push_back(
            key + " spans fewer than three cells, so that tumour is a blur and grows too fast. Raise the resolution.");
    }
    return all;
  }

  [[nodiscard]] std::optional<Double3> place_of(const Object& object) const override {
    if (!settings_.schema().has(object.key(kCentreKeys.uses_micrometres))) return std::nullopt;
    return origin_ + angiogenesis::place_of(settings_, object, kCentreKeys, grid(), origin_).as<double>();
  }

  [[nodiscard]] Box bounds() const override { return {origin_, origin_ + grid().cells.as<double>() * grid().spacing}; }

  [[nodiscard]] bool offers(const std::string& output) const override {
    if (output == "oxygen") return solver_.params.oxygen.has_value();
    if (output == "tumour" || output == "necrotic") return has_tumour();
    return output != "pellet" || pellets_ != nullptr;
  }

  FieldView field(const std::string& name) override {
    return {{grid().cells, origin_ + grid().centre({}).as<double>(), grid().spacing}, {values_of(name), 1}};
  }

  std::vector<PlacedMesh> meshes(const std::string& /*name*/) override { return {{pellets_}}; }

  NetworkView network(const std::string& /*name*/) override {
    const Index tubes = solver_.network.tubes.count;
    const Index ends = 2 * tubes;
    for_each(executor_, ends,
             WriteTubeAttributes{solver_.network.view(), ends, static_cast<float>(clock_.time()), balls_.resize(ends),
                                 parents_.resize(ends), segments_.resize(tubes),
                                 attributes_.resize(kTubeAttributes * ends)});
    NetworkView view{origin_,
                     ends,
                     tubes,
                     balls_.data(),
                     parents_.data(),
                     segments_.data(),
                     columns_of(attributes_.data(), kTubeAttributes, ends)};
    view.attributes.resize(kTubeAttributes + solver_.blood_levels.size() + VesselGraph::measures().size());
    return view;
  }

  const float* costly_attribute(const std::string& name) override {
    if (solver_.network.tubes.count == 0) return nullptr;
    measure_.assign(name.starts_with(kInBlood) ? drug_at_ends(name.substr(kInBlood.size())) : graph().at_ends(name));
    return measure_.data();
  }

  Features features(const std::string& /*name*/) override { return graph().features(solver_, origin_, clock_.time()); }
  SurfaceView surface(const std::string& name) override { return surface_.show(features(name)); }

 private:
  [[nodiscard]] const Grid& grid() const { return solver_.tissue.grid; }
  [[nodiscard]] bool has_tumour() const { return solver_.has_tumour; }

  void invalidate() {
    graph_.reset();
    metrics_.clear();
  }

  void apply_settings() {
    invalidate();
    clock_.set_time_step(solver_.params.time_step);
    auto balls = std::make_shared<Mesh>();
    for (const Pellet& pellet : solver_.params.pellets)
      balls->add_sphere(origin_ + pellet.centre.as<double>(), pellet.radius);
    balls->weld();
    pellets_ = solver_.params.pellets.empty() ? nullptr : balls;
  }

  VesselGraph& graph() { return graph_ ? *graph_ : graph_.emplace(solver_); }

  const float* values_of(const std::string& name) {
    Tissue& tissue = solver_.tissue;
    if (name == "vessel_distance") return vessel_distances(solver_.network, tissue);
    if (name == "tumour") return tissue.tumour.data();
    if (name == "necrotic") return tissue.necrotic.data();
    if (name == "growth_factor") return tissue.growth_factor.data();
    if (name == "oxygen") return tissue.oxygen.data();
    return tissue.drugs.at(drug_named(name)).data();
  }

  [[nodiscard]] std::size_t drug_named(const std::string& name) const {
    return std::ranges::find(solver_.drugs, name) - solver_.drugs.begin();
  }

  std::vector<float> drug_at_ends(const std::string& name) {
    std::vector<float> at_ends;
    for (const float level : solver_.levels_in_vessels(drug_named(name))) at_ends.insert(at_ends.end(), 2, level);
    return at_ends;
  }

  Executor& executor_;
  Settings settings_;
  Double3 origin_;
  std::vector<std::string> first_warnings_;
  std::vector<Derived> input_sizes_;
  CoupledSolver solver_;
  std::shared_ptr<const Mesh> pellets_;
  std::optional<VesselGraph> graph_;
  std::vector<double> metrics_;
  Growing<Ball> balls_;
  Growing<int> parents_;
  Growing<Segment> segments_;
  Growing<float> attributes_;
  Buffer<float> measure_;
  UploadedFeatures surface_;
};

// The solver's arrays, and a copy of each field on its way to disk.
double bytes_for(const Settings& settings, const Grid& grid, double tubes) {
  const auto fields = static_cast<double>(5 + 2 * drug_names(settings).size());
  return static_cast<double>(cell_count(grid.cells)) * (Tissue::kBytesPerCell + fields * sizeof(float)) +
         tubes * Network::kBytesPerTube;
}

std::unique_ptr<Simulation> create(Executor& executor, const Setup& setup) {
  const InitialCondition start = initial_condition(setup);
  const double needed = bytes_for(setup.settings, start.grid, static_cast<double>(start.plan.tubes.size()));
  if (const auto room = static_cast<double>(free_memory(executor.backend())); needed > room) {
    throw TooLargeError(
        fmt::format("this network and its tissue need {} of memory, and {} is free. Lower the resolution",
                    format_bytes(needed), format_bytes(room)));
  }
  return std::make_unique<CoupledForm>(executor, setup, start);
}

double coupled_bytes_needed(const Settings& settings) {
  return bytes_for(settings, grid_over(settings.vector("tissue.size"), settings.integer("resolution")),
                   initial_tube_count(settings));
}

// A drug's name is also that of a field, and of a column in the graph.
void check_drug_names(const SimulationType& type, const std::vector<std::string>& drugs) {
  std::multiset<std::string> names = {"x", "y", "z"};
  for (const Output& output : type.outputs) names.insert(output.quantity.name);
  for (const Quantity& column : VesselGraph::exported({})) names.insert(column.name);
  for (const std::string& drug : drugs) {
    if (names.count(drug) > 1 || std::ranges::count(drugs, as_scheduled(drug), as_scheduled) > 1)
      throw object_error(drug, "a result or another drug has that name. Choose another");
  }
}

SimulationType with_drugs(SimulationType base, const std::vector<std::string>& drugs) {
  using enum Output::Type;
  base.metrics = coupled_metrics();
  base.outputs = {{ScalarField, {"oxygen", "Oxygen", "mmHg"}},
                  {ScalarField, {"tumour", "Tumour's share"}},
                  {ScalarField, {"necrotic", "Necrotic share"}},
                  {ScalarField, {"growth_factor", "Growth factor"}},
                  {ScalarField, {"vessel_distance", "Distance to a vessel", "µm"}},
                  {.type = Output::Type::Network,
                   .quantity = {"vessels", "Vessels"},
                   .attributes = vessel_attributes(drugs),
                   .is_written = false},
                  {.type = Surface,
                   .quantity = {"graph", "Vessel graph"},
                   .attributes = VesselGraph::exported(drugs),
                   .is_graph = true},
                  {Output::Type::Mesh, {"pellet", "Pellet"}}};
  for (const std::string& drug : drugs) {
    const auto place =
        std::ranges::find(base.outputs, "vessel_distance", [](const Output& o) { return o.quantity.name; });
    base.outputs.insert(place, {ScalarField, {drug, "Drug: " + drug, "mg/L"}});
  }
  check_drug_names(base, drugs);
  static const SimulationFactory factory{"resolution", coupled_bytes_needed, create};
  base.factory = &factory;
  base.has_long_steps = true;
  return base;
}

}  // namespace

const SimulationType& coupled_type(const SimulationType& base, const Settings& settings) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, SimulationType> types;
  const std::vector<std::string> drugs = drug_names(settings);
  const std::lock_guard lock(mutex);
  const auto found = types.find(drugs);
  return found != types.end() ? found->second : types.emplace(drugs, with_drugs(base, drugs)).first->second;
}

}  // namespace dynascope::angiogenesis
