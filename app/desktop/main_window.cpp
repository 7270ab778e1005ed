#include "app/desktop/main_window.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>

#include "app/desktop/equations_panel.h"
#include "app/desktop/metrics_panel.h"
#include "app/desktop/parameters_panel.h"
#include "app/desktop/view_panels.h"
#include "sim/io/shape_export.h"

namespace dynascope {
namespace {

constexpr int kFrameMilliseconds = 16;
constexpr int kRefreshMilliseconds = 100;

QString dropped_file(const QMimeData& data) { return data.urls().size() == 1 ? data.urls().first().toLocalFile() : ""; }

}  // namespace

MainWindow::MainWindow(Backend backend, const std::string& source, const QString& program)
    : controller_(backend),
      document_(controller_, *this),
      viewport_(std::make_unique<Viewport>(
          controller_, [this](const std::string& key, const Value& value) { document_.set_parameter(key, value); },
          Pointer::Callbacks{
              [this](Index gesture, const Stroke& stroke) { document_.remember_stroke(gesture, stroke); },
              [this](const Changes& picked) { document_.set_parameters("Values from the map", picked); }})),
      exports_(controller_, *this, *viewport_, program),
      error_(new Banner("error")),
      fault_(new Banner("fault")),
      display_path_(new QLabel),
      toolbar_(addToolBar("Toolbar")) {
  setAcceptDrops(true);
  resize(QSize(1560, 940).boundedTo(screen()->availableSize()));
  add_centre();
  add_docks();
  add_menus();
  display_path_->setObjectName("display path");
  display_path_->setTextFormat(Qt::PlainText);
  display_path_->setMinimumWidth(1);
  statusBar()->addPermanentWidget(display_path_);

  controller_.on_error = [this](const std::string& message) { error_->announce(message); };
  document_.on_opened = controller_.on_new_outputs = [this] { scene_opened(); };
  connect(&document_.history(), &QUndoStack::indexChanged, error_, &Banner::hide);
  document_.open_first(source);
  timer_.setTimerType(Qt::PreciseTimer);
  connect(&timer_, &QTimer::timeout, this, [this] { tick(); });
  timer_.start(kFrameMilliseconds);
}

// Qt would destroy the children after our members, which they still refer to.
MainWindow::~MainWindow() {
  viewport_.reset();
  for (const Panel* panel : panels_) delete panel;
}

void MainWindow::add_centre() {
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
  column->addWidget(viewport_.get(), 1);
  setCentralWidget(centre);
  viewport_->setFocus();
}

void MainWindow::add_docks() {
  const auto dock = [this](const QString& title, QWidget* contents, Qt::DockWidgetArea area) {
    auto* holder = new QDockWidget(title, this);
    holder->setObjectName(title);
    holder->setWidget(contents);
    addDockWidget(area, holder);
    if (auto* panel = dynamic_cast<Panel*>(contents)) panels_.push_back(panel);
    return holder;
  };
  const auto shown_range = [this](const Layer& layer) -> std::optional<std::pair<double, double>> {
    if (viewport_->picture() == nullptr) return std::nullopt;
    for (const Drawable& drawn : drawables(viewport_->picture()->frame(), controller_.view())) {
      if (drawn.layer->name == layer.name && drawn.legend)
        return std::minmax({drawn.legend->value_at(0), drawn.legend->value_at(1)});
    }
    return std::nullopt;
  };
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  QDockWidget* gallery =
      dock("Presets", new Gallery([this](const QString& preset) { document_.open(preset); }), Qt::LeftDockWidgetArea);
  QDockWidget* parameters = dock("Parameters", new ParametersPanel(controller_, document_), Qt::RightDockWidgetArea);
  tabifyDockWidget(parameters,
                   dock("Layers", new LayersPanel(controller_, document_, shown_range), Qt::RightDockWidgetArea));
  tabifyDockWidget(parameters, dock("View", new ViewPanel(controller_, document_), Qt::RightDockWidgetArea));
  tabifyDockWidget(parameters, dock("Brush", new BrushPanel(controller_, document_), Qt::RightDockWidgetArea));
  equations_ = dock("Equations", new EquationsPanel(controller_, document_), Qt::BottomDockWidgetArea);
  QDockWidget* metrics = dock("Metrics", new MetricsPanel(controller_, document_), Qt::BottomDockWidgetArea);
  tabifyDockWidget(equations_, metrics);
  // A small screen, or a large scale factor, has no room for a third column.
  if (width() < 1200) tabifyDockWidget(parameters, gallery);
  parameters->raise();
  resizeDocks({parameters}, {fontMetrics().averageCharWidth() * 60}, Qt::Horizontal);
  resizeDocks({metrics}, {height() / 5}, Qt::Vertical);
}

void MainWindow::scene_opened() {
  error_->hide();
  for (Panel* panel : panels_) panel->rebuild();
  const bool has_text = controller_.status().settings->schema().declarations() != nullptr;
  equations_->toggleViewAction()->setEnabled(has_text);
  if (equations_->isHidden() == has_text || !isVisible()) {
    equations_->setVisible(has_text);
    if (has_text) equations_->raise();
    if (has_text) resizeDocks({equations_}, {height() / 4}, Qt::Vertical);
  }
  refresh();
}

void MainWindow::tick() {
  controller_.poll();
  viewport_->tick();
  if (since_refresh_.elapsed() >= kRefreshMilliseconds) refresh();
}

void MainWindow::refresh() {
  since_refresh_.start();
  if (!controller_.has_scene()) return;
  const SessionStatus& status = controller_.status();
  for (Panel* panel : panels_) panel->refresh();
  fault_->announce(status.fault ? *status.fault + ". A change of parameter is made at the last snapshot" : "");
  export_mesh_->setEnabled(has_shapes(*status.scene->type));
  play_->setText(status.playing ? "Pause" : "Play");
  const Settings& brush = controller_.view().brush;
  paint_->setEnabled(brush.schema().has("on"));
  paint_->setChecked(paint_->isEnabled() && brush.flag("on"));
  setWindowTitle(document_.name() + "[*] – Dynascope");
  setWindowModified(!document_.history().isClean());
  if (const LivePicture* picture = viewport_->picture()) {
    const std::string processor = controller_.session().executor().on_gpu() ? gpu_info().name + " · " : "";
    display_path_->setText(qt(processor + picture->path().name() + ": " + picture->path().why));
  }
}

void MainWindow::closeEvent(QCloseEvent* event) { event->setAccepted(document_.may_discard()); }

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->acceptProposedAction();
  // After the drop has ended: opening may ask a question, and the other program is waiting.
  QTimer::singleShot(0, this, [this, file = dropped_file(*event->mimeData())] { document_.open(file); });
}

}  // namespace dynascope
