// A run on a thread of its own, for the windows. Commands are carried out in order, between two steps.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "sim/analysis/charts.h"
#include "sim/analysis/object_shapes.h"
#include "sim/session/timeline.h"

namespace dynascope {

struct SessionStatus {
  std::shared_ptr<const Scene> scene;  // with the edits and the branches so far; null until one has opened
  std::shared_ptr<const Settings> settings;
  std::vector<double> metrics;        // the latest
  BranchResults results;              // up to the furthest step
  std::vector<BranchResults> others;  // in the order of Scene::branches
  std::vector<Derived> derived;
  std::vector<std::string> warnings;
  std::vector<Reference> references;
  // As Simulation has them.
  Changes chosen;
  std::map<std::string, std::vector<std::string>> choices;
  std::vector<Site> sites;
  std::vector<Arrow> arrows;
  std::shared_ptr<const std::vector<ObjectShape>> shapes = std::make_shared<const std::vector<ObjectShape>>();
  Clock clock;
  Box bounds;
  Index furthest_step = 0;
  bool playing = false;
  bool is_seeking = false;
  std::optional<Index> sought_step;  // of a seek that is to a step
  double steps_per_second = 0;
  std::optional<std::string> fault;
  std::string obstacle;     // see Simulation::obstacle
  bool has_failed = false;  // the fault is of the GPU or of memory, not of the numbers
  Index last_sound_step = 0;
  std::optional<Index> snapshot_step;  // the snapshot to recover from after a fault
  std::vector<Index> snapshot_steps;   // on this branch
  std::size_t snapshot_bytes = 0;
  std::size_t snapshot_budget = 0;
  Index revision = 0;  // changes whenever the state does
  Index starts = 0;    // counts the runs that have begun afresh

  // Until then, objects belong to the start, and the domain is fitted to them.
  [[nodiscard]] bool has_begun() const { return furthest_step > 0 || !scene->edits.empty() || !others.empty(); }
};

class Session {
 public:
  // A future throws what its command threw. A command that fails on bad input leaves the run as it was.
  using Done = std::future<void>;
  using MakeRun = std::function<std::unique_ptr<Run>(Executor&)>;

  explicit Session(Backend backend, int threads = 0);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] SessionStatus status() const;

  // From its beginning.
  Done open(Scene scene);
  // For a scene that is slow to read, which `read` does on the solver's thread. `make`, if given, builds the run.
  Done open(std::function<Scene()> read, MakeRun make);
  // One of another session's branches, with its records and snapshots. That session must outlive this one.
  Done open_branch(Session& other, const std::string& name);

  // A live parameter or an object changes at once, in a diverged run after going back to the snapshot. Any other
  // restarts the run. Before the furthest step or a recorded edit, this and painting begin a branch.
  Done set(const std::string& key, const Value& value, const Changes& with = {});
  // Strokes with the same number in a row are one gesture, such as a drag.
  Done paint(Index gesture, const Stroke& stroke);
  // Goes back to just before a gesture, as if it had never been. It does nothing if the run has restarted since.
  Done take_back(Index gesture);
  // Starts again with the parameters as they are now, after applying `change`.
  Done restart(std::function<void(Scene&)> change = {});

  Done play(bool playing);
  Done step();
  // `pace` is simulated time per second, or 0 for no limit.
  Done set_playback(double pace, bool pause_at_end, double snapshot_bytes = 0);
  Done set_probes(std::vector<Probe> probes);

  // Restores the nearest snapshot if that helps, replays at full speed, and pauses there.
  Done seek(const Moment& moment);
  // These two discard the later edits and records.
  Done rewind_to_snapshot();
  Done replay_to_before_fault();

  Done begin_branch();
  // It goes to that branch's furthest step.
  Done switch_branch(const std::string& name);
  Done delete_branch(const std::string& name);
  // Any of them, the open one too.
  Done rename_branch(const std::string& from, const std::string& to);

  Done with_run(std::function<void(Run&)> work);
  Done with_sampler(std::function<void(Run&, ProbeSampler&)> work);

 private:
  using Seconds = std::chrono::duration<double>;
  using Instant = std::chrono::steady_clock::time_point;

  // The run as it was before a gesture.
  struct Gesture {
    Index number;
    Index step;
    std::vector<Edit> edits;
  };

  Done post(std::function<void()> command);
  void loop();
  [[nodiscard]] Run& run() const;
  void replace(const Scene& scene, const MakeRun& make);
  void set_playing(bool playing);
  // Returns how long it may sleep to keep the pace.
  Seconds advance_batch();
  void keep_records(Instant now);
  void take_row();
  void changed();
  void publish();

  // In session_history.cpp.
  void take_snapshot(bool is_settled);
  // Calls `change`, which records an edit of `subject`.
  void edit(const std::string& subject, const std::function<void()>& change);
  void finish_seek();
  void start_seek(const Moment& stop);
  // From the nearest snapshot, or failing that the start.
  void restore(const std::vector<Edit>& history, const Moment& stop);
  // As restore, and whatever was recorded later is dropped.
  void go_back(const std::vector<Edit>& history, Index stop);
  void go_back_to_snapshot();
  [[nodiscard]] std::shared_ptr<const TimelineSnapshot> recovery_snapshot() const;
  void forget_after(Index step);
  void drop_unused_snapshots();
  // The run's first `inherited` edits are those of the history that it leaves.
  void branch_off(const std::vector<Edit>& left_behind, std::size_t inherited);
  [[nodiscard]] std::size_t index_of_branch(const std::string& name) const;

  // The solver thread's own.
  Executor executor_;
  std::unique_ptr<Run> run_;
  ProbeSampler sampler_;
  std::vector<Probe> probes_;
  Timeline timeline_;
  ObjectShapes shapes_;
  std::vector<Branch> branches_;  // the others
  std::deque<Gesture> gestures_;
  Series series_;
  SessionStatus draft_;
  double pace_ = 0;
  bool pause_at_end_ = false;
  Moment replay_stop_;
  double owed_time_ = 0;
  double batch_ = 1;
  Seconds sample_every_{};
  Instant last_batch_;
  Instant last_sample_;
  Instant next_seek_row_;
  Instant next_refresh_;
  Instant next_snapshot_;
  Index snapshot_after_ = 0;  // the step of the last one taken or passed
  Instant last_edit_;
  Seconds since_edit_{};  // of running
  std::string last_edited_;
  Instant rate_since_;
  Index rate_steps_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<void()>> commands_;
  SessionStatus status_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace dynascope
