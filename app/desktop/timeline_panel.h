// The strip under the picture: where the run is, and which branches are open.
#pragma once

#include <QLabel>
#include <QLineEdit>

#include "app/desktop/panel.h"
#include "app/desktop/timeline_track.h"

class QMenu;
class QToolButton;

namespace dynascope {

class TimelinePanel : public Panel {
 public:
  // `on_compare` gets the branch to show beside the open one, or no name.
  TimelinePanel(Controller& controller, Document& document, std::function<void(const std::string&)> on_compare);

  void rebuild() override {}
  void refresh() override;
  // Before the time.
  void add_control(QWidget* control);
  void show_compared(const std::string& branch) { compared_ = branch; }

 private:
  void go_to_typed();
  void fill_branch_menu(QMenu& menu);

  std::function<void(const std::string&)> on_compare_;
  std::string compared_;
  int controls_ = 0;
  TimelineTrack* track_;
  QLineEdit* time_;
  QLabel* memory_;
  QToolButton* branch_;
  QToolButton* compare_;
};

}  // namespace dynascope
