// A volume's opacity against its values, to be shaped over their histogram.
#pragma once

#include <QElapsedTimer>
#include <QWidget>

#include "app/live/controller.h"
#include "render/paint.h"

namespace dynascope {

class TransferEditor : public QWidget {
 public:
  TransferEditor(Controller& controller, std::function<void(const OpacityCurve&)> on_change);

  void display(const DrawableLayer& volume);
  [[nodiscard]] const Points& histogram() const { return histogram_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  void ask_for_histogram(const std::string& source);
  [[nodiscard]] QRectF area() const;
  [[nodiscard]] QPointF pixel(std::pair<double, double> point) const;

  Controller& controller_;
  std::function<void(const OpacityCurve&)> on_change_;
  OpacityCurve curve_;
  int held_ = -1;
  Range range_{0, 1};
  std::string title_;
  std::optional<Legend> legend_;  // if the colours show the same field
  Points histogram_;
  std::shared_ptr<Points> answer_;
  Session::Done asking_;
  std::tuple<std::string, Index, float, float> asked_;
  QElapsedTimer since_asked_;
};

}  // namespace dynascope
