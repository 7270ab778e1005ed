// A part of the main window that follows the open scene.
#pragma once

#include <QWidget>

#include "app/desktop/document.h"

namespace dynascope {

class Panel : public QWidget {
 public:
  Panel(Controller& controller, Document& document) : controller_(controller), document_(document) {}

  // Once another scene has opened.
  virtual void rebuild() = 0;
  // Several times a second, while there is a scene.
  virtual void refresh() = 0;

 protected:
  Controller& controller_;
  Document& document_;
};

}  // namespace dynascope
