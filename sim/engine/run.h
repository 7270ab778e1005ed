// A scene in progress: it replays the scene's edits, records new ones, and watches for divergence.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/buffer.h"
#include "sim/base/array_view.h"
#include "sim/engine/simulation.h"
#include "sim/scene/scene.h"

namespace dynascope {

// A copy of a run's state, in the executor's memory.
struct Snapshot {
  Index step = 0;
  Index edits = 0;  // how many had been made
  std::vector<std::vector<char>> on_host;
  std::vector<Buffer<char>> on_device;
};

// Throws TooLargeError, with a size that would fit, unless the settings fit in `available` bytes.
void check_fits(const SimulationType& type, const Settings& settings, Backend backend, std::size_t available);
// The same for any integer key, which may be as low as `least`.
void check_fits(const std::string& key, Index least, Index given, Backend backend, std::size_t available,
                const std::function<double(Index)>& bytes_at);

class Run {
 public:
  // Steps between checks for divergence.
  static constexpr Index kCheckEvery = 200;
  // Of the distinct arrays that a scene records. It keeps them in the host's memory.
  static constexpr std::size_t kMaxWrittenBytes = 4'000'000'000;

  Run(Executor& executor, const Scene& scene);
  // Continues from a state saved after `step` steps, which `source` writes into the solver.
  Run(Executor& executor, const Scene& scene, Index step, StateVisitor& source);
  Run(Executor& executor, const Scene& scene, const Snapshot& snapshot);

  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const ObjectFiles& files() const { return files_; }
  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] const Clock& clock() const { return simulation_->clock(); }
  [[nodiscard]] bool reached(const Moment& moment) const { return steps_until(moment) == 0; }

  // Those that have been applied.
  [[nodiscard]] std::span<const Edit> edits_made() const { return std::span(scene_.edits).first(next_edit_); }
  void drop_later_edits() { scene_.edits.resize(next_edit_); }

  // Takes up to `max_steps` steps; fewer if it reaches `stop` or diverges.
  void advance(Index max_steps, const Moment& stop = {});
  void advance_to(const Moment& stop) { advance(std::numeric_limits<Index>::max(), stop); }
  // The largest count up to `max_steps` that ends on a multiple of Simulation::stride.
  [[nodiscard]] Index whole_strides(Index max_steps) const;
  // Throws TooLargeError if the memory would run out before then, and InputError if a recorded edit would be refused
  // for the objects that it leaves.
  void prepare_until(const Moment& end);
  // Likewise, and for a Simulation::obstacle, as advance() does. If that is a time which a long step would overshoot,
  // it will record an edit that lands on it.
  void end_at(const Moment& end);
  // Changes a parameter or an object now, and records that (see Edit). Recorded edits of it that lie ahead are dropped.
  // If it throws InputError, nothing has changed. A file that it names is read, unless it is given.
  void edit(const std::string& key, const Value& value, const Changes& with = {},
            const std::optional<Input>& file = {});
  // Paints now, and records that.
  void paint(const Stroke& stroke);
  // Replaces one of Simulation::writable now, and records that. If it throws InputError, nothing has changed.
  void write(const std::string& name, const ArrayView& array);

  // Checks for divergence now. Returns true if there is none.
  bool check_health();
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }
  [[nodiscard]] Index last_sound_step() const { return last_sound_step_; }

  // In the order of the scene's type; kUndefined for an object that is not there now.
  [[nodiscard]] std::vector<double> metrics() const;
  [[nodiscard]] double metric(std::string_view name) const;
  void list_state(StateVisitor& visitor);
  std::string state_hash(const std::set<std::string>& left_out = {});
  std::size_t state_bytes();
  Snapshot snapshot();

 private:
  struct Progress {
    Index step;
    Index edits;
  };

  Run(Executor& executor, const Scene& scene, Progress progress);
  [[nodiscard]] std::unique_ptr<Simulation> create(const Settings& settings, const ObjectFiles& files,
                                                   const Rebuild* rebuild, bool resumes) const;
  // Of the edits that have been made, and one more that gives these settings.
  [[nodiscard]] Rebuild rebuild_after(Index edits, const Edit& last, const Settings& settings) const;
  void apply(const Edit& edit);
  void apply_array(const Edit& edit, const Input& file);
  void check_later_rebuilds() const;
  void refuse_obstacle() const;
  void find_columns();
  void apply_due_edits();
  // Returns how many steps may be taken before it must be called again.
  Index prepare_to_land();
  [[nodiscard]] Index steps_until(const Moment& moment) const;

  Executor& executor_;
  Scene scene_;
  Settings settings_;
  ObjectFiles files_;
  std::vector<std::size_t> columns_;  // where edits add or remove objects: the place of each of the solver's metrics
  std::unique_ptr<Simulation> simulation_;
  Moment end_;
  Index next_edit_ = 0;
  std::optional<std::string> fault_;
  Index last_sound_step_ = 0;
  std::map<std::string, std::shared_ptr<const std::string>> written_;  // by hash
  std::size_t written_bytes_ = 0;
};

// Calls work(offset, host memory, bytes) for each piece of an entry, after bringing it to the host; or, with
// `overwrite`, before sending it back. Of a split grid, rank 0 gets every piece to read, and each rank its own
// to overwrite.
void for_each_piece(Executor& executor, const StateEntry& entry, bool overwrite,
                    const std::function<void(std::size_t, void*, std::size_t)>& work);

}  // namespace dynascope
