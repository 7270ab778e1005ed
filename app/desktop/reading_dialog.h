// Asks how to read an input that was refused as ambiguous.
#pragma once

#include <QDialog>

#include "sim/scene/scene.h"

namespace dynascope {

// It has an editor for each of the simulation's reading keys, and deletes itself when it closes.
class ReadingDialog : public QDialog {
 public:
  ReadingDialog(QWidget& parent, Scene scene, const std::string& refusal,
                const std::function<void(const Scene&)>& retry);

 private:
  Scene scene_;
};

}  // namespace dynascope
