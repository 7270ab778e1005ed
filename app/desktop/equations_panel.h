// The editor for a text that declares parameters. What is typed is never lost: it stays until the run has taken it up,
// or the user reverts it.
#pragma once

#include <QLabel>
#include <QPushButton>

#include "app/desktop/draft_editor.h"
#include "app/desktop/panel.h"

namespace dynascope {

class EquationsPanel : public Panel {
 public:
  EquationsPanel(Controller& controller, Document& document);

  void rebuild() override;
  void refresh() override;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void apply();
  void revert();
  void mark_fault(const std::string& text, std::size_t byte);
  void say(const QString& message, bool is_error);

  DraftEditor* editor_;
  QLabel* message_;
  QPushButton* apply_;
  QPushButton* revert_;
  QString running_;
};

}  // namespace dynascope
