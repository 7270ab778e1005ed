// Between the standard library's text and Qt's.
#pragma once

#include <QLabel>
#include <QString>
#include <algorithm>
#include <string>
#include "sim/engine/simulation.h"
#include "sim/scene/layers.h"

namespace dynascope {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }

// A decimal comma is understood, unless it might be separating thousands.
inline std::string with_decimal_point(QString text) {
  text = text.trimmed();
  const bool might_be_thousands =
      text.size() - text.indexOf(',') == 4 && !text.startsWith('0') && !text.startsWith("-0");
  if (text.count(',') == 1 && !might_be_thousands) text.replace(',', '.');
  return text.toStdString();
}

// Throws InputError.
inline double typed_time(const SimulationType& type, const QString& text) {
  return as_number(time_parameter(type).parsed(with_decimal_point(text)));
}

// Tooltips wrap only as rich text, so the text is escaped.
inline QString tooltip_text(const std::string& text) {
  return "<p>" + qt(text).toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

// Rich text for a label: names with their values, after any warnings.
inline QString table_text(const std::vector<Derived>& rows, const std::vector<std::string>& warnings = {}) {
  const QPalette palette;
  QString text;
  for (const std::string& warning : warnings)
    text += "<div style='color:" + palette.brightText().color().name() + "'>" + qt(warning).toHtmlEscaped() + "</div>";
  text += "<table width='100%'>";
  for (const Derived& row : rows) {
    text += "<tr><td style='color:" + palette.placeholderText().color().name() + "'>" + qt(row.label).toHtmlEscaped() +
            "</td><td align='right'>" + qt(row.value).toHtmlEscaped() + "</td></tr>";
  }
  return text + "</table>";
}

inline bool has_words(const QString& text, const QString& words) {
  return std::ranges::all_of(words.split(' ', Qt::SkipEmptyParts),
                             [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

// A label that wraps, and never reads its text as markup.
inline QLabel* plain_label(const QString& text = {}) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

// For what a dialog refuses.
inline QLabel* complaint_label() {
  QLabel* label = plain_label();
  label->setObjectName("complaint");
  label->setForegroundRole(QPalette::BrightText);
  return label;
}

}  // namespace dynascope
