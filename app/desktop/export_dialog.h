// Asks where an export goes, and for its options.
#pragma once

#include <QImage>
#include <QStringList>
#include <functional>
#include <optional>

#include "sim/base/files.h"
#include "sim/base/settings.h"

class QWidget;

namespace dynascope {

struct ExportRequest {
  QString title;
  QString explanation;
  QString suggested;  // a file with the extension that it must have, or with none, a folder
  std::vector<Parameter> options;
  QStringList other_extensions;  // that it may have instead
  // All that a name stands for.
  std::function<std::vector<Path>(const Path&)> files = [](const Path& path) { return std::vector<Path>(1, path); };
  // Throws InputError for a place that will not do. The dialog then says why, and stays open.
  std::function<void(const Path&)> check = [](const Path&) {};
  // Null, or a small picture of what it exports with these options.
  std::function<QImage(const Settings&)> preview;
};

struct ExportChoice {
  std::string path;
  Settings options;
};

// Empty if the user cancels. It has asked before anything would be replaced.
std::optional<ExportChoice> ask_export(QWidget& parent, const ExportRequest& request);

}  // namespace dynascope
