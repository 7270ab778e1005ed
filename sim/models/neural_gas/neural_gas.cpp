#include "sim/models/neural_gas/neural_gas.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/engine/run.h"
#include "sim/formats/points/feature_reader.h"
#include "sim/formats/points/point_settings.h"
#include "sim/models/neural_gas/convergence.h"
#include "sim/models/neural_gas/output_builder.h"
#include "sim/models/neural_gas/trajectory.h"

namespace dynascope::neural_gas {
namespace {

constexpr int kMaxSequentialUnits = 20'000;

double bytes_for(double units, double points) {
  return units * (Gas::kBytesPerUnit + OutputBuilder::kBytesPerUnit) + Cloud::bytes_for(points) +
         std::min<double>(points, OutputBuilder::kMaxDrawnPoints) * OutputBuilder::kBytesPerDrawnPoint;
}

double bytes_needed(const Settings& settings) {
  return bytes_for(settings.integer("units"),
                   settings.word("shape") == "file" ? 0 : static_cast<double>(generated_points(settings)));
}

void check_method(const Settings& settings) {
  if (settings.word("method") != "sequential" || settings.integer("units") <= kMaxSequentialUnits) return;
  throw InputError(fmt::format(
      "method = sequential searches every unit for every signal, so it takes up to {} units, not {}. Use parallel",
      kMaxSequentialUnits, settings.integer("units")));
}

class NeuralGas : public Simulation {
 public:
  NeuralGas(Executor& executor, const Setup& setup)
      : executor_(executor),
        settings_(setup.settings),
        source_(executor, setup),
        gas_(executor, setup.seed),
        trajectory_(executor, source_.to_world()),
        output_builder_(executor, gas_, source_) {
    check_method(settings_);
    gas_.reserve(source_.max_units());
    gas_.start(source_.cloud(), source_.max_units(), 0);
    clock_.set_time_step(1);
  }

  void advance(Index /*most*/) override {
    output_builder_.invalidate();
    if (is_learned_ != 0 && source_.has_next()) begin_next_frame();
    const Index left = settings_.integer("signals") - gas_.signals();
    gas_.learn(source_.cloud(), rules(), clock_.step, left > 0 ? left : std::numeric_limits<Index>::max());
    ++clock_.step;
    if (is_learned_ != 0 || !has_learned_frame()) return;
    is_learned_ = 1;
    if (offers("trajectory") && source_.frame() > 0) trajectory_.locate(gas_, source_.frame());
    clock_.is_finished = source_.frame() + 1 >= source_.frames();
  }

  void apply(const Settings& settings) override {
    check_method(settings);
    if (source_.scan() == nullptr)
      check_fits(simulation_type(), settings, executor_.backend(),
                 free_memory(executor_.backend()) + executor_.allocated_bytes());
    source_.apply(settings);
    Settings learning = settings;
    for (const char* key : {"surface", "hole_size"}) learning.set(key, settings_[key]);
    const bool learns_anew = learning != settings_;
    settings_ = settings;
    output_builder_.invalidate();
    if (!learns_anew) return;
    convergence_ = {};
    is_learned_ = 0;
    clock_.is_finished = false;
  }

  void list_state(StateVisitor& visitor) override {
    Index is_finished = clock_.is_finished ? 1 : 0;
    visitor.value("finished", is_finished);
    clock_.is_finished = is_finished != 0;
    visitor.value("learned", is_learned_);
    visitor.value("frame_start", frame_start_);
    convergence_.list_state(visitor);
    source_.list_state(visitor);
    gas_.list_state(visitor);
    trajectory_.list_state(visitor);
    if (visitor.overwrites()) output_builder_.invalidate();
  }

  std::vector<double> metrics() override {
    const SurfaceView network = output_builder_.network(settings_);
    const Topology topology = output_builder_.topology(settings_);
    const auto only_if = [](bool applies, auto value) { return applies ? static_cast<double>(value) : kUndefined; };
    const bool has_surface = settings_.flag("surface");
    const bool is_closed = network.triangle_count > 0 && topology.boundary_edges + topology.non_manifold_edges == 0;
    const Index euler = topology.corners - topology.edges + network.triangle_count;
    const bool registers = offers("trajectory");
    const Motion pose = trajectory_.pose();
    const double error = output_builder_.quantisation_error();
    // Floats round a place by about 1e-7 of the cloud's size.
    const bool is_resolved =
        source_.scan() == nullptr || !source_.scan()->loses_detail || error > 1e-6 * source_.to_world().scale;
    return {static_cast<double>(network.point_count),
            static_cast<double>(network.line_count),
            static_cast<double>(network.triangle_count),
            static_cast<double>(output_builder_.clusters()),
            only_if(is_resolved, error),
            only_if(has_surface, topology.boundary_edges),
            only_if(has_surface, topology.non_manifold_edges),
            only_if(is_closed, static_cast<double>(2 * output_builder_.patches() - euler) / 2),
            static_cast<double>(gas_.signals()),
            static_cast<double>(source_.frame()),
            only_if(registers, pose.degrees()),
            only_if(registers, pose.translation.x),
            only_if(registers, pose.translation.y),
            only_if(registers, pose.translation.z),
            only_if(registers, trajectory_.overlap())};
  }

  [[nodiscard]] Changes chosen() const override { return {{"points", Index{source_.cloud().count}}}; }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Double3 size = bounds().size();
    std::vector<Derived> rows = {
        {"Points", std::to_string(source_.cloud().count)},
        {"Points for each unit", format_number(static_cast<double>(source_.cloud().count) / source_.max_units(), 3)},
        {"Extent", fmt::format("{} × {} × {}", format_number(size.x), format_number(size.y), format_number(size.z))}};
    if (source_.scan() != nullptr) rows.push_back({"Unit", source_.scan()->scale.unit});
    if (source_.frames() > 1) rows.push_back({"Frames", std::to_string(source_.frames())});
    return rows;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found = source_.scan() != nullptr ? source_.scan()->warnings : std::vector<std::string>{};
    if (source_.max_units() == 1) {
      found.emplace_back("The cloud has only one distinct point, so the network is one unit.");
    } else if (source_.max_units() < settings_.integer("units")) {
      found.push_back(
          fmt::format("units = {} is more than the cloud's {} distinct points, so it grows only to that many.",
                      settings_.integer("units"), source_.max_units()));
    }
    if (settings_.flag("surface") && source_.max_units() > 3 &&
        source_.cloud().count < Index{3} * source_.max_units()) {
      found.push_back(
          fmt::format("With under 3 points for each unit the surface may have holes. Try units = {} or, for a mesh, "
                      "input.points = faces.",
                      std::max<Index>(source_.cloud().count / 6, 4)));
    }
    if (convergence_.has_stalled() && clock_.is_finished)
      found.emplace_back(
          "The network stopped short of its size, because units lose their edges as fast as they come. Raise max_age, "
          "or lower units.");
    if (settings_.flag("register") && source_.frames() == 1)
      found.emplace_back("register needs a sequence: give a folder of clouds, or raise frames.");
    if (trajectory_.doubtful_frames() > 0)
      found.emplace_back(
          "Some frames overlap the one before by under 45%, so their motion is doubtful. See the trajectory's column "
          "overlap.");
    return found;
  }

  [[nodiscard]] Box bounds() const override { return source_.bounds(); }
  [[nodiscard]] bool offers(const std::string& output) const override {
    return output == "network" || output == "cloud" || (settings_.flag("register") && source_.frames() > 1);
  }

  SurfaceView surface(const std::string& name) override {
    if (name == "network") return output_builder_.network(settings_);
    if (name == "cloud") return output_builder_.cloud();
    return name == "trajectory" ? trajectory_.path() : trajectory_.earlier_units(source_.frame());
  }

  Features features(const std::string& name) override {
    Features features = fetch_features(executor_, output_named(outputs(), name), surface(name));
    if (const Scan* scan = source_.scan()) {
      features.dimensions = scan->dimensions;
      features.coordinate_system = scan->coordinate_system;
      // A trajectory's points are shifts, which keep the unit of the metrics.
      if (name != "trajectory")
        std::ranges::transform(features.points, features.points.begin(),
                               [&](Double3 p) { return scan->scale.undone(p); });
    }
    for (Column& column : features.point_columns)
      column.is_whole |= column.name == "component" || column.name == "frame";
    return features;
  }

 private:
  [[nodiscard]] Rules rules() const {
    return {source_.max_units(),
            settings_.single("winner_rate"),
            settings_.single("neighbour_rate"),
            settings_.single("split_share"),
            settings_.number("error_decay"),
            settings_.flag("scale_decay"),
            settings_.integer("max_age"),
            settings_.number("insert_every"),
            settings_.number("batch"),
            settings_.flag("utility") ? settings_.single("utility_ratio") : 0,
            settings_.word("method") == "sequential"};
  }

  bool has_learned_frame() {
    const int steps = settings_.integer("frame_steps");
    if (source_.frame() > 0 && steps > 0) return clock_.step - frame_start_ >= steps;
    if (source_.frame() == 0 && settings_.integer("signals") > 0) return gas_.signals() >= settings_.integer("signals");
    return convergence_.has_converged(gas_, source_.cloud(), rules());
  }

  void begin_next_frame() {
    if (offers("trajectory")) trajectory_.set_reference(gas_);
    source_.next_frame();
    convergence_ = {};
    is_learned_ = 0;
    frame_start_ = clock_.step;
  }

  Executor& executor_;
  Settings settings_;
  Source source_;
  Gas gas_;
  ConvergenceMonitor convergence_;
  Index is_learned_ = 0;  // the present frame
  Index frame_start_ = 0;
  Trajectory trajectory_;
  OutputBuilder output_builder_;
};

void adopt_input(Scene& scene) {
  scene.parameters.set("shape", "file");
  scene.view.settings.set("zoom", 1.1);
  const std::array flat = {".xy", ".node", ".poly", ".geojson", ".json", ".shp"};
  if (std::ranges::count(flat, extension_of(scene.input->path)) > 0) look_from_above(scene.view.settings);
  // Units that a moving scene leaves behind would otherwise stay there, and how far it moves is not known.
  if (!holds_frames(*scene.input->bytes)) return;
  scene.parameters.set("utility", true);
  scene.parameters.set("frame_steps", Index{0});
}

}  // namespace

SimulationType simulation_type() {
  std::vector<InputKind> inputs = {{kFramesExtension, "neural-gas/registration"}};
  for (const std::string& extension : feature_extensions()) inputs.push_back({extension, "neural-gas/cloud"});
  static const SimulationFactory factory{
      .size_key = "units", .bytes_needed = bytes_needed, .create = [](Executor& executor, const Setup& setup) {
        return std::make_unique<NeuralGas>(executor, setup);
      }};
  return {
      .name = "neural-gas",
      .schema = schema(),
      .metrics = {{"units", "Units"},
                  {"edges", "Edges"},
                  {"triangles", "Triangles"},
                  {"components", "Clusters"},
                  {"quantisation_error", "Quantisation error"},
                  {"boundary_edges", "Boundary edges"},
                  {"non_manifold_edges", "Non-manifold edges"},
                  {"genus", "Genus"},
                  {"signals", "Signals"},
                  {"frame", "Frame"},
                  {"sensor_turn", "Sensor's turn", "°"},
                  {"sensor_x", "Sensor's x"},
                  {"sensor_y", "Sensor's y"},
                  {"sensor_z", "Sensor's z"},
                  {"overlap", "Overlap with the last frame"}},
      .outputs = outputs(),
      .guide = guide(),
      .input = {.kinds = inputs, .reading_keys = point_file_keys(), .replaced_key = "shape", .adopt = adopt_input},
      .added_keys = {.reading = first_point_file_reading()},
      .finishes = true,
      .factory = &factory,
  };
}

}  // namespace dynascope::neural_gas
