// The metrics' present values, and the plots of the probes and of the metrics that are ticked.
#pragma once

#include <QTreeWidget>

#include "app/desktop/chart_view.h"
#include "app/desktop/panel.h"

class QHBoxLayout;

namespace dynascope {

class MetricsPanel : public Panel {
 public:
  // `branches` gives what is to be plotted, with the open branch first.
  MetricsPanel(Controller& controller, Document& document, std::function<std::vector<BranchResults>()> branches);

  void rebuild() override;
  void refresh() override;
  [[nodiscard]] QSize sizeHint() const override { return {600, 150}; }

 private:
  void refresh_plots();

  std::function<std::vector<BranchResults>()> branches_;
  QTreeWidget* table_;
  QHBoxLayout* plots_;
  std::map<std::string, ChartView*> views_;
  std::vector<BranchResults> shown_;
  View shown_view_;
};

}  // namespace dynascope
