// A message in the words of the controls, with what can be done about it. Unlike a dialog, it blocks nothing.
#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QPushButton>

#include "app/desktop/document.h"
#include "app/desktop/qt_text.h"

namespace dynascope {

class Banner : public QFrame {
 public:
  enum class Kind : std::uint8_t { Error, Warning, Hint };

  // Its buttons lie along `way`.
  Banner(const QString& name, Kind kind, Document& document, Qt::Orientation way = Qt::Horizontal);

  void add_button(const QString& label, const std::function<void()>& action);
  void enable_buttons(bool is_enabled);
  // An empty message hides it. Each value that it advises gets a button.
  void announce(const std::string& message);
  // Those that it names, while it is shown.
  [[nodiscard]] std::vector<std::string> keys() const { return isHidden() ? std::vector<std::string>() : keys_; }

 private:
  Document& document_;
  QLabel* text_;
  QBoxLayout* buttons_;
  QList<QPushButton*> fixes_;
  std::string message_;
  std::vector<std::string> keys_;
};

}  // namespace dynascope
