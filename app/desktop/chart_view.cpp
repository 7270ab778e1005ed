#include "app/desktop/chart_view.h"

#include <QFileDialog>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QStatusBar>
#include <QToolButton>

#include "app/charts/chart_files.h"
#include "app/desktop/export_dialog.h"
#include "app/desktop/qt_text.h"
#include "app/desktop/theme.h"
#include "sim/base/text.h"
#include "sim/scene/curve_reader.h"

namespace dynascope {

ChartView::ChartView(Controller& controller, Document* document, const std::string& name)
    : controller_(controller), document_(document), button_(new QToolButton(this)), chart_{name} {
  setObjectName(qt("plot " + name));
  setMinimumSize(17 * fontMetrics().height(), 5 * fontMetrics().height());
  setMouseTracking(true);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  const auto add_scale = [this](const QString& text, const char* key, bool Chart::* is_logarithmic) {
    QAction* action = add_action(text, [=, this] {
      if (document_ == nullptr) {
        Chart flipped = chart_;
        flipped.*is_logarithmic = !(chart_.*is_logarithmic);
        return display(std::move(flipped), look_.now);
      }
      restyle(text, [&](PlotStyle& style) { style.settings.set(key, chart_.*is_logarithmic ? "linear" : "log"); });
    });
    action->setCheckable(true);
    return action;
  };
  log_x_ = add_scale("Logarithmic across", "x_axis", &Chart::log_x);
  log_y_ = add_scale("Logarithmic up", "y_axis", &Chart::log_y);
  add_action("Show all (double-click)", [this] { mouseDoubleClickEvent(nullptr); });
  QAction* add_curves = add_action("Add reference curves (CSV)...", [this] {
    const QString path = QFileDialog::getOpenFileName(window(), "Add reference curves", "",
                                                      "Tables (*.csv *.tsv *.txt *.dat);;All files (*)");
    if (!path.isEmpty()) add_references_from(path.toStdString());
  });
  QAction* remove_curves = add_action(
      "Remove them", [this] { restyle("Remove references", [](PlotStyle& style) { style.references.clear(); }); });
  for (QAction* action : {add_curves, remove_curves}) action->setVisible(document != nullptr);
  add_action("Export (SVG, PDF, CSV)...", [this] { export_chart(); });

  auto* menu = new QMenu(this);
  menu->addActions(actions());
  button_->setMenu(menu);
  button_->setText("⋯");
  button_->setToolTip("Axes, references and export. Scroll to zoom, with Shift upwards; drag to pan");
  button_->setAccessibleName("Plot menu");
  button_->setAutoRaise(true);
  button_->setPopupMode(QToolButton::InstantPopup);
  button_->setStyleSheet("::menu-indicator { image: none; }");
  button_->setFixedSize(fontMetrics().height() * 3 / 2, fontMetrics().height() + 2);
}

QAction* ChartView::add_action(const QString& text, const std::function<void()>& action) {
  auto* added = new QAction(text, this);
  added->setObjectName(objectName() + " " + added->iconText());
  connect(added, &QAction::triggered, this, [this, action] { controller_.report_errors(action); });
  addAction(added);
  return added;
}

void ChartView::restyle(const QString& description, const std::function<void(PlotStyle&)>& change) {
  document_->change_view(description,
                         [&](View& view) { change(view.plot(*controller_.status().scene->type, chart_.name)); });
}

void ChartView::add_references_from(const std::string& path) {
  const std::vector<Reference> curves = read_curves(path, chart_.name, controller_.status().scene->type);
  restyle("Add " + qt(path), [&](PlotStyle& style) { add_references(style, curves); });
}

void ChartView::export_chart() {
  const auto choice = ask_export(*window(), {"Export the plot",
                                             "The name's ending picks the format: .svg, .pdf, or .csv for its numbers.",
                                             qt(chart_.name + ".svg"),
                                             {},
                                             {"pdf", "csv"}});
  if (!choice) return;
  write_chart(choice->path, chart_, &look_.zoom);
  if (auto* main = qobject_cast<QMainWindow*>(window()))
    main->statusBar()->showMessage("Exported " + qt(choice->path), 8000);
}

void ChartView::display(Chart chart, std::optional<double> now) {
  if (chart.log_x != chart_.log_x || chart.log_y != chart_.log_y || chart.across.name != chart_.across.name ||
      chart.up.name != chart_.up.name)
    look_.zoom = {};
  chart_ = std::move(chart);
  look_.now = now;
  log_x_->setChecked(chart_.log_x);
  log_y_->setChecked(chart_.log_y);
  update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  look_.is_light = is_light_theme();
  frame_ = paint_chart(painter, rect(), chart_, look_);
}

void ChartView::resizeEvent(QResizeEvent* /*event*/) {
  button_->move(width() - button_->width() - fontMetrics().height(), 1);
}

QPointF ChartView::value_at(QPointF pixel) const {
  const QRectF& area = frame_.area;
  return {std::lerp(frame_.across.low, frame_.across.high, (pixel.x() - area.left()) / area.width()),
          std::lerp(frame_.up.low, frame_.up.high, (area.bottom() - pixel.y()) / area.height())};
}

void ChartView::wheelEvent(QWheelEvent* event) {
  if (frame_.area.isEmpty()) return;
  const bool is_up = event->modifiers() != Qt::NoModifier || event->position().x() < frame_.area.left();
  const double factor = std::pow(0.8, (event->angleDelta().x() + event->angleDelta().y()) / 120.0);
  const double about = is_up ? value_at(event->position()).y() : value_at(event->position()).x();
  Axis& axis = is_up ? frame_.up : frame_.across;
  const Axis zoomed{std::lerp(about, axis.low, factor), std::lerp(about, axis.high, factor)};
  const double span = zoomed.high - zoomed.low;
  if (!(span > 1e-9 * std::abs(about) && span > 1e-100 && span < ((is_up ? chart_.log_y : chart_.log_x) ? 100 : 1e100)))
    return;
  (is_up ? look_.zoom.up : look_.zoom.across) = axis = zoomed;
  update();
}

QPointF ChartView::pixel_of(double across, double up) const {
  const QRectF& area = frame_.area;
  return {area.left() + frame_.across.fraction(chart_.log_x ? std::log10(across) : across) * area.width(),
          area.bottom() - frame_.up.fraction(chart_.log_y ? std::log10(up) : up) * area.height()};
}

void ChartView::mousePressEvent(QMouseEvent* event) {
  pressed_ = event->position();
  held_ = value_at(pressed_);
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
  if (on_click && event->button() == Qt::LeftButton && frame_.area.contains(pressed_) &&
      (event->position() - pressed_).manhattanLength() < 4)
    on_click(pressed_);
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
  if (frame_.area.isEmpty()) return;
  const QPointF at = value_at(event->position());
  if (event->buttons() != Qt::LeftButton) {
    const auto number = [](double value, bool is_logarithmic, const Quantity& quantity) {
      return format_number(is_logarithmic ? std::pow(10, value) : value) + " " + quantity.unit;
    };
    return setToolTip(
        tooltip_text(number(at.x(), chart_.log_x, chart_.across) + "\n" + number(at.y(), chart_.log_y, chart_.up)));
  }
  const QPointF shift = held_ - at;
  look_.zoom.across = frame_.across = {frame_.across.low + shift.x(), frame_.across.high + shift.x()};
  if (look_.zoom.up) look_.zoom.up = frame_.up = {frame_.up.low + shift.y(), frame_.up.high + shift.y()};
  update();
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  look_.zoom = {};
  update();
}

}  // namespace dynascope
