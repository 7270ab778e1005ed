#include "app/desktop/banner.h"

#include "app/live/wording.h"
#include "sim/base/text.h"

namespace dynascope {

Banner::Banner(const QString& name, Kind kind, Document& document, Qt::Orientation way)
    : document_(document),
      text_(plain_label()),
      buttons_(new QBoxLayout(way == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom)) {
  constexpr std::array kColours = {"#5a2630", "#54421a", "#24466e"};
  setObjectName(name);
  setStyleSheet(QString("QFrame { background: %1; color: #f2f4f8 }").arg(kColours[static_cast<int>(kind)]));
  text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  if (way == Qt::Horizontal) buttons_->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 5, 8, 5);
  column->setSpacing(3);
  column->addWidget(text_);
  column->addLayout(buttons_);
  QSizePolicy policy = text_->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  text_->setSizePolicy(policy);
  hide();
}

void Banner::add_button(const QString& label, const std::function<void()>& action) {
  auto* button = new QPushButton(label);
  button->setObjectName(label);
  connect(button, &QPushButton::clicked, this, action);
  buttons_->addWidget(button);
}

void Banner::enable_buttons(bool is_enabled) {
  for (QPushButton* button : findChildren<QPushButton*>()) button->setEnabled(is_enabled);
}

void Banner::announce(const std::string& message) {
  constexpr std::size_t kMaxFixes = 3;
  const bool is_new = std::exchange(message_, message) != message;
  setHidden(message.empty());
  if (!is_new) return;
  const Settings* settings = document_.settings();
  const Wording wording = settings != nullptr ? reworded(message, *settings) : Wording{message};
  QString sentence = qt(as_sentence(wording.text));
  // Messages that start with a file's name keep its case.
  for (const char* start : {"the ", "there ", "a ", "cannot ", "unknown ", "out of ", "object "}) {
    if (sentence.startsWith(start)) sentence[0] = sentence[0].toUpper();
  }
  text_->setText(sentence);
  keys_ = wording.keys;
  for (QPushButton* old : std::exchange(fixes_, {})) {
    old->hide();
    old->deleteLater();
  }
  const auto add = [this](const std::string& label, const std::function<void()>& action) {
    auto* button = fixes_.emplace_back(new QPushButton(qt(label).replace('&', "&&")));
    button->setObjectName("fix");
    // Later, since the message may change while a question is open.
    connect(button, &QPushButton::clicked, this, action, Qt::QueuedConnection);
    buttons_->insertWidget(static_cast<int>(fixes_.size()) - (buttons_->direction() == QBoxLayout::LeftToRight ? 0 : 1),
                           button);
  };
  for (const Wording::Fix& fix : std::span(wording.fixes).first(std::min(wording.fixes.size(), kMaxFixes)))
    add(fix.label, [this, fix] { document_.set_parameter(fix.key, fix.value); });
  if (settings != nullptr && fixes_.isEmpty() && !keys_.empty())
    add("Show " + full_label(settings->schema()[keys_[0]]), [this, key = keys_[0]] { document_.on_reveal(key); });
}

}  // namespace dynascope
