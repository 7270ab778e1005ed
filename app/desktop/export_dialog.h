// Asks where an export goes, and for its options.
#pragma once

#include <QString>
#include <optional>

#include "sim/core/parameter.h"

class QWidget;

namespace dynascope {

struct ExportRequest {
  QString title;
  QString explanation;
  QString suggested;  // a file with the extension that it must have, or with none, a folder
  std::vector<Parameter> options;
};

struct ExportChoice {
  std::string path;
  Settings options;
};

// Empty if the user cancels. It has asked before anything would be replaced.
std::optional<ExportChoice> ask_export(QWidget& parent, const ExportRequest& request);

}  // namespace dynascope
