// The settings of the scene or of the selected object, its warnings, and the numbers that follow from them.
#pragma once

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "app/desktop/banner.h"
#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"

namespace dynascope {

class ParametersPanel : public Panel {
 public:
  ParametersPanel(Controller& controller, Document& document);

  void rebuild() override;
  void refresh() override;
  // Selects its object, and brings its control into view.
  void reveal(const std::string& key);
  // Beside those that warnings name.
  void mark(const std::vector<std::string>& keys) { marked_ = keys; }
  void begin_search();

 private:
  [[nodiscard]] bool is_main(const Parameter& parameter, const Schema& schema) const;

  QLabel* description_;
  QLineEdit* search_;
  QComboBox* quality_;
  SettingsForm* form_;
  Banner* warnings_;
  QLabel* derived_;
  std::vector<std::string> marked_;
};

}  // namespace dynascope
