// The film's settings, and its key frames.
#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>

#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"

namespace dynascope {

class FilmPanel : public Panel {
 public:
  FilmPanel(Controller& controller, Document& document, const std::function<void()>& on_export);

  void rebuild() override;
  void refresh() override;

 private:
  void add_key(const Changes& values);
  void key_camera();
  void key_parameter();
  void go_to_key(int row);

  SettingsForm* form_;
  QListWidget* list_;
  QLineEdit* time_;
  QComboBox* parameter_;
  QLineEdit* value_;
  std::vector<KeyFrame> listed_;
};

}  // namespace dynascope
