// What is measured, and the selected probe's present values.
#pragma once

#include <QLabel>

#include "app/desktop/list_panel.h"

namespace dynascope {

class ProbesPanel : public ListPanel {
 public:
  ProbesPanel(Controller& controller, Document& document, FrameSource frame);

  void refresh() override;

 private:
  [[nodiscard]] Probe make(const std::string& type) const override;
  void rename(const Probe& probe);

  QLabel* values_;
};

}  // namespace dynascope
