// The open scene as the user's work: its file, its undo history, and whether it is saved.
#pragma once

#include <QDateTime>
#include <QUndoStack>
#include <QWidget>

#include "app/live/controller.h"
#include "sim/scene/import.h"
#include "sim/scene/registry.h"

namespace dynascope {

// Asks before something is destroyed. Enter and Esc both say No.
bool confirms(QWidget& parent, const QString& title, const QString& question);

class Document {
 public:
  // `parent` owns the dialogs.
  Document(Controller& controller, QWidget& parent);

  // Called once another scene has opened.
  std::function<void()> on_opened;
  // After that, if it was the user who opened it.
  std::function<void()> on_begun;
  // To bring a parameter's control into view.
  std::function<void(const std::string& key)> on_reveal;

  void open_first(const std::string& source);
  // These ask about unsaved work first. A user's data goes to the import dialog.
  void open(const QString& source, bool adds = false);
  // One that `continues` is the open scene with another input. `then` follows success.
  void open_import(Scene scene, const Path& file, bool continues, bool plays, const Controller::Then& then);
  void choose_and_add();
  void open_unsaved(const Scene& scene, const Controller::Then& then);
  void choose_and_open();
  void choose_and_open_folder();
  bool may_discard();
  // It asks too, if edits or branches would go.
  void restart();
  // They return whether the scene was saved.
  bool save();
  bool save_as();

  // Changes that can be undone. Changes to the same thing in quick succession, as in a drag, are one.
  void set_parameter(const std::string& key, const Value& value);
  // `before` is for changes that may have been made already.
  void set_parameters(const QString& description, const Changes& changes, Changes before = {});
  // Of a gesture that has just been painted.
  void remember_stroke(Index gesture, const Stroke& stroke);
  // One that has a geometry starts as a box in the middle of the domain.
  void add_object(const std::string& role);
  void add_objects(const MeshImport& import);
  void duplicate_object(const std::string& name);
  void rename_object(const std::string& from, const std::string& to);
  void toggle_hidden(const std::string& name);
  void take_offer(const Site::Offer& offer);
  void rename_branch(const std::string& from, const std::string& to);
  void set_quality(const std::string& name);
  void change_view(const QString& description, const std::function<void(View&)>& change, bool merges = true);

  [[nodiscard]] QUndoStack& history() { return history_; }
  // Null until a scene has opened.
  [[nodiscard]] const Settings* settings() const { return controller_.status().settings.get(); }
  [[nodiscard]] bool is_modified() const;
  [[nodiscard]] QString name() const;
  [[nodiscard]] static QStringList recent_files();

 private:
  static void add_recent(const QString& path);
  [[nodiscard]] QString choose_file(const QString& title, bool with_scenes) const;
  // By edits of their roles, as one step that can be undone.
  void insert_objects(const std::vector<Edit>& edits);
  // Starts the run again with a changed scene, as a step that can be undone. Throws what `change` does.
  void change_scene(const QString& description, const std::string& selected, const std::function<void(Scene&)>& change);
  void opened(const std::string& source);
  void begin(const QString& path);
  void note_file();
  bool may_restart(bool rebuilds_forms = false);
  bool may_change(const Changes& changes);
  // It can be undone.
  void restart_with(const QString& description, const std::function<void(Scene&)>& change);
  bool apply_drafts();
  void remember(const QString& description, std::function<void()> undo, std::function<void()> redo, bool merges = true);
  // It opens the scene as it is now again, and replays to where it is paused.
  std::function<void()> way_back_to_now();
  void set_back(const std::string& key, const Settings& before);
  std::function<void()> way_back(const std::string& key, bool restarts);
  bool save_to(const QString& path);

  Controller& controller_;
  QWidget& parent_;
  QUndoStack history_;
  QString path_;  // empty unless the scene came from, or went to, a scene file
  QDateTime file_time_;
  Index kept_start_ = -1;  // the SessionStatus::starts of a run whose edits a file holds
};

}  // namespace dynascope
