// The scene's description, quality, parameters, and the numbers that follow from them.
#pragma once

#include <QComboBox>
#include <QLabel>

#include "app/desktop/object_bar.h"
#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"

namespace dynascope {

class ParametersPanel : public Panel {
 public:
  ParametersPanel(Controller& controller, Document& document);

  void rebuild() override;
  void refresh() override;

 private:
  QLabel* description_;
  QComboBox* quality_;
  SettingsForm* form_;
  ObjectBar* objects_;
  QLabel* objects_label_;
  QLabel* derived_;
};

}  // namespace dynascope
