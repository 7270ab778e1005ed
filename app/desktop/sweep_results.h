// A sweep's results so far: curves, a heat map, a contact sheet, and what they say.
#pragma once

#include <QWidget>

#include "app/desktop/chart_view.h"
#include "sim/sweep/outcome.h"

class QComboBox;
class QLabel;
class QListWidget;

namespace dynascope {

class SweepResults : public QWidget {
 public:
  // `open` is called with a case that was clicked.
  SweepResults(Controller& controller, std::function<void(sweep::Case)> open);

  void begin(const sweep::Plan& plan, const Path& folder);
  // Reads the folder again.
  void refresh();
  // Null before begin().
  [[nodiscard]] const sweep::Plan* plan() const { return plan_.get(); }
  [[nodiscard]] const sweep::Outcomes& outcomes() const { return outcomes_; }

 private:
  void draw();
  void fill_sheet();
  void open_nearest(const ChartView& plot, QPointF pixel) const;
  [[nodiscard]] Quantity measure() const;

  std::function<void(sweep::Case)> open_;
  std::unique_ptr<const sweep::Plan> plan_;
  Path folder_;
  sweep::Outcomes outcomes_;
  QComboBox* measure_;
  QComboBox* across_;
  QComboBox* second_;
  ChartView* curves_;
  ChartView* map_;
  QListWidget* sheet_;
  QLabel* findings_;
};

}  // namespace dynascope
