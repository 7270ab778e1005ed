// The scene's objects, to pick one for the form, and to add or remove one.
#pragma once

#include <QComboBox>
#include <QToolButton>

#include "app/desktop/document.h"

namespace dynascope {

// Its widgets are named "objects", "add object" and "remove object".
class ObjectBar : public QWidget {
 public:
  ObjectBar(Document& document, std::function<void(const std::string&)> on_pick);

  // Returns whether the simulation takes objects with these settings.
  bool display(const Settings& settings);

 private:
  void ask_to_add(const std::string& role);

  Document& document_;
  std::function<void(const std::string&)> on_pick_;
  QComboBox* names_;
  QToolButton* add_;
  QToolButton* remove_;
  QStringList roles_;
  QString awaited_;  // to be picked once it has been added
};

}  // namespace dynascope
