// A run as a script drives it, from Python or from C++: with its own executor, probes and series.
#pragma once

#include <set>

#include "sim/analysis/probe_sampler.h"
#include "sim/engine/output_arrays.h"
#include "sim/engine/series.h"
#include "sim/script/scene_draft.h"

namespace dynascope {

struct DivergedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes "auto", "cuda" or "cpu".
Backend backend_named(const std::string& name);

struct ScriptOptions {
  Backend backend = Backend::Cpu;
  int threads = 0;  // 0 takes every core
  Index every = 0;  // steps between the series' rows; at 0 they spread out as the run gets longer
};

class ScriptedRun {
 public:
  ScriptedRun(const Scene& scene, const ScriptOptions& options);
  ScriptedRun(const Path& checkpoint, const ScriptOptions& options);
  // Another run with the same state and past, which goes its own way from here.
  [[nodiscard]] std::unique_ptr<ScriptedRun> branch();

  [[nodiscard]] Run& run() const { return *run_; }
  [[nodiscard]] ProbeSampler& sampler() const { return *sampler_; }

  // Is called about 30 times a second, between steps, with the share that is done or NaN. It may throw.
  using Pause = std::function<void(double)>;
  // These throw DivergedError if the run has diverged.
  void advance(Index steps, const Pause& pause = {});
  // With no moment, to the scene's end.
  void advance_to(const Moment& moment, const Pause& pause = {});

  // As Run::edit and Run::write. The keys of `with` lack their object's name.
  void set(const Assignment& change, const std::vector<Assignment>& with = {});
  void write(const std::string& name, const ArrayView& array);
  void paint(const Stroke& stroke);

  // Those that it has now.
  [[nodiscard]] std::vector<const Output*> outputs() const;
  // Grids lose the leading axes that have one point, and grains are in the order of their ids. Throws InputError.
  OutputArrays output(const std::string& name);
  // One of Simulation::writable, as `write` takes it.
  Array read(const std::string& name);
  // Up to the present step.
  Series series();

  // It replaces what it has itself saved there, and with `force` any run's results.
  void save(const Path& folder, bool force = false);
  void checkpoint(const Path& path);

 private:
  explicit ScriptedRun(const ScriptOptions& options);
  void begin();
  void take_steps(Index steps, const Moment& stop, const Pause& pause);
  [[nodiscard]] Index row_spacing() const;
  void refuse_fault() const;

  ScriptOptions options_;
  Executor executor_;
  std::shared_ptr<ArrayPool> pool_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<ProbeSampler> sampler_;
  Series series_;
  Index batch_ = 1;  // steps that take about as long as may pass between pauses
  bool has_end_ = false;
  std::set<Path> checkpoints_;         // that it has written, or gone on from
  std::map<Path, std::string> saved_;  // the hash of the summary that it last left in each folder
};

}  // namespace dynascope
