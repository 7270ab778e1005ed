#include "app/desktop/main_window.h"

#include "app/desktop/reading_dialog.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QProgressBar>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>

#include <fmt/format.h>
#include <QFileInfo>
#include <QScopeGuard>
#include "app/desktop/equations_panel.h"
#include "app/desktop/film_panel.h"
#include "app/desktop/layers_panel.h"
#include "app/desktop/metrics_panel.h"
#include "app/desktop/sweep_window.h"
#include "app/desktop/theme.h"
#include "app/desktop/view_panels.h"
#include "sim/base/text.h"
#include "sim/results/shape_export.h"

namespace dynascope {
namespace {

constexpr int kFrameMilliseconds = 16;
constexpr int kRefreshMilliseconds = 100;

QString dropped_file(const QMimeData& data) { return data.urls().size() == 1 ? data.urls().first().toLocalFile() : ""; }

}  // namespace

MainWindow::MainWindow(Backend backend, const std::string& source, const QString& program, QSize size)
    : controller_(backend),
      document_(controller_, *this),
      viewport_(std::make_unique<Viewport>(
          controller_, [this](const std::string& key, const Value& value) { set_from_overlay(key, value); },
          pointer_callbacks())),
      program_(program),
      exports_(controller_, document_, *this, *viewport_, program),
      autosave_(controller_),
      error_(new Banner("error", Banner::Kind::Error, document_)),
      fault_(new Banner("fault", Banner::Kind::Error, document_)),
      obstacle_(new Banner("obstacle", Banner::Kind::Error, document_)),
      sites_(new Banner("sites", Banner::Kind::Hint, document_)),
      recovery_(new Banner("recovery", Banner::Kind::Hint, document_)),
      display_path_(new QLabel),
      toolbar_(addToolBar("Toolbar")) {
  setAcceptDrops(true);
  resize(size.boundedTo(screen()->availableSize()));
  add_centre();
  add_docks();
  add_menus();
  add_opening_bar();
  display_path_->setObjectName("display path");
  display_path_->setTextFormat(Qt::PlainText);
  display_path_->setMinimumWidth(1);
  statusBar()->addPermanentWidget(display_path_);

  controller_.on_error = [this](const std::string& message) { error_->announce(message); };
  controller_.on_unread_input = [this](const Scene& scene, const std::string& message, const Controller::Then& then) {
    auto* dialog =
        new ReadingDialog(*this, scene, message, [this, then](const Scene& read) { controller_.open(read, then); });
    // Once this window is up.
    QTimer::singleShot(0, dialog, &QDialog::open);
  };
  document_.on_opened = controller_.on_new_outputs = [this] { scene_opened(); };
  document_.on_begun = [this] {
    // In a turn of its own, since the forms have just been built in this one.
    if (!start_page_->isHidden()) QTimer::singleShot(0, this, [this] { show_start_page(false); });
    viewport_->take_tool("");
  };
  document_.on_reveal = [this](const std::string& key) {
    parameters_->parentWidget()->show();
    parameters_->parentWidget()->raise();
    parameters_->reveal(key);
  };
  connect(&document_.history(), &QUndoStack::indexChanged, error_, &Banner::hide);
  document_.open_first(source);
  offer_recovery();
  timer_.setTimerType(Qt::PreciseTimer);
  connect(&timer_, &QTimer::timeout, this, [this] { tick(); });
  timer_.start(kFrameMilliseconds);
}

// Qt would destroy the children after our members, which they still refer to.
MainWindow::~MainWindow() {
  comparison_.reset();
  viewport_.reset();
  for (const Panel* panel : panels_) delete panel;
}

void MainWindow::set_from_overlay(const std::string& key, const Value& value) {
  if (!controller_.restarts_with(key, value)) return document_.set_parameter(key, value);
  // That may ask a question, which must wait until the picture is drawn, and come once in a drag.
  QTimer::singleShot(0, this, [=, this] {
    if (QApplication::activeModalWidget() == nullptr) document_.set_parameter(key, value);
  });
}

Pointer::Callbacks MainWindow::pointer_callbacks() {
  return {[this](Index gesture, const Stroke& stroke) { document_.remember_stroke(gesture, stroke); },
          [this](const Changes& picked) { document_.set_parameters("Values from the map", picked); },
          [this](const Probe& probe) {
            probes_->add(probe);
            statusBar()->clearMessage();
            for (QWidget* dock : std::initializer_list<QWidget*>{probes_->parentWidget(), metrics_}) {
              dock->show();
              dock->raise();
            }
          },
          [this](const std::string& description, const Changes& before, const Changes& after) {
            controller_.report_errors([&] { document_.set_parameters(qt(description), after, before); });
          },
          [this](const Site& site) { menu_for(site, document_, *this)->popup(QCursor::pos()); }};
}

void MainWindow::compare(const std::string& branch) {
  comparison_.reset();
  timeline_->show_compared(branch);
  if (branch.empty()) return;
  comparison_ = std::make_unique<Comparison>(controller_, branch, pointer_callbacks());
  comparison_->controller.on_error = controller_.on_error;
  pictures_->addWidget(&comparison_->viewport);
  pictures_->setSizes({width(), width()});
}

std::vector<BranchResults> MainWindow::plotted_branches() const {
  std::vector<BranchResults> branches = {controller_.status().results};
  // The one beside it may have run further meanwhile.
  for (const BranchResults& other : controller_.status().others) {
    const bool is_beside = comparison_ && comparison_->branch == other.name && comparison_->controller.has_scene();
    branches.push_back(is_beside ? comparison_->controller.status().results : other);
  }
  return branches;
}

void MainWindow::offer_recovery() {
  const std::optional<Scene>& left = autosave_.left_behind();
  recovery_->announce(left ? fmt::format("Dynascope stopped while “{}” was open, at step {}. That work was kept",
                                         left->title.empty() ? left->type->name : left->title,
                                         left->opens_at.value_or(0))
                           : "");
}

void MainWindow::add_centre() {
  recovery_->add_button("Recover it", [this] {
    if (const std::optional<Scene> left = autosave_.left_behind()) {
      document_.open_unsaved(*left, [this] {
        document_.history().resetClean();
        autosave_.adopt();
        offer_recovery();
      });
    }
  });
  recovery_->add_button("Discard it", [this] {
    if (confirms(*this, "Discard?", "Discard the work that was kept? This cannot be undone.")) autosave_.discard();
    offer_recovery();
  });
  recovery_->add_button("Later", [this] { recovery_->hide(); });
  error_->add_button("Close", [this] { error_->hide(); });
  fault_->add_button("Back to the last snapshot",
                     [this] { controller_.track(controller_.session().rewind_to_snapshot()); });
  fault_->add_button("Replay to before the fault",
                     [this] { controller_.track(controller_.session().replay_to_before_fault()); });
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(1);
  column->addWidget(error_);
  column->addWidget(fault_);
  column->addWidget(obstacle_);
  column->addWidget(sites_);
  column->addWidget(recovery_);
  start_page_ = new StartPage({[this](const QString& source) { document_.open(source); },
                               [this] { document_.choose_and_open(); }, [this] { show_start_page(false); }});
  start_page_->hide();
  pictures_ = new QSplitter;
  pictures_->setChildrenCollapsible(false);
  pictures_->addWidget(viewport_.get());
  auto* row = new QHBoxLayout;
  row->addWidget(start_page_, 7);
  row->addWidget(pictures_, 3);
  column->addLayout(row, 1);
  timeline_ = new TimelinePanel(controller_, document_, [this](const std::string& branch) {
    controller_.report_errors([&] { compare(branch); });
  });
  column->addWidget(timeline_);
  panels_.push_back(timeline_);
  setCentralWidget(centre);
  viewport_->setFocus();
}

void MainWindow::add_docks() {
  const auto dock = [this](const QString& title, QWidget* contents, Qt::DockWidgetArea area) {
    auto* holder = new QDockWidget(title, this);
    holder->setObjectName(title);
    holder->setWidget(contents);
    // Its tab, or what is in it, says what it is.
    holder->setTitleBarWidget(new QWidget);
    addDockWidget(area, holder);
    if (auto* panel = dynamic_cast<Panel*>(contents)) panels_.push_back(panel);
    return holder;
  };
  const FrameSource frame = [this] {
    return viewport_->picture() != nullptr ? &viewport_->picture()->frame() : nullptr;
  };
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  QDockWidget* objects = dock("Objects", objects_ = new ObjectTree(controller_, document_), Qt::RightDockWidgetArea);
  QDockWidget* parameters =
      dock("Parameters", parameters_ = new ParametersPanel(controller_, document_), Qt::RightDockWidgetArea);
  tabifyDockWidget(parameters, dock("Layers", new LayersPanel(controller_, document_, frame), Qt::RightDockWidgetArea));
  probes_ = new ProbesPanel(controller_, document_, frame);
  tabifyDockWidget(parameters, dock("Probes", probes_, Qt::RightDockWidgetArea));
  tabifyDockWidget(parameters, dock("View", new ViewPanel(controller_, document_), Qt::RightDockWidgetArea));
  tabifyDockWidget(parameters, dock("Brush", new BrushPanel(controller_, document_), Qt::RightDockWidgetArea));
  tabifyDockWidget(parameters, dock("Film", new FilmPanel(controller_, document_, [this] { exports_.video(); }),
                                    Qt::RightDockWidgetArea));
  equations_ = dock("Equations", new EquationsPanel(controller_, document_), Qt::BottomDockWidgetArea);
  metrics_ = dock("Metrics", new MetricsPanel(controller_, document_, [this] { return plotted_branches(); }),
                  Qt::BottomDockWidgetArea);
  // On a small screen, the bottom has only the height for plots.
  const bool is_small = height() < 800;
  is_small ? tabifyDockWidget(objects, equations_) : tabifyDockWidget(equations_, metrics_);
  parameters->raise();
  resizeDocks({parameters}, {fontMetrics().averageCharWidth() * (is_small ? 50 : 58)}, Qt::Horizontal);
  resizeDocks({objects, parameters}, {height() / 6, height() * 5 / 6}, Qt::Vertical);
  resizeDocks({metrics_}, {height() / (is_small ? 7 : 5)}, Qt::Vertical);
}

void MainWindow::add_opening_bar() {
  auto* progress = new QProgressBar;
  progress->setRange(0, 0);
  progress->setMaximumSize(160, fontMetrics().height());
  auto* cancel = new QToolButton;
  cancel->setText("Cancel");
  cancel->setObjectName("cancel opening");
  cancel->setMaximumHeight(fontMetrics().height() + 2);
  connect(cancel, &QToolButton::clicked, this, [this] { controller_.cancel_opening(); });
  opening_ = new QWidget;
  auto* row = new QHBoxLayout(opening_);
  row->setContentsMargins(4, 0, 0, 0);
  for (QWidget* widget : std::initializer_list<QWidget*>{new QLabel("Setting up…"), progress, cancel})
    row->addWidget(widget);
  statusBar()->addWidget(opening_);
  opening_->hide();
  since_idle_.start();
}

void MainWindow::show_start_page(bool is_shown) {
  if (start_page_->isHidden() != is_shown) return;
  // Or each panel that comes or goes would resize the picture, and have it drawn again.
  viewport_->hide();
  const auto show_picture = qScopeGuard([this, is_shown] {
    viewport_->show();
    is_shown ? start_page_->setFocus() : viewport_->setFocus();
  });
  start_page_->setVisible(is_shown);
  if (!is_shown) {
    for (QWidget* widget : std::exchange(behind_start_page_, {})) widget->show();
    restoreState(property("layout").toByteArray());
    return show_equations();
  }
  setProperty("layout", saveState());
  QList<QWidget*> others{toolbar_, timeline_};
  for (QDockWidget* dock : findChildren<QDockWidget*>()) others << dock;
  for (QWidget* widget : std::as_const(others)) {
    if (widget->isHidden() && widget->testAttribute(Qt::WA_WState_ExplicitShowHide)) continue;
    behind_start_page_ << widget;
    widget->hide();
  }
}

void MainWindow::scene_opened() {
  error_->hide();
  for (Panel* panel : panels_) panel->rebuild();
  if (start_page_->isHidden()) show_equations();
  refresh();
}

void MainWindow::show_equations() {
  const bool has_text = controller_.status().settings->schema().declarations() != nullptr;
  equations_->toggleViewAction()->setEnabled(has_text);
  if (equations_->isHidden() != has_text && isVisible()) return;
  equations_->setVisible(has_text);
  if (has_text) equations_->raise();
  if (has_text)
    resizeDocks({equations_},
                {dockWidgetArea(equations_) == Qt::BottomDockWidgetArea ? height() / 4 : height() * 2 / 5},
                Qt::Vertical);
}

void MainWindow::tick() {
  controller_.poll();
  const SessionStatus& status = controller_.status();
  if (comparison_ && (comparison_->starts != status.starts ||
                      std::ranges::count(status.others, comparison_->branch, &BranchResults::name) == 0))
    compare("");
  viewport_->scale_with(comparison_ ? &comparison_->viewport : nullptr);
  viewport_->tick();
  if (comparison_) {
    comparison_->controller.poll();
    comparison_->viewport.scale_with(viewport_.get());
    comparison_->viewport.tick();
  }
  if (since_refresh_.elapsed() >= kRefreshMilliseconds) refresh();
}

void MainWindow::refresh() {
  since_refresh_.start();
  if (!controller_.is_opening()) since_idle_.start();
  opening_->setVisible(since_idle_.elapsed() > 2 * kRefreshMilliseconds);
  if (!controller_.has_scene()) return;
  const SessionStatus& status = controller_.status();
  std::vector<std::string> named;
  for (const Banner* banner : {error_, fault_, obstacle_}) std::ranges::copy(banner->keys(), std::back_inserter(named));
  parameters_->mark(named);
  for (Panel* panel : panels_) panel->refresh();
  const char* advice = status.has_failed ? ". Your work is kept, and the next start will offer it back"
                                         : ". A change of parameter is made at the last snapshot";
  fault_->announce(status.fault ? *status.fault + advice : "");
  obstacle_->announce(status.sites.empty() ? status.obstacle : "");
  sites_->announce(status.sites.empty()
                       ? ""
                       : fmt::format("Click a ringed {} in the view to say what it is. The run waits for that",
                                     lower_case(status.sites[0].label)));
  sites_->setToolTip(tooltip_text(status.obstacle));
  fault_->enable_buttons(!status.has_failed);
  autosave_.tick();
  export_mesh_->setEnabled(has_shapes(*status.scene->type));
  if (const QString next = status.playing ? "Pause" : "Play"; play_->text() != next) {
    play_->setText(next);
    play_->setIcon(icon(next.toLower()));
  }
  const Settings& brush = controller_.view().brush;
  paint_->setEnabled(brush.schema().has("on"));
  paint_->setChecked(paint_->isEnabled() && brush.flag("on"));
  setWindowTitle(document_.name() + "[*] – Dynascope");
  setWindowModified(document_.is_modified());
  if (const LivePicture* picture = viewport_->picture()) {
    const std::string processor = controller_.session().executor().on_gpu() ? gpu_info().name + " · " : "";
    display_path_->setText(qt(processor + picture->path().name() + ": " + picture->path().why));
  }
}

SweepWindow& MainWindow::show_sweeps() {
  if (!sweeps_) sweeps_ = std::make_unique<SweepWindow>(controller_, document_, *this, program_);
  sweeps_->show();
  sweeps_->raise();
  sweeps_->activateWindow();
  return *sweeps_;
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const bool is_sweeping = sweeps_ && sweeps_->is_running();
  event->setAccepted((!is_sweeping || confirms(*this, "Stop the sweep?",
                                               "A sweep is running. Stop it? Its finished cases are kept.")) &&
                     document_.may_discard());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->acceptProposedAction();
  // After the drop has ended: opening may ask a question, and the other program is waiting.
  QTimer::singleShot(0, this, [this, file = dropped_file(*event->mimeData())] {
    if (!QFileInfo::exists(file + "/sweep.json")) return document_.open(file);
    controller_.report_errors([&] { show_sweeps().open_folder(file.toStdString()); });
  });
}

}  // namespace dynascope
