// One plot, which zooms and pans, and has a menu for its axes, its references and its export.
#pragma once

#include <QWidget>

#include "app/charts/chart_painter.h"
#include "app/desktop/document.h"

class QToolButton;

namespace dynascope {

class ChartView : public QWidget {
 public:
  // Its widgets and actions are named "plot NAME" and "plot NAME ACTION".
  // The document keeps its style. With none, it has no references, and keeps its own axes.
  ChartView(Controller& controller, Document* document, const std::string& name);

  // With the pixel of a click that did not drag.
  std::function<void(QPointF)> on_click;
  [[nodiscard]] QPointF pixel_of(double across, double up) const;

  void display(Chart chart, std::optional<double> now);
  [[nodiscard]] const Chart& chart() const { return chart_; }
  [[nodiscard]] const ChartFrame& frame() const { return frame_; }
  void add_references_from(const std::string& path);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  QAction* add_action(const QString& text, const std::function<void()>& action);
  void restyle(const QString& description, const std::function<void(PlotStyle&)>& change);
  void export_chart();
  // In the axes' own terms.
  [[nodiscard]] QPointF value_at(QPointF pixel) const;

  Controller& controller_;
  Document* document_;
  QToolButton* button_;
  QAction* log_x_;
  QAction* log_y_;
  Chart chart_;
  ChartLook look_;
  ChartFrame frame_;
  QPointF held_;
  QPointF pressed_;
};

}  // namespace dynascope
