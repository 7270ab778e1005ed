#include "app/desktop/autosave.h"

#include <QStandardPaths>
#include <QUuid>

#include "app/desktop/qt_text.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;

constexpr qint64 kAfterChangeMilliseconds = 1000;
constexpr qint64 kWhileRunningMilliseconds = 5000;
constexpr const char* kFile = "work.toml";

Path autosave_folder() {
  return Path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString()) / "dynascope" /
         "autosave";
}

}  // namespace

Autosave::Folder Autosave::Folder::claim(const Path& path) {
  auto lock = std::make_unique<QLockFile>(qt(path / "lock"));
  lock->setStaleLockTime(0);  // a lock is stale only once its process has gone
  return {path, lock->tryLock() ? std::move(lock) : nullptr};
}

void Autosave::Folder::remove() {
  if (!lock) return;
  std::error_code ignored;
  fs::remove(path / kFile, ignored);  // first, so that nobody takes it for one left behind
  lock.reset();
  fs::remove_all(path, ignored);
}

Autosave::Autosave(Controller& controller) : controller_(controller) {
  find_left_behind();
  since_saved_.start();
}

Autosave::~Autosave() {
  if (writing_.valid()) writing_.wait();
  if (!controller_.status().has_failed) own_.remove();
}

void Autosave::find_left_behind() {
  left_.reset();
  std::error_code error;
  std::multimap<fs::file_time_type, Path, std::greater<>> folders;
  for (fs::directory_iterator entry(autosave_folder(), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(entry->path() / kFile, missing);
    if (!missing && entry->path() != own_.path) folders.emplace(time, entry->path());
  }
  for (const auto& [time, path] : folders) {
    found_ = Folder::claim(path);
    if (!found_.lock) continue;
    try {
      left_ = read_scene(path / kFile);
      // A copy of a file goes with the folder, so a saved scene must not point to it.
      left_->change_files([&folder = path](Input& file) {
        if (file.path.parent_path() == folder) file.path = folder / "gone" / file.path.filename();
      });
      return;
    } catch (const std::exception&) {
      found_ = {};  // it stays for a day when its input is back
    }
  }
}

void Autosave::adopt() {
  if (writing_.valid()) writing_.wait();
  own_.remove();
  own_ = std::exchange(found_, {});
  find_left_behind();
}

void Autosave::discard() {
  found_.remove();
  find_left_behind();
}

void Autosave::tick() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  try {
    if (writing_.valid()) last_took_ = writing_.get();
    const SessionStatus& status = controller_.status();
    // A replay's step is not yet the one that the user was at.
    if (!controller_.has_scene() || (status.is_seeking && status.scene->opens_at > status.clock.step)) return;
    const Index step = status.fault ? status.last_sound_step : status.clock.step;
    const bool has_changed = status.scene != saved_scene_ || controller_.view() != saved_view_;
    if (!has_changed && step == saved_step_) return;
    const bool is_urgent = status.has_failed && step != saved_step_;
    if (!is_urgent && since_saved_.elapsed() < std::max(has_changed || !status.playing ? kAfterChangeMilliseconds
                                                                                       : kWhileRunningMilliseconds,
                                                        20 * last_took_))
      return;
    since_saved_.start();
    if (!own_.lock) {
      const Path path = autosave_folder() / QUuid::createUuid().toString(QUuid::Id128).toStdString();
      make_folder(path);
      own_ = Folder::claim(path);
    }
    saved_scene_ = status.scene;
    saved_view_ = controller_.view();
    Scene scene = controller_.scene();
    scene.opens_at = saved_step_ = step;
    writing_ = std::async(std::launch::async, [scene, path = own_.path / kFile] {
      QElapsedTimer timer;
      timer.start();
      write_scene(scene, path);
      return timer.elapsed();
    });
  } catch (const std::exception& error) {
    if (!std::exchange(has_complained_, true))
      controller_.on_error(std::string("there is no autosave: ") + error.what());
  }
}

}  // namespace dynascope
