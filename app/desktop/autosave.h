// Keeps the open scene and its step on disk, so that a window that was killed can give them back.
//
// Each window has a folder, which it locks. One that nobody locks was left by a window that did not close.
#pragma once

#include <QElapsedTimer>
#include <QLockFile>

#include "app/live/controller.h"

namespace dynascope {

class Autosave {
 public:
  explicit Autosave(Controller& controller);
  // Removes its folder, unless the run has failed.
  ~Autosave();
  Autosave(const Autosave&) = delete;
  Autosave& operator=(const Autosave&) = delete;

  // Call often. It writes on another thread, when there is something new.
  void tick();

  // The latest scene that was left behind, if any is not yet recovered or discarded.
  [[nodiscard]] const std::optional<Scene>& left_behind() const { return left_; }
  // Once that has opened: its folder becomes this window's.
  void adopt();
  void discard();

 private:
  struct Folder {
    Path path;
    std::unique_ptr<QLockFile> lock;

    // With no lock if another window has it.
    static Folder claim(const Path& path);
    void remove();
  };

  void find_left_behind();

  Controller& controller_;
  Folder own_;
  Folder found_;
  std::optional<Scene> left_;
  std::shared_ptr<const Scene> saved_scene_;
  View saved_view_;
  Index saved_step_ = -1;
  QElapsedTimer since_saved_;
  qint64 last_took_ = 0;
  bool has_complained_ = false;
  std::future<qint64> writing_;
};

}  // namespace dynascope
