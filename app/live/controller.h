// What both windows do with a session: open things, change them, and collect the outcomes. It uses no toolkit and no
// OpenGL.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "sim/session/session.h"

namespace dynascope {

class Controller {
 public:
  using Then = std::function<void()>;

  explicit Controller(Backend backend);
  // One of another's branches, which shares its view and keeps to its time. `leader` must outlive it.
  Controller(Controller& leader, const std::string& branch);
  [[nodiscard]] bool follows() const { return leader_ != nullptr; }

  // Call once a frame. It refreshes status(), and calls back for the commands that have ended.
  void poll();
  // Waits for every command so far.
  void finish();
  std::function<void(const std::string&)> on_error;
  // Whatever `action` throws goes to on_error.
  void report_errors(const std::function<void()>& action) const;
  // If it is set, it is called instead for an input whose refusal names one of its reading keys. Opening the scene
  // with `then` goes on from there.
  std::function<void(const Scene&, const std::string& message, const Then& then)> on_unread_input;
  // Called when an edit has changed the scene's metrics and outputs, once the view has been fitted to them.
  Then on_new_outputs;

  std::string selected;  // an object's name, or none

  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] const SessionStatus& status() const { return status_; }
  [[nodiscard]] bool is_busy() const { return !pending_.empty(); }
  // Whether the scene in status() is the one that view() belongs to.
  [[nodiscard]] bool has_scene() const { return status_.scene && status_.scene->type == view_type_; }
  [[nodiscard]] View& view() { return follows() ? leader_->view_ : view_; }
  // With the present view.
  [[nodiscard]] Scene scene() const;

  // Opens a preset at the quality that suits this machine, a scene, a checkpoint, or an input file. An input file
  // goes into the open scene if that has one, or a stand-in for one, to replace. `then` follows success; a failure
  // changes nothing.
  void open(const std::string& source, const Then& then = {});
  [[nodiscard]] bool replaces_input(const std::string& source) const;
  // The open one as it is now, less what said how to read its last input.
  [[nodiscard]] Scene scene_for_new_input() const;
  // Whether it is a user's data, and not a preset or a file that holds a scene.
  [[nodiscard]] static bool is_data(const std::string& source);
  void fit_quality(Scene& scene) const;
  [[nodiscard]] bool is_opening() const;
  // What is being opened is dropped as soon as it has been read or set up, and the open scene stays.
  void cancel_opening();
  // As open, but it waits, and throws instead of calling on_error.
  void open_or_throw(const std::string& source, const Then& then = {});
  void open(const Scene& scene, const Then& then = {}, Session::MakeRun make = {}, bool plays = true);
  // While the solver is busy with one value of a parameter, only the latest of those that follow is kept.
  void set(const std::string& key, const Value& value, const Then& then = {}, const Changes& with = {});
  // What the run would start again with. Empty if that change is live, or is not valid.
  [[nodiscard]] std::optional<Settings> restarts_with(const std::string& key, const Value& value,
                                                      const Changes& with = {}) const;
  // Points that come while the solver is busy with the last go to it together.
  void paint(Index gesture, const Stroke& stroke);
  void take_back(Index gesture);
  [[nodiscard]] Index new_gesture() { return ++gestures_; }
  // With no change, it plays.
  void restart(std::function<void(Scene&)> change = {}, const Then& then = {});
  void replay();
  // While the solver is busy, only the latest of these is kept.
  void seek(const Moment& moment);
  void toggle_play() { track(session_.play(!status_.playing)); }
  // A multiple of the scene's pace, or 0 for as fast as possible.
  void set_speed(double speed) { speed_ = speed; }
  [[nodiscard]] double speed() const { return speed_; }
  void track(Session::Done done, Then then = {});

 private:
  struct Pending {
    Session::Done done;
    Then then;
    std::string key;                                     // of the parameter that it sets
    std::shared_ptr<const std::optional<Scene>> opened;  // once it has been read, unless it is resumed
    Then after_opening;
  };
  struct Waiting {
    Value value;
    Then then;
    Changes with;
  };

  void begin_opening(const std::string& source, const Then& then);
  // `read` is called on the solver's thread.
  void begin_opening(std::function<Scene()> read, const Then& then, Session::MakeRun make = {}, bool plays = true);
  [[nodiscard]] bool can_be_settled(const Pending& command, const std::string& message) const;
  void send_playback();
  void send_probes();
  void send_stroke();
  void keep_up();
  Then playing_then(const Then& then);

  Session session_;
  SessionStatus status_;
  Controller* leader_ = nullptr;
  View view_;
  const SimulationType* view_type_ = nullptr;
  std::deque<Pending> pending_;
  std::map<std::string, Waiting> waiting_;
  std::shared_ptr<std::atomic<bool>> is_cancelled_ = std::make_shared<std::atomic<bool>>();
  Index gestures_ = 0;
  std::optional<std::pair<Index, Stroke>> unsent_stroke_;
  double speed_ = 1;
  std::tuple<double, bool, double> playback_{-1, false, 0};
  std::vector<Probe> sent_probes_;
  std::optional<Moment> unsent_seek_;
  std::optional<double> followed_time_;
};

}  // namespace dynascope
