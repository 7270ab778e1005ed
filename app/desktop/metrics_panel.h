// The metrics' present values, and plots of those that are ticked.
#pragma once

#include <QTreeWidget>

#include "app/desktop/panel.h"
#include "app/desktop/plot.h"

namespace dynascope {

class MetricsPanel : public Panel {
 public:
  MetricsPanel(Controller& controller, Document& document);

  void rebuild() override;
  void refresh() override;
  [[nodiscard]] QSize sizeHint() const override { return {600, 150}; }

 private:
  QTreeWidget* table_;
  Plot* plot_;
};

}  // namespace dynascope
