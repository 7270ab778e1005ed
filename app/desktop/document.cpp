#include "app/desktop/document.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QSettings>

#include "app/desktop/draft_editor.h"
#include "app/desktop/import_dialog.h"
#include "app/desktop/qt_text.h"
#include "sim/base/text.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

constexpr int kMaxRecentFiles = 10;

// A change that has already been made when it is pushed.
class Change : public QUndoCommand {
 public:
  Change(const QString& description, std::function<void()> undo, std::function<void()> redo, bool merges)
      : QUndoCommand(description), undo_(std::move(undo)), redo_(std::move(redo)), merges_(merges) {
    age_.start();
  }

  [[nodiscard]] int id() const override { return merges_ ? 1 : -1; }
  void undo() override { undo_(); }
  void redo() override {
    if (!std::exchange(is_fresh_, false)) redo_();
  }
  bool mergeWith(const QUndoCommand* later) override {
    constexpr int kSameGestureMilliseconds = 1000;
    if (later->text() != text() || age_.restart() > kSameGestureMilliseconds) return false;
    redo_ = static_cast<const Change*>(later)->redo_;
    return true;
  }

 private:
  std::function<void()> undo_;
  std::function<void()> redo_;
  bool merges_;
  QElapsedTimer age_;
  bool is_fresh_ = true;
};

// Undoing a change of view leaves the camera where the user has since put it, unless the change moved it.
void restore(View& view, const View& from, const View& to) {
  if (from.layers != to.layers) view.layers = to.layers;
  if (from.probes != to.probes) view.probes = to.probes;
  view.hidden = to.hidden;
  view.film = to.film;
  view.keys = to.keys;
  view.plots = to.plots;
  for (const Parameter& parameter : view.settings.schema().parameters()) {
    const std::string& key = parameter.key;
    if (from.settings[key] != to.settings[key]) view.settings.set(key, to.settings[key]);
  }
}

std::vector<DraftEditor*> drafts_in(const QWidget& window) {
  std::vector<DraftEditor*> drafts;
  for (QPlainTextEdit* box : window.findChildren<QPlainTextEdit*>()) {
    if (auto* editor = dynamic_cast<DraftEditor*>(box); editor != nullptr && editor->has_draft())
      drafts.push_back(editor);
  }
  return drafts;
}

// A shortcut or a toolbar's button leaves the focus in a field, which takes up what was typed only on losing it.
void finish_typing() {
  if (auto* field = qobject_cast<QLineEdit*>(QApplication::focusWidget())) field->clearFocus();
}

int ask(QWidget& parent, const QString& title, const QString& question, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton harmless) {
  QMessageBox box(QMessageBox::Warning, title, question, buttons, &parent);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(harmless);
  return box.exec();
}

}  // namespace

bool confirms(QWidget& parent, const QString& title, const QString& question) {
  return ask(parent, title, question, QMessageBox::Yes | QMessageBox::No, QMessageBox::No) == QMessageBox::Yes;
}

Document::Document(Controller& controller, QWidget& parent) : controller_(controller), parent_(parent) {}

QStringList Document::recent_files() { return QSettings().value("recent").toStringList(); }

void Document::add_recent(const QString& path) {
  QStringList files = recent_files();
  files.removeAll(path);
  files.prepend(path);
  QSettings().setValue("recent", files.mid(0, kMaxRecentFiles));
}

QString Document::name() const {
  if (!path_.isEmpty()) return QFileInfo(path_).fileName();
  return controller_.has_scene() ? qt(controller_.status().scene->title) : "";
}

void Document::opened(const std::string& source) {
  const QString file = is_preset(source) ? "" : QFileInfo(qt(source)).absoluteFilePath();
  if (!file.isEmpty()) add_recent(file);
  begin(extension_of(source) == ".toml" ? file : "");
}

void Document::begin(const QString& path) {
  path_ = path;
  history_.clear();
  note_file();
  controller_.selected.clear();
  on_opened();
  on_begun();
  for (const DraftEditor* draft : drafts_in(parent_)) draft->revert();
}

void Document::note_file() {
  file_time_ = QFileInfo(path_).lastModified();
  const SessionStatus& status = controller_.status();
  kept_start_ = status.scene->edits.empty() ? -1 : status.starts;
}

void Document::open_unsaved(const Scene& scene, const Controller::Then& then) {
  if (!may_discard()) return;
  controller_.open(scene, [this, then] {
    begin({});
    if (then) then();
  });
}

void Document::open_first(const std::string& source) {
  controller_.open_or_throw(source, [this, source] { opened(source); });
}

void Document::open(const QString& source, bool adds) {
  if (Controller::is_data(source.toStdString())) {
    return controller_.report_errors([&] {
      (new ImportDialog(parent_, controller_, *this, QFileInfo(source).absoluteFilePath().toStdString(), adds))->open();
    });
  }
  if (may_discard()) controller_.open(source.toStdString(), [this, source] { opened(source.toStdString()); });
}

QString Document::choose_file(const QString& title, bool with_scenes) const {
  QString patterns = with_scenes ? "*.toml *.h5 *.png" : "";
  for (const SimulationType& type : simulation_types()) {
    for (const InputKind& kind : type.input.kinds) {
      if (!patterns.contains(qt(kind.extension)))
        patterns += " *" + qt(kind.extension) + " *" + qt(kind.extension).toUpper();
    }
  }
  const QString kinds = with_scenes ? "Scenes, checkpoints and inputs" : "Inputs";
  return QFileDialog::getOpenFileName(
      &parent_, title, QFileInfo(path_.isEmpty() ? recent_files().value(0) : path_).path(),
      kinds + " (" + patterns.trimmed() + ");;All files (*)", nullptr, QFileDialog::HideNameFilterDetails);
}

void Document::choose_and_open() {
  if (const QString file = choose_file("Open", true); !file.isEmpty()) open(file);
}

void Document::choose_and_add() {
  if (const QString file = choose_file("Add a file", false); !file.isEmpty()) open(file, true);
}

void Document::choose_and_open_folder() {
  const QString folder =
      QFileDialog::getExistingDirectory(&parent_, "Open a folder of clouds", QFileInfo(path_).path());
  if (!folder.isEmpty()) open(folder);
}

bool Document::is_modified() const { return !history_.isClean() || !drafts_in(parent_).empty(); }

bool Document::may_discard() {
  finish_typing();
  controller_.finish();
  if (!controller_.has_scene() || !is_modified()) return true;
  const int answer = ask(parent_, "Unsaved changes", "Save your changes to “" + name() + "”?",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool Document::may_restart(bool rebuilds_forms) {
  const SessionStatus& status = controller_.status();
  if (!controller_.has_scene()) return true;
  const Schema& schema = status.settings->schema();
  // A value that has been set stays, as the new start's. When it was set matters only once a file has recorded that.
  const auto count = std::ranges::count_if(status.scene->edits, [&](const Edit& edit) {
    return kept_start_ == status.starts || edit.key.empty() || edit.step > status.clock.step ||
           (schema.has(edit.key) && schema[edit.key].is_counter);
  });
  QStringList losses;
  if (count > 0) losses << "its recorded strokes, doses and timed changes";
  if (!status.others.empty()) losses << "its other branches";
  if (rebuilds_forms && std::ranges::any_of(drafts_in(parent_), &DraftEditor::is_in_form))
    losses << "the text that you have not applied";
  return losses.empty() || confirms(parent_, "Restart?",
                                    "That restarts the run with the present values, and drops " +
                                        losses.join(", and ") + ". This cannot be undone. Go on?" +
                                        (count > 0 ? "\n\nRun → Replay with edits starts again and keeps them." : ""));
}

void Document::restart() {
  if (!may_restart()) return;
  const bool changes_scene =
      controller_.has_scene() && (!controller_.status().scene->edits.empty() || !controller_.status().others.empty());
  controller_.restart({}, [this, changes_scene] {
    if (changes_scene) history_.resetClean();
  });
}

bool Document::apply_drafts() {
  if (drafts_in(parent_).empty()) return true;
  const int answer = ask(parent_, "Text not applied",
                         "You have typed text that is not applied yet. Apply it before saving, or ignore it? If it is "
                         "ignored, it is not in the file.",
                         QMessageBox::Apply | QMessageBox::Ignore | QMessageBox::Cancel, QMessageBox::Apply);
  if (answer != QMessageBox::Apply) return answer == QMessageBox::Ignore;
  for (const DraftEditor* draft : drafts_in(parent_)) draft->apply();
  controller_.finish();
  if (drafts_in(parent_).empty()) return true;
  controller_.on_error("the scene is not saved, since the text could not be applied. Mend it or revert it");
  return false;
}

bool Document::save() {
  if (path_.isEmpty()) return save_as();
  const QDateTime changed = QFileInfo(path_).lastModified();
  return (!changed.isValid() || changed == file_time_ ||
          confirms(parent_, "Replace?", name() + " has been changed by another program. Replace it?")) &&
         save_to(path_);
}

bool Document::save_as() {
  QFileDialog dialog(&parent_, "Save the scene", path_.isEmpty() ? "my-scene.dynascope.toml" : path_,
                     "Scenes (*.toml)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("toml");
  return dialog.exec() == QDialog::Accepted && save_to(dialog.selectedFiles().first());
}

bool Document::save_to(const QString& path) {
  finish_typing();
  controller_.finish();
  if (!controller_.has_scene() || !apply_drafts()) return false;
  const SessionStatus& status = controller_.status();
  controller_.view().settings.set(
      "opens_at", status.fault ? status.last_sound_step : status.sought_step.value_or(status.clock.step));
  try {
    write_scene(controller_.scene(), path.toStdString());
  } catch (const std::exception& error) {
    controller_.on_error(error.what());
    return false;
  }
  path_ = QFileInfo(path).absoluteFilePath();
  add_recent(path_);
  history_.setClean();
  note_file();
  return true;
}

void Document::remember(const QString& description, std::function<void()> undo, std::function<void()> redo,
                        bool merges) {
  history_.push(new Change(description, std::move(undo), std::move(redo), merges));
}

std::function<void()> Document::way_back_to_now() {
  Scene scene = controller_.scene();
  const SessionStatus& status = controller_.status();
  const Index step = status.playing ? 0 : status.fault ? status.last_sound_step : status.clock.step;
  return [this, scene, step]() mutable {
    scene.view.settings = controller_.view().settings;
    scene.view.settings.set("opens_at", step);
    controller_.open(scene, on_opened, {}, controller_.status().playing);
  };
}

std::function<void()> Document::way_back(const std::string& key, bool restarts) {
  const SessionStatus& status = controller_.status();
  if (restarts && !status.playing && status.clock.step > 0) return way_back_to_now();
  const Settings& settings = *status.settings;
  if (settings.schema().is_role_key(key) && !restarts) {
    const std::string& name = settings.schema()[key].object;
    Changes with;
    for (const Parameter& parameter : settings.schema().parameters()) {
      if (parameter.object == name && parameter.key != key)
        with.emplace_back(parameter.key.substr(name.size() + 1), settings[parameter.key]);
    }
    return [this, key, role = settings[key], with] { controller_.set(key, role, {}, with); };
  }
  // What a text declares is restored with the text.
  const std::string holder = settings.schema()[key].is_declared ? settings.schema().declarations()->key : key;
  return [this, holder, restarts, settings, type = controller_.status().scene->type, view = controller_.view()] {
    if (!restarts || (controller_.status().scene->type == type && !settings.schema().is_role_key(holder)))
      return set_back(holder, settings);
    // Other outputs have taken their own settings and layers with them.
    Scene scene = controller_.scene().from_step(0);
    scene.type = type;
    scene.parameters = settings;
    scene.view = view;
    scene.view.settings.set("opens_at", Index{0});
    controller_.open(scene, on_opened, {}, controller_.status().playing);
  };
}

// Setting an object's key may have changed another, which says which of several holds.
void Document::set_back(const std::string& key, const Settings& before) {
  controller_.set(key, before[key], [=, this] {
    const Parameter& parameter = before.schema()[key];
    for (const std::string& own : {parameter.chosen_by, parameter.turns_on}) {
      const std::string other = parameter.object + "." + own;
      if (before.schema().has(other) && (*settings())[other] != before[other]) controller_.set(other, before[other]);
    }
  });
}

bool Document::may_change(const Changes& changes) {
  const SessionStatus& status = controller_.status();
  const SimulationType& type = *status.scene->type;
  for (const auto& [key, value] : changes) {
    if (const std::optional<Settings> restarted = controller_.restarts_with(key, value))
      return may_restart(&type_for(type, *restarted) != &type);
  }
  return true;
}

void Document::set_parameter(const std::string& key, const Value& value) {
  // The status is refreshed while a question is open.
  const std::shared_ptr<const Settings> settings = controller_.status().settings;
  const Schema& schema = settings->schema();
  if (!schema.has(key) || !may_change({{key, value}})) return;
  controller_.set(
      key, value,
      [=, this, label = qt(schema[key].label), undo = way_back(key, controller_.restarts_with(key, value).has_value()),
       merges = !schema[key].is_text && !schema[key].is_counter && !schema.is_role_key(key)] {
        remember(label + " (" + qt(key) + ")", undo, [=, this] { controller_.set(key, value); }, merges);
      });
}

void Document::set_parameters(const QString& description, const Changes& changes, Changes before) {
  if (!may_change(changes)) return;
  for (const auto& [key, value] : before.empty() ? changes : Changes{})
    before.emplace_back(key, (*controller_.status().settings)[key]);
  const auto apply = [this](const Changes& wanted) {
    for (const auto& [key, value] : wanted) controller_.set(key, value);
  };
  apply(changes);
  remember(description, [=] { apply(before); }, [=] { apply(changes); }, false);
}

void Document::remember_stroke(Index gesture, const Stroke& stroke) {
  remember(
      "Stroke", [=, this] { controller_.take_back(gesture); }, [=, this] { controller_.paint(gesture, stroke); },
      false);
}

void Document::restart_with(const QString& description, const std::function<void(Scene&)>& change) {
  controller_.restart(change, [=, this, before = *controller_.status().settings] {
    remember(
        description, [=, this] { controller_.restart([before](Scene& scene) { scene.parameters = before; }); },
        [=, this] { controller_.restart(change); }, false);
  });
}

void Document::set_quality(const std::string& name) {
  if (may_restart()) restart_with("Quality", [name](Scene& scene) { scene.set_quality(name); });
}

void Document::change_view(const QString& description, const std::function<void(View&)>& change, bool merges) {
  const View before = controller_.view();
  change(controller_.view());
  const View after = controller_.view();
  remember(
      description, [=, this] { restore(controller_.view(), after, before); },
      [=, this] { restore(controller_.view(), before, after); }, merges);
}

}  // namespace dynascope
