// Sets sweeps of the open scene up, runs them, and shows their results.
//
// A sweep runs in a `dynascope sweep` of its own, so the main window stays live, and its folder is the same as one made
// by that command.
#pragma once

#include <QProcess>
#include <QTimer>

#include "app/desktop/banner.h"
#include "app/desktop/sweep_form.h"
#include "app/desktop/sweep_results.h"

class QProgressBar;

namespace dynascope {

class SweepWindow : public QWidget {
 public:
  // `program` is the dynascope executable.
  SweepWindow(Controller& controller, Document& document, QWidget& parent, QString program);
  ~SweepWindow() override;

  // Throws InputError if the folder holds no sweep.
  void open_folder(const Path& folder);
  // Sets up a sweep of three resolutions, and starts it.
  void study_grid();
  [[nodiscard]] bool is_running() const { return process_.state() != QProcess::NotRunning; }

 private:
  // Whatever `action` throws goes to the banner.
  void attempt(const std::function<void()>& action);
  [[nodiscard]] Scene base_scene() const;
  void count_cases();
  void start();
  void ended(bool succeeded);
  void tick();
  void show_progress();
  void keep(const Scene& scene);
  void open_case(const sweep::Case& one);

  Controller& controller_;
  Document& document_;
  QString program_;
  // The shown sweep's, until the user opens or changes something in the main window.
  std::optional<Scene> kept_scene_;
  Index kept_until_start_ = 0;
  int kept_edits_ = 0;
  SweepForm* form_;
  QLineEdit* folder_;
  QLabel* count_;
  QPushButton* start_;
  QProgressBar* progress_;
  Banner* error_;
  SweepResults* results_;
  QProcess process_;
  QTimer timer_;
  bool is_stopping_ = false;
};

}  // namespace dynascope
