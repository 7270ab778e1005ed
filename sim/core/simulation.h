// The interface that the window, the command line and the tests all drive.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/clock.h"
#include "kernels/core/executor.h"
#include "kernels/core/state.h"
#include "sim/core/outputs.h"
#include "sim/core/parameter.h"
#include "sim/io/files.h"

namespace dynascope {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// A number that follows from the parameters, such as the Reynolds number.
struct Derived {
  std::string label;
  std::string value;
};

// A run is a function of its scene: advancing a steps and then b equals advancing a + b, and reading an output, a
// metric or the state changes nothing that follows.
class Simulation {
 public:
  virtual ~Simulation() = default;

  // In the simulation's time unit.
  [[nodiscard]] const Clock& clock() const { return clock_; }
  // Takes from 1 to `most` steps, all of the clock's present time step.
  virtual void advance(Index most) = 0;
  // Takes up changed live parameters. If it throws InputError, nothing has changed.
  virtual void apply(const Settings& settings) = 0;
  // Everything that the settings do not determine, apart from the clock.
  virtual void list_state(StateVisitor& visitor) = 0;
  // If the run has diverged: which limit was broken, and what to change.
  virtual std::optional<std::string> fault() { return std::nullopt; }

  // In the order of SimulationType::metrics; kUndefined where one does not apply.
  virtual std::vector<double> metrics() = 0;
  [[nodiscard]] virtual std::vector<Derived> derived() const = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  [[nodiscard]] virtual Box bounds() const = 0;
  // Which of SimulationType::outputs these settings give. Only those may be asked for.
  [[nodiscard]] virtual bool offers(const std::string& output) const = 0;
  virtual FieldView field(const std::string& /*name*/) { return {}; }
  virtual NetworkView network(const std::string& /*name*/) { return {}; }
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
  std::uint64_t seed;
  const std::optional<Input>& input;
};

// A computed value beside its reference. It passes if they differ by no more than the tolerance.
struct Check {
  std::string name;
  double value;
  double reference;
  double tolerance;

  [[nodiscard]] bool passes() const { return std::abs(value - reference) <= tolerance; }
};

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

struct SimulationType {
  std::string name;
  std::string time_unit;
  std::string length_unit;
  std::shared_ptr<const Schema> schema;
  std::vector<Quantity> metrics;
  std::vector<Output> outputs;
  // The integer parameter to lower when a run does not fit.
  std::string size_key;
  // Of the files that it takes as its input, and the preset that opens when one is given alone.
  std::vector<std::string> input_extensions;
  std::string input_preset;
  // The parameter that has no effect while there is an input.
  std::string replaced_by_input;

  // With room for drawing and export.
  std::function<double(const Settings&)> bytes_needed;
  std::function<std::unique_ptr<Simulation>(Executor&, const Setup&)> create;
  std::vector<Validation> validations;
  std::vector<Benchmark> benchmarks;

  [[nodiscard]] bool takes(const Path& file) const {
    return std::ranges::count(input_extensions, extension_of(file)) > 0;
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
