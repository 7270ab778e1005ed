#include "app/desktop/branches_dialog.h"

#include <QApplication>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTimer>

#include "app/desktop/qt_text.h"
#include "app/live/wording.h"
#include "sim/analysis/headlines.h"
#include "sim/base/text.h"

namespace dynascope {

BranchesDialog::BranchesDialog(QWidget& parent, Controller& controller, Document& document)
    : QDialog(&parent), controller_(controller), table_(new QTableWidget) {
  setObjectName("branch table");
  setWindowTitle("Branches");
  setAttribute(Qt::WA_DeleteOnClose);
  table_->horizontalHeader()->hide();
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table_->horizontalHeader()->setStretchLastSection(true);
  table_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  connect(table_, &QTableWidget::cellChanged, this, [this, &document](int row, int column) {
    const std::string from = shown_[column].name;
    const std::string to = table_->item(row, column)->text().trimmed().toStdString();
    shown_[column].series.reset();
    if (to != from) document.rename_branch(from, to);
  });
  auto* column = new QVBoxLayout(this);
  column->addWidget(plain_label("Each branch as far as it has run. Double-click a name to change it."));
  column->addWidget(table_);
  resize(640, 480);
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, [this] { refresh(); });
  timer->start(300);
  refresh();
}

void BranchesDialog::add_row(const QString& heading, const QStringList& cells, bool is_bold) {
  const int row = rows_++;
  table_->setRowCount(std::max(table_->rowCount(), rows_));
  table_->setVerticalHeaderItem(row, new QTableWidgetItem(heading));
  QFont own = font();
  own.setBold(is_bold);
  for (int column = 0; column < cells.size(); ++column) {
    auto* item = new QTableWidgetItem(cells[column]);
    if (row > 0) item->setFlags(item->flags() & ~Qt::ItemIsEditable);
    item->setFont(own);
    table_->setItem(row, column, item);
  }
}

// For each key, the changes that a branch makes to it, unless all make the same.
void BranchesDialog::add_differences(const std::vector<Branch>& branches) {
  constexpr qsizetype kMaxListed = 3;
  const Settings& start = controller_.status().scene->parameters;
  std::map<std::string, std::vector<std::vector<Edit>>> by_key;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const Edit& edit : branches[i].edits)
      by_key.try_emplace(edit.key, branches.size()).first->second[i].push_back(edit);
  }
  for (const auto& [key, histories] : by_key) {
    if (std::ranges::count(histories, histories[0]) == std::ssize(histories)) continue;
    QStringList cells;
    for (const std::vector<Edit>& edits : histories) {
      QStringList lines;
      // Of a drag, only where it ended.
      for (const Edit& edit : std::span(edits).last(std::min<std::size_t>(edits.size(), kMaxListed)))
        lines << qt(to_toml(edit.value)).left(60) + " from step " + QString::number(edit.step);
      if (std::ssize(edits) > kMaxListed) lines.prepend("…");
      const QString unchanged = start.schema().has(key) ? qt(to_toml(start[key])).left(60) : "none";
      cells << (key.empty() ? QString::number(edits.size()) : edits.empty() ? unchanged : lines.join('\n'));
    }
    add_row(key.empty() ? "Strokes" : qt(start.schema().has(key) ? full_label(start.schema()[key]) : key), cells, true);
  }
}

void BranchesDialog::refresh() {
  if (!controller_.has_scene() || table_->isAncestorOf(qobject_cast<QLineEdit*>(QApplication::focusWidget()))) return;
  const SessionStatus& status = controller_.status();
  std::vector<BranchResults> results = status.others;
  results.insert(results.begin(), status.results);
  if (std::exchange(shown_, results) == results) return;
  const SimulationType& type = *status.scene->type;
  const QSignalBlocker quiet(table_);
  rows_ = 0;
  table_->setColumnCount(static_cast<int>(results.size()));
  QStringList names;
  QStringList times;
  std::map<std::string, QStringList> values;
  for (qsizetype i = 0; const BranchResults& branch : results) {
    names << qt(branch.name);
    times << (branch.series->empty() ? "not yet run"
                                     : qt(format_number(branch.series->back().time) + " " + type.time_unit));
    for (const auto& [label, value] :
         branch.series->empty() ? std::vector<Derived>() : all_results(type, branch.series->back().metrics)) {
      values[label].resize(std::ssize(results));
      values[label][i] = qt(value);
    }
    ++i;
  }
  add_row("Name", names, true);
  std::vector<Branch> branches = status.scene->branches;
  branches.insert(branches.begin(), {status.results.name, 0, status.scene->edits});
  add_differences(branches);
  add_row("Time", times);
  for (const Quantity& metric : type.metrics) {
    if (values.contains(metric.label)) add_row(qt(metric.label), values[metric.label]);
  }
  table_->setRowCount(rows_);
}

}  // namespace dynascope
