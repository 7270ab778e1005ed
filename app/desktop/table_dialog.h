// Edits a value that varies with time as a table.
#pragma once

#include <QDialog>
#include <functional>

#include "sim/base/parameter.h"

namespace dynascope {

// It deletes itself when it closes.
QDialog* table_dialog(QWidget& parent, const Parameter& parameter, const Value& value,
                      const std::function<void(const Value&)>& on_accept);

}  // namespace dynascope
