// The panels that change how the scene is shown.
#pragma once

#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"

namespace dynascope {

class ViewPanel : public Panel {
 public:
  ViewPanel(Controller& controller, Document& document);

  void rebuild() override { form_->build(controller_.view().settings); }
  void refresh() override { form_->display(controller_.view().settings); }

 private:
  SettingsForm* form_;
};

class BrushPanel : public Panel {
 public:
  BrushPanel(Controller& controller, Document& document);

  void rebuild() override { form_->build(controller_.view().brush); }
  void refresh() override { form_->display(controller_.view().brush); }

 private:
  SettingsForm* form_;
};

}  // namespace dynascope
