// Between the standard library's text and Qt's.
#pragma once

#include <QLabel>
#include <QString>
#include <string>

namespace dynascope {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }

// Tooltips wrap only as rich text, so the text is escaped.
inline QString tooltip_text(const std::string& text) {
  return "<p>" + qt(text).toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

// A label that wraps, and never reads its text as markup.
inline QLabel* plain_label(const QString& text = {}) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

}  // namespace dynascope
