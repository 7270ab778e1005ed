// Why a dynascope that the window started has failed.
#pragma once

#include <QProcess>
#include <QRegularExpression>
#include <string>

namespace dynascope {

// `log` is its standard error.
inline std::string failure_of(const QProcess& process, const QString& log) {
  static const QRegularExpression message(R"(dynascope: (.*))");
  const QRegularExpressionMatch match = message.match(log);
  if (match.hasMatch()) return match.captured(1).toStdString();
  return (process.error() == QProcess::UnknownError ? log.trimmed().section('\n', -1) : process.errorString())
      .toStdString();
}

}  // namespace dynascope
