#include "app/desktop/table_dialog.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QPushButton>
#include <QRegularExpression>
#include <QShortcut>
#include <QTableWidget>

#include "app/desktop/qt_text.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// A constant is one row at the time 0. A formula has none.
QList<QStringList> rows_of(const Value& value) {
  static const QRegularExpression row(R"(\[([^\[\]]*)\])");
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return {("0," + qt(to_toml(value)).remove('[').remove(']')).split(',')};
  QList<QStringList> rows;
  if (!qt(*text).remove(' ').startsWith("[[")) return rows;
  for (const QRegularExpressionMatch& match : row.globalMatch(qt(*text)))
    rows << match.captured(1).remove('"').remove('\'').split(',');
  return rows;
}

void put(QTableWidget& table, const QList<QStringList>& rows, int first) {
  table.setRowCount(std::max(table.rowCount(), first + static_cast<int>(rows.size()) + 1));
  for (int row = 0; row < rows.size(); ++row) {
    for (int column = 0; column < std::min<qsizetype>(rows[row].size(), table.columnCount()); ++column)
      table.setItem(first + row, column, new QTableWidgetItem(rows[row][column].trimmed()));
  }
}

// Empty rows are left out.
std::string text_of(const QTableWidget& table) {
  QStringList rows;
  for (int row = 0; row < table.rowCount(); ++row) {
    QStringList cells;
    for (int column = 0; column < table.columnCount(); ++column) {
      const QTableWidgetItem* item = table.item(row, column);
      const std::string cell = item != nullptr ? with_decimal_point(item->text()) : "";
      if (!cell.empty()) cells << qt(parse_number(cell) ? cell : to_toml(cell));
    }
    if (!cells.isEmpty() && cells.size() < table.columnCount())
      throw InputError("row " + std::to_string(row + 1) + " has an empty cell. Fill it in, or clear the row");
    if (!cells.isEmpty()) rows << "[" + cells.join(", ") + "]";
  }
  if (rows.isEmpty()) throw InputError("the table is empty. Give it a row");
  return ("[" + rows.join(", ") + "]").toStdString();
}

}  // namespace

QDialog* table_dialog(QWidget& parent, const Parameter& parameter, const Value& value,
                      const std::function<void(const Value&)>& on_accept) {
  auto* dialog = new QDialog(&parent);
  dialog->setObjectName("table");
  dialog->setWindowTitle(qt(parameter.label) + " over time");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QStringList headings{"Time (s)"};
  for (const QString& name : std::holds_alternative<Double3>(parameter.initial) ? QStringList{"x", "y", "z"}
                                                                                : QStringList{qt(parameter.label)})
    headings << name + " (" + qt(parameter.unit) + ")";
  auto* table = new QTableWidget(4, static_cast<int>(headings.size()));
  table->setHorizontalHeaderLabels(headings);
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  put(*table, rows_of(value), 0);
  QObject::connect(table, &QTableWidget::cellChanged, table,
                   [table](int row) { table->setRowCount(std::max(table->rowCount(), row + 2)); });
  new QShortcut(QKeySequence::Paste, table, table, [table] {
    QList<QStringList> rows;
    for (const QString& line : QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts))
      rows << line.split(line.contains('\t') ? '\t' : line.contains(';') ? ';' : ',');
    put(*table, rows, std::max(table->currentRow(), 0));
  });
  new QShortcut(QKeySequence::Delete, table, table, [table] { qDeleteAll(table->selectedItems()); });
  QLabel* complaint = complaint_label();
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=] {
    try {
      const Value typed = parameter.checked(text_of(*table));
      dialog->accept();
      on_accept(typed);
    } catch (const InputError& error) {
      complaint->setText(qt(as_sentence(error.what())));
    }
  });
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(plain_label(
      "It is linear between the rows, and constant outside them. Cells take units, and rows can be pasted."));
  column->addWidget(table, 1);
  column->addWidget(complaint);
  column->addWidget(buttons);
  dialog->resize(440, 340);
  return dialog;
}

}  // namespace dynascope
