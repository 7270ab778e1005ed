// A run on a thread of its own, for the windows. Commands are carried out in order, between two steps.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "sim/core/series.h"

namespace dynascope {

struct SessionStatus {
  std::shared_ptr<const Scene> scene;  // with the edits so far; null until one has opened
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const Series> series;
  std::vector<Derived> derived;
  std::vector<std::string> warnings;
  std::vector<Reference> references;
  Clock clock;
  bool playing = false;
  double steps_per_second = 0;
  std::optional<std::string> fault;
  Index last_sound_step = 0;
  std::optional<Index> snapshot_step;
  Index revision = 0;  // changes whenever the state does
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

  // `make` builds the run, and by default starts the scene from its beginning.
  Done open(Scene scene, MakeRun make = {});
  // A live parameter changes at once, in a diverged run after going back to the snapshot. Any other restarts the run.
  Done set(const std::string& key, const Value& value);
  // Strokes with the same number in a row are one gesture, such as a drag.
  Done paint(Index gesture, const Stroke& stroke);
  // Goes back to just before a gesture, as if it had never been. It does nothing if the run has restarted since.
  Done take_back(Index gesture);
  // Starts again with the parameters as they are now, after `change` has had its say.
  Done restart(std::function<void(Scene&)> change = {});
  // Starts again from the first parameters, and repeats the edits.
  Done replay();
  Done play(bool playing);
  Done step();
  // `pace` is simulated time per second, or 0 for no limit.
  Done set_playback(double pace, bool pause_at_end);
  Done rewind_to_snapshot();
  Done replay_to_before_fault();
  Done with_run(std::function<void(Run&)> work);

 private:
  using Seconds = std::chrono::duration<double>;
  using Instant = std::chrono::steady_clock::time_point;

  // The run as it was before one.
  struct Gesture {
    Index number;
    Index step;
    std::vector<Edit> edits;
    std::optional<Snapshot> state;
  };

  Done post(std::function<void()> command);
  void loop();
  [[nodiscard]] Run& run() const;
  void replace(const Scene& scene, const MakeRun& make);
  // Restores the snapshot, or failing that the start, and replays to `stop`.
  void go_back(Index stop);
  void restore(const Scene& scene, const std::optional<Snapshot>& state, Index stop);
  void begin_gesture(Index number);
  void set_playing(bool playing);
  // Returns how long the pace allows it to rest.
  Seconds advance_batch();
  void keep_records(Instant now);
  void changed();
  void publish();

  // The solver thread's own.
  Executor executor_;
  std::unique_ptr<Run> run_;
  std::optional<Snapshot> snapshot_;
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
  Instant last_snapshot_;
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
