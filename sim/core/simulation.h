// The interface that the window, the command line and the tests all drive.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <span>
#include "kernels/core/clock.h"
#include "kernels/core/executor.h"
#include "kernels/core/state.h"
#include "sim/core/outputs.h"
#include "sim/core/parameter.h"
#include "sim/core/stroke.h"
#include "sim/io/frame_archive.h"

namespace dynascope {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// A number that follows from the parameters, such as the Reynolds number.
struct Derived {
  std::string label;
  std::string value;
};

// Published values of a metric, which plots show beside it. One point stands for all times.
struct Reference {
  std::string metric;
  std::string source;
  std::vector<std::pair<double, double>> points;  // time and value

  [[nodiscard]] double at(double time) const {
    if (points.size() == 1) return points[0].second;
    const auto after = std::ranges::upper_bound(points, time, {}, &std::pair<double, double>::first);
    if (after == points.begin() || after == points.end()) return kUndefined;
    const auto [from, value] = after[-1];
    return value + (after->second - value) * (time - from) / (after->first - from);
  }
  bool operator==(const Reference&) const = default;
};

struct SimulationType;

// A run is a function of its scene: advancing a steps and then b equals advancing a + b, and reading an output, a
// metric or the state changes nothing that follows.
class Simulation {
 public:
  virtual ~Simulation() = default;

  // In the simulation's time unit.
  [[nodiscard]] const Clock& clock() const { return clock_; }
  // Takes from 1 to `most` steps, all of the clock's present time step. It stops at the step that finishes a result.
  virtual void advance(Index most) = 0;
  // It is fastest when it is stopped only at multiples of this.
  [[nodiscard]] virtual Index stride() const { return 1; }
  // Whether its steps go through its executor's Batcher.
  [[nodiscard]] virtual bool is_batched() const { return false; }
  // Null, or where steps are long enough for it to matter: the live parameter that makes one end at a given time.
  [[nodiscard]] virtual const char* landing_key() const { return nullptr; }
  // Throws TooLargeError if its memory grows with time, and this many further steps would not fit.
  virtual void reserve(Index /*steps*/) {}
  // Takes up changed live parameters. If it throws InputError, nothing has changed.
  virtual void apply(const Settings& settings) = 0;
  // For a target that SimulationType::brush lists.
  virtual void paint(const Stroke& /*stroke*/) {}
  // Everything that the settings do not determine, apart from the clock.
  virtual void list_state(StateVisitor& visitor) = 0;
  // If the run has diverged: which limit was broken, and what to change.
  virtual std::optional<std::string> fault() { return std::nullopt; }
  // Whether it has noticed a fault in passing, so that it is worth asking now.
  [[nodiscard]] virtual bool suspects_fault() const { return false; }

  // In the order of SimulationType::metrics; kUndefined where one does not apply.
  virtual std::vector<double> metrics() = 0;
  [[nodiscard]] virtual std::vector<Derived> derived() const = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  // Those that hold for the present settings.
  [[nodiscard]] virtual std::vector<Reference> references() const { return {}; }

  // Null, or where the input decides its units: the type that has those.
  [[nodiscard]] virtual const SimulationType* own_type() const { return nullptr; }
  [[nodiscard]] virtual Box bounds() const = 0;
  // Which of SimulationType::outputs these settings give. Only those may be asked for.
  [[nodiscard]] virtual bool offers(const std::string& output) const = 0;
  virtual FieldView field(const std::string& /*name*/) { return {}; }
  // The same, but it need be right only at the points in and round these boxes, where that is quicker.
  virtual FieldView field_near(const std::string& name, std::span<const Box> /*boxes*/) { return field(name); }
  // Null, or in the executor's memory a byte for each point of a field: not 0 in a solid, or beyond a mask. Ask for it
  // before the field.
  virtual const std::uint8_t* excluded_cells(const std::string& /*name*/) { return nullptr; }
  // 1 along each axis where a field is periodic.
  [[nodiscard]] virtual Int3 periodic_axes(const std::string& /*name*/) const { return {}; }
  virtual SpaceTimeView space_time(const std::string& /*name*/) { return {}; }
  [[nodiscard]] virtual std::vector<ParameterAxis> parameter_axes() const { return {}; }
  virtual NetworkView network(const std::string& /*name*/) { return {}; }
  // An attribute that the last network() left null, since it is slow to work out. That view stays valid.
  virtual const float* costly_attribute(const std::string& /*name*/) { return nullptr; }
  virtual SurfaceView surface(const std::string& /*name*/) { return {}; }
  // The same on the host, for export.
  virtual Features features(const std::string& /*name*/) { return {}; }
  // The same pointer for as long as the mesh is the same.
  virtual std::shared_ptr<const Mesh> mesh(const std::string& /*name*/) { return nullptr; }

  void list_clock(StateVisitor& visitor) {
    visitor.value("step", clock_.step);
    visitor.value("time_step", clock_.time_step);
    visitor.value("base_step", clock_.base_step);
    visitor.value("base_time", clock_.base_time);
  }

 protected:
  Clock clock_;
};

// The scene's main file.
struct Input {
  Path path;  // absolute
  std::string hash;
  std::shared_ptr<const std::string> bytes;
};

struct Setup {
  const Settings& settings;
  const Settings& first_settings;  // before any live edits
  std::uint64_t seed;
  const std::optional<Input>& input;
  bool resumes = false;  // the state will be overwritten, so there is no need to make the first one
};

// A computed value beside its reference. It passes if they differ by no more than the tolerance, so never as NaN.
struct Check {
  std::string name;
  double value;
  double reference;
  double tolerance;
  // Of an option that the manual says is too coarse for this case: the error that it is known to have.
  double known_error = 0;

  [[nodiscard]] bool passes() const { return std::abs(value - reference) <= tolerance; }
  // It does not pass, but is no worse than it is known to be.
  [[nodiscard]] bool is_known_miss() const { return !passes() && std::abs(value - reference) <= known_error; }
};

// These keep a NaN, which std::max and std::min drop, so that a check of the worst of many values fails by it.
inline double strict_max(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }
inline double strict_min(double a, double b) { return std::isnan(b) ? b : std::min(a, b); }

struct Validation {
  std::string name;
  bool is_long;
  std::function<std::vector<Check>(Executor&)> run;
};

struct Measurement {
  std::string name;
  double value;
  std::string unit;
};

struct Benchmark {
  std::string name;
  std::function<std::vector<Measurement>(Executor&)> run;
  bool needs_gpu = false;
};

struct Scene;

// A kind of file that a simulation takes, and the preset that opens when one is given alone.
struct InputKind {
  std::string extension;
  std::string preset;
  // Null, or for an extension that another simulation has too: whether the file is meant for this one.
  bool (*suits)(const Path&) = nullptr;
  std::string (*read)(const Path&, std::size_t most_bytes) = read_input_file;
};

struct Brush {
  std::vector<std::string> targets;  // none if there is no brush
  std::string value_help;            // empty if the value is not used
  // Null, or whether strokes lie in the x-y plane however the scene is seen.
  bool (*is_in_plan)(const Settings&) = nullptr;
};

struct SimulationType {
  std::string name;
  std::string time_unit;
  std::string length_unit;
  std::shared_ptr<const Schema> schema;
  std::vector<Quantity> metrics;
  std::vector<Output> outputs;
  // The integer parameter to lower when a run does not fit.
  std::string size_key;
  std::vector<InputKind> inputs;
  // The parameters that say how an input is read, and so belong to one file.
  std::vector<std::string> reading_keys;
  // The parameter that has no effect while there is an input.
  std::string replaced_by_input;
  Brush brush;
  // The flag that turns its parameter axes on.
  std::string map_key;
  // The field that is 0 where there is no domain to draw.
  std::string mask_output;
  // Of its fields, where the type fixes that (see specialised); otherwise 0.
  int dimensions = 0;
  // Whether it works towards a result, and says so by its clock.
  bool finishes = false;

  // Whether a step is so long that probes sample every one, unless told otherwise.
  bool has_long_steps = false;
  // Whether its small runs may share launches (see Simulation::is_batched).
  bool batches = false;
  // Null if it never splits its grid among a team. Otherwise, what in these settings prevents that, if anything.
  const char* (*prevents_split)(const Settings&) = nullptr;
  // With room for drawing and export.
  std::function<double(const Settings&)> bytes_needed;
  std::function<std::unique_ptr<Simulation>(Executor&, const Setup&)> create;
  std::vector<Validation> validations;
  std::vector<Benchmark> benchmarks;

  // Where the metrics and outputs depend on the parameters: the type that has the right ones. It lives for ever.
  const SimulationType& (*specialised)(const Settings&) = nullptr;
  // Where that depends on the value: whether a change of a live parameter needs a new run after all.
  bool (*needs_restart)(const Settings& before, const Settings& after) = nullptr;
  // Where an input brings its own parameters and view: puts them into the scene.
  void (*adopt_input)(Scene&) = nullptr;

  // Null if it reads no file of that name. A folder counts as an archive of frames.
  [[nodiscard]] const InputKind* reads(const Path& file) const {
    std::error_code ignored;
    const std::string extension = std::filesystem::is_directory(file, ignored) ? kFramesExtension : extension_of(file);
    const auto kind = std::ranges::find(inputs, extension, &InputKind::extension);
    return kind == inputs.end() ? nullptr : &*kind;
  }
  // The same, for a file that is given with no simulation named.
  [[nodiscard]] const InputKind* takes(const Path& file) const {
    const InputKind* kind = reads(file);
    return kind != nullptr && (kind->suits == nullptr || kind->suits(file)) ? kind : nullptr;
  }

  [[nodiscard]] bool restarts(const Settings& before, const std::string& key, const Settings& after) const {
    return before.schema()[key].applies != Applies::Live || (needs_restart != nullptr && needs_restart(before, after));
  }

  // Null if there is none.
  [[nodiscard]] const Output* find_output(std::string_view output) const {
    for (const Output& candidate : outputs) {
      if (candidate.quantity.name == output) return &candidate;
    }
    return nullptr;
  }
};

}  // namespace dynascope
