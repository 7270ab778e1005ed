#include "app/desktop/sweep_window.h"

#include <QElapsedTimer>
#include <QFileDialog>
#include <QLineEdit>
#include <QProgressBar>

#include <QScreen>
#include "app/desktop/child_failure.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/results/run_folder.h"
#include "sim/sweep/folder.h"

namespace dynascope {
namespace {

constexpr int kLookMilliseconds = 400;

}  // namespace

SweepWindow::SweepWindow(Controller& controller, Document& document, QWidget& parent, QString program)
    : QWidget(&parent, Qt::Window),
      controller_(controller),
      document_(document),
      program_(std::move(program)),
      form_(new SweepForm([this] { count_cases(); })),
      folder_(new QLineEdit(QDir::current().filePath("sweep"))),
      count_(plain_label()),
      start_(new QPushButton("Start")),
      progress_(new QProgressBar),
      error_(new Banner("sweep error", Banner::Kind::Error, document)),
      results_(new SweepResults(controller, [this](const sweep::Case& one) { attempt([&] { open_case(one); }); })) {
  setObjectName("sweep window");
  setWindowTitle("Sweep");
  resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
  folder_->setObjectName("sweep folder");
  folder_->setToolTip("For sweep.csv and the pictures. The same sweep in the same folder goes on where it stopped");
  count_->setObjectName("sweep count");
  start_->setObjectName("sweep start");
  progress_->setFormat("%v of %m");
  auto* open = new QPushButton("Open a sweep…");
  auto* where = new QHBoxLayout;
  where->addWidget(new QLabel("Folder"));
  where->addWidget(folder_);
  auto* side = new QWidget;
  side->setFixedWidth(19 * fontMetrics().height());
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins({});
  column->addWidget(form_);
  column->addLayout(where);
  for (QWidget* widget : std::initializer_list<QWidget*>{count_, start_, progress_, error_}) column->addWidget(widget);
  column->addStretch();
  column->addWidget(open);
  auto* row = new QHBoxLayout(this);
  row->addWidget(side);
  row->addWidget(results_, 1);

  connect(open, &QPushButton::clicked, this, [this] {
    const QString folder = QFileDialog::getExistingDirectory(this, "Open a sweep's folder");
    if (!folder.isEmpty()) attempt([&] { open_folder(folder.toStdString()); });
  });
  connect(start_, &QPushButton::clicked, this, [this] {
    is_stopping_ = is_running();
    is_stopping_ ? process_.terminate() : attempt([this] { start(); });
  });
  connect(&process_, &QProcess::finished, this,
          [this](int code, QProcess::ExitStatus status) { ended(status == QProcess::NormalExit && code == 0); });
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart) ended(false);
  });
  connect(&timer_, &QTimer::timeout, this, [this] { tick(); });
  timer_.start(kLookMilliseconds);
  form_->offer(base_scene());
  count_cases();
}

SweepWindow::~SweepWindow() {
  process_.disconnect(this);
  process_.terminate();
  process_.waitForFinished();
}

void SweepWindow::attempt(const std::function<void()>& action) {
  try {
    error_->hide();
    action();
  } catch (const std::exception& error) {
    error_->announce(error.what());
  }
}

// As a restart would begin it. Looking at one of a sweep's cases does not change what the sweep is of.
Scene SweepWindow::base_scene() const {
  if (kept_scene_ && controller_.status().starts <= kept_until_start_ && document_.history().count() == kept_edits_)
    return *kept_scene_;
  return controller_.scene().from_step(controller_.status().clock.step);
}

void SweepWindow::count_cases() {
  bool is_valid = false;
  try {
    const sweep::Plan plan = form_->plan_for(base_scene());
    QString text = QString(plan.is_fit() ? "A fit of %2, with at most %1 cases." : "%1 cases of %2.")
                       .arg(plan.count())
                       .arg(qt(plan.scene().title.empty() ? plan.scene().type->name : plan.scene().title));
    for (const std::string& warning : plan.warnings()) text += "\n" + qt(warning);
    count_->setText(text);
    is_valid = true;
  } catch (const InputError& error) {
    count_->setText(qt(as_sentence(error.what())));
  }
  start_->setEnabled(is_valid || is_running());
}

void SweepWindow::start() {
  const sweep::Plan plan = form_->plan_for(base_scene());
  if (folder_->text().trimmed().isEmpty()) throw InputError("Name a folder for the results");
  const Path folder = std::filesystem::absolute(folder_->text().toStdString());
  sweep::check_folder(folder, plan, {.may_replace = true});
  const bool replaces = sweep::holds_other_results(folder, plan);
  if (replaces && !confirms(*this, "Replace?", "The folder holds other results. Replace them?")) return;
  sweep::prepare_folder(folder, plan, {replaces});
  results_->begin(plan, folder);
  show_progress();
  start_->setText("Stop");
  process_.start(program_, QStringList{"sweep", qt(Manifest::read(folder).scene()), "--out", qt(folder), "--thumbnails",
                                       "--backend", backend_name(controller_.session().executor().backend())} +
                               form_->arguments());
}

void SweepWindow::ended(bool succeeded) {
  attempt([&] {
    results_->refresh();
    show_progress();
    if (succeeded) progress_->setMaximum(progress_->value());
    if (!succeeded && !is_stopping_)
      throw ResourceError("the sweep failed: " + failure_of(process_, process_.readAllStandardError()));
  });
  start_->setText("Start");
  count_cases();
}

void SweepWindow::tick() {
  if (!isVisible() || !controller_.has_scene() || controller_.is_busy()) return;
  QElapsedTimer taken;
  taken.start();
  controller_.report_errors([this] {
    form_->offer(base_scene());
    count_cases();
    if (!is_running()) return;
    results_->refresh();
    show_progress();
  });
  // A large sweep is slow to read.
  timer_.setInterval(std::max(kLookMilliseconds, 10 * static_cast<int>(taken.elapsed())));
}

void SweepWindow::show_progress() {
  progress_->setMaximum(static_cast<int>(results_->plan()->count()));
  progress_->setValue(static_cast<int>(results_->outcomes().size()));
}

void SweepWindow::open_folder(const Path& folder) {
  if (is_running()) throw InputError("a sweep is still running. Stop it first");
  const sweep::Plan plan = sweep::read_plan(folder);
  keep(plan.scene());
  form_->show_plan(plan, folder);
  folder_->setText(qt(folder));
  results_->begin(plan, folder);
  show_progress();
}

void SweepWindow::study_grid() {
  attempt([this] {
    if (is_running()) throw InputError("a sweep is still running. Stop it first");
    form_->study_grid(base_scene());
    start();
  });
}

void SweepWindow::keep(const Scene& scene) {
  kept_scene_ = scene;
  kept_until_start_ = controller_.status().starts;
  kept_edits_ = document_.history().count();
}

void SweepWindow::open_case(const sweep::Case& one) {
  const sweep::Plan& plan = *results_->plan();
  document_.open_unsaved(plan.scene_of(one), [this, scene = plan.scene()] {
    keep(scene);
    parentWidget()->raise();
    parentWidget()->activateWindow();
  });
}

}  // namespace dynascope
