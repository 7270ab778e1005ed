// Metrics against time, side by side, each with its published values if it has any.
#pragma once

#include <QWidget>

#include "sim/core/series.h"

namespace dynascope {

class Plot : public QWidget {
 public:
  // `metrics` are indices into the type's.
  void display(const SimulationType& type, std::shared_ptr<const Series> series, std::vector<std::size_t> metrics,
               const std::vector<Reference>& references);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void draw_metric(QPainter& painter, const QRectF& area, std::size_t metric, const QColor& colour) const;

  const SimulationType* type_ = nullptr;
  std::shared_ptr<const Series> series_;
  std::vector<std::size_t> metrics_;
  std::vector<Reference> references_;
};

}  // namespace dynascope
