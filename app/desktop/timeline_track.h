// A run's past as a line to drag along, with its edits, its snapshots and its other branches.
#pragma once

#include <QWidget>

#include "app/live/controller.h"

namespace dynascope {

class TimelineTrack : public QWidget {
 public:
  explicit TimelineTrack(Controller& controller);

  [[nodiscard]] double x_of(Index step) const;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] Index last_step() const;
  [[nodiscard]] Index step_at(double x) const;
  [[nodiscard]] QString describe(double x) const;

  Controller& controller_;
  std::optional<Index> held_;
};

}  // namespace dynascope
