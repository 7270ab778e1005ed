// A message above the view, with what can be done about it. Unlike a dialog, it blocks nothing.
#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QPushButton>
#include <functional>

#include "app/desktop/qt_text.h"
#include "sim/base/text.h"

namespace dynascope {

class Banner : public QFrame {
 public:
  explicit Banner(const QString& name, const QString& colour = "#5a2630")
      : text_(plain_label()), buttons_(new QHBoxLayout) {
    setObjectName(name);
    setStyleSheet("QFrame { background: " + colour + "; }");
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    buttons_->addStretch();
    auto* column = new QVBoxLayout(this);
    column->addWidget(text_);
    column->addLayout(buttons_);
    hide();
  }

  void add_button(const QString& label, const std::function<void()>& action) {
    auto* button = new QPushButton(label);
    button->setObjectName(label);
    connect(button, &QPushButton::clicked, this, action);
    buttons_->addWidget(button);
  }

  void enable_buttons(bool is_enabled) {
    for (QPushButton* button : findChildren<QPushButton*>()) button->setEnabled(is_enabled);
  }

  // An empty message hides it.
  void announce(const std::string& message) {
    QString sentence = qt(as_sentence(message));
    // Messages that start with a key or a file's name keep its case.
    for (const char* start : {"the ", "there ", "a ", "cannot ", "unknown ", "out of "}) {
      if (sentence.startsWith(start)) sentence[0] = sentence[0].toUpper();
    }
    text_->setText(sentence);
    setHidden(message.empty());
  }

 private:
  QLabel* text_;
  QHBoxLayout* buttons_;
};

}  // namespace dynascope
